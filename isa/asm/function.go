package asm

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// unnamed is the name of code that stands before any label of a function.
const unnamed = "main"

// A layout says where functions and blocks start, by statement.
type layout struct {
	*listing
	targets  map[int]*label // by branch
	isTarget map[int]string // the name of each statement that a branch leads to
	opcodes  map[string][]*isa.Opcode
}

// A span is the statements of one function.
type span struct {
	name       string
	start, end int
}

func (l *listing) module(file string, target isa.Target, lanes int) *prog.Module {
	l.recoverRelocations()
	l.shortenBranches()
	out := layout{listing: l, targets: map[int]*label{}, isTarget: map[int]string{}, opcodes: map[string][]*isa.Opcode{}}
	for i := range l.statements {
		if s := &l.statements[i]; s.isBranch() {
			to := l.branchTarget(i)
			out.targets[i], out.isTarget[to.statement] = to, to.name
		}
	}
	spans := out.split()
	fileLanes := 0
	for _, s := range spans {
		if d := l.descriptors[s.name]; d != nil {
			fileLanes = cmp.Or(fileLanes, l.lanes(d))
		}
	}
	m := &prog.Module{File: file, Globals: l.globals()}
	for _, s := range spans {
		stated := fileLanes
		if d := l.descriptors[s.name]; d != nil {
			stated = cmp.Or(l.lanes(d), stated)
		}
		m.Functions = append(m.Functions, out.functionOfAnyWidth(s, target, cmp.Or(lanes, stated)))
	}
	return m
}

func (s *statement) isBranch() bool {
	return s.mnemonic == "s_branch" || strings.HasPrefix(s.mnemonic, "s_cbranch_") && !strings.HasSuffix(s.mnemonic, "fork") && !strings.HasSuffix(s.mnemonic, "join")
}

func (s *statement) endsFlow() bool {
	return s.mnemonic == "s_branch" || s.mnemonic == "s_endpgm" || s.mnemonic == "s_setpc_b64"
}

// isPadding reports whether s is of the kind that fills the room between functions.
func (s *statement) isPadding() bool {
	return s.mnemonic == "s_nop" || s.mnemonic == "s_code_end" || s.isData()
}

// branchTarget resolves a name, a reference such as 1b or 2f, or the distance
// in words that a disassembler prints.
func (l *listing) branchTarget(branch int) *label {
	s := &l.statements[branch]
	c := s.operands
	pos, name := c.pos(), c.name()
	if name == "" {
		c.unexpected("a label")
	}
	c.expectEnd()
	found := l.byName[name]
	if same := l.numbered[name[:len(name)-1]]; same != nil && strings.ContainsAny(name[len(name)-1:], "bf") {
		i := sort.Search(len(same), func(i int) bool { return same[i].statement > branch }) - int(truth(strings.HasSuffix(name, "b")))
		if 0 <= i && i < len(same) {
			found = same[i]
		}
	} else if isDigit(name[0]) && s.hasAddress {
		c = s.operands
		address := s.address + 4 + uint64(4*int64(int16(l.integer(&c))))
		if to, ok := l.addresses[address]; ok {
			found = &label{statement: to}
		}
	}
	if found == nil || found.statement < 0 {
		fail(pos, "no instruction has the label %q", name)
	}
	return found
}

// split starts a function at each label that is declared as one, and at each
// public label that the code before it neither falls into nor branches to.
func (out *layout) split() []span {
	spans := []span{{name: unnamed}}
	next, fallsIn := 0, false
	for _, at := range out.labels {
		if at.statement < 0 {
			continue
		}
		for ; next < at.statement; next++ {
			if s := &out.statements[next]; !s.isPadding() {
				fallsIn = !s.endsFlow()
			}
		}
		_, isTarget := out.isTarget[at.statement]
		isPublic := !strings.HasPrefix(at.name, ".L") && !isDigit(at.name[0])
		isCode := next < len(out.statements) && !out.statements[next].isData()
		if out.declared[at.name] || isPublic && isCode && !isTarget && !fallsIn {
			spans[len(spans)-1].end = at.statement
			spans, fallsIn = append(spans, span{name: at.name, start: at.statement}), true
		}
	}
	spans[len(spans)-1].end = len(out.statements)
	hasCode := slices.ContainsFunc(out.statements[:spans[0].end], func(s statement) bool { return !s.isPadding() })
	if len(out.statements) == 0 || len(spans) > 1 && !hasCode {
		return spans[1:]
	}
	return spans
}

// functionOfAnyWidth lets the lane masks decide a wave size that nothing states.
func (out *layout) functionOfAnyWidth(s span, target isa.Target, lanes int) *prog.Function {
	if lanes != 0 && target.Is(isa.GFX10Up) || lanes == 64 {
		target.Lanes = lanes
	}
	if lanes != 0 || target.Lanes == 64 {
		return out.function(s, target)
	}
	f, narrowErr := out.tryFunction(s, target)
	if narrowErr == nil {
		return f
	}
	target.Lanes = 64
	f, wideErr := out.tryFunction(s, target)
	if wideErr == nil {
		return f
	}
	if wideErr.Pos.Line > narrowErr.Pos.Line {
		panic(wideErr)
	}
	panic(narrowErr)
}

func (out *layout) tryFunction(s span, target isa.Target) (f *prog.Function, err *prog.Error) {
	defer catch(func(failure *prog.Error) { err = failure })
	return out.function(s, target), nil
}

func (out *layout) function(s span, target isa.Target) *prog.Function {
	f := prog.NewFunction(s.name, target)
	if f.TracksLiveness = false; s.start < s.end {
		f.Pos = out.statements[s.start].pos
	}
	d := out.descriptors[s.name]
	if d != nil && out.field(d, "user_sgpr_kernarg_preload_length", 0) > 0 {
		s.start = out.pastPreloadGuard(s)
	}
	out.readBlocks(s, &assembler{listing: out.listing, Function: f, opcodes: out.opcodes})
	for b := range f.Blocks {
		f.Blocks[b].Succs = f.BranchSuccs(b)
	}
	if d == nil {
		assumeCallingConvention(f)
		return f
	}
	f.ABI, f.Mode = out.kernelABI(s.name, target), out.mode(d, target)
	for _, p := range f.ABI.Preloads {
		f.Blocks[0].LiveIns = append(f.Blocks[0].LiveIns, p.Reg)
	}
	f.Blocks[0].LiveIns = slices.Compact(f.Blocks[0].LiveIns)
	return f
}

// pastPreloadGuard skips the trap that LLVM 19 puts before a kernel with
// preloaded arguments. Firmware that preloads them starts after it.
func (out *layout) pastPreloadGuard(s span) int {
	code := out.statements[s.start:s.end]
	if len(code) < 2 || code[0].mnemonic != "s_trap" && code[0].mnemonic != "s_endpgm" || !code[1].isPadding() {
		return s.start
	}
	return s.start + 1 + slices.IndexFunc(code[1:], func(s statement) bool { return !s.isPadding() })
}

// returnAddress is where the calling convention keeps it.
var returnAddress = isa.S(30, 2)

// assumeCallingConvention gives the stack's registers to a function that returns.
func assumeCallingConvention(f *prog.Function) {
	for _, in := range f.Instrs {
		if in.Op.Kind == isa.Return {
			f.ABI = &prog.ABI{StackPointer: isa.S(32, 1), FramePointer: isa.S(33, 1)}
			if !f.Target.Is(isa.CDNA3Up | isa.GFX11Up) {
				f.ABI.ScratchRsrc = isa.S(0, 4)
			}
			return
		}
	}
}

func (out *layout) readBlocks(s span, a *assembler) {
	blockAt := map[int]int{}
	reachable, afterTerminator := true, false
	for i := s.start; i <= s.end; i++ {
		name, isTarget := out.isTarget[i]
		isSkipped := i == s.end || !reachable && out.statements[i].isPadding()
		if isTarget && i > s.start || afterTerminator && !isSkipped {
			a.Block, reachable, afterTerminator = a.NewBlock(), true, false
		}
		if isTarget {
			blockAt[i], a.Blocks[a.Block].Name = a.Block, strings.TrimPrefix(name, ".")
		}
		if i == s.end || isSkipped && !isTarget {
			continue
		}
		in := out.statement(i, s, a)
		a.Blocks[a.Block].Instrs = append(a.Blocks[a.Block].Instrs, in)
		reachable, afterTerminator = !out.statements[i].endsFlow(), in.IsTerminator()
	}
	for _, in := range a.Instrs {
		if to := in.Arg(isa.Destination); to != nil {
			to.Imm = int64(blockAt[int(to.Imm)])
		}
	}
}

// statement reads statement i. A branch still holds the statement that it leads to.
func (out *layout) statement(i int, within span, a *assembler) prog.Instr {
	s, to := &out.statements[i], out.targets[i]
	if to == nil {
		return a.instruction(s)
	}
	opcodes := a.candidates(s.mnemonic)
	switch {
	case len(opcodes) == 0 || len(opcodes[0].Slots) != 1:
		return a.unmodelled(s, s.mnemonic)
	case to.statement < within.start || to.statement > within.end || to.statement == within.end && within.end < len(out.statements) && !strings.HasPrefix(to.name, ".L"):
		return a.unmodelled(s, s.mnemonic+" to another function")
	}
	in := a.Instr(opcodes[0], prog.To(to.statement))
	in.Pos = s.pos
	return in
}
