package mutate

import (
	"slices"

	"github.com/gcnsim/gcnsim/corpus/draw"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/flow"
	"github.com/gcnsim/gcnsim/isa/prog"
)

var (
	opCopy        = isa.Op("COPY")
	opRegSequence = isa.Op("REG_SEQUENCE")
	opReturn      = isa.Op("SI_RETURN_TO_EPILOG")
	opSMov        = isa.Op("S_MOV_B32")
	opVMov        = isa.Op("V_MOV_B32_e32")
	opVXor        = isa.Op("V_XOR_B32_e32")
)

// nearby is how many instructions apart the two ends of a mutation may be.
const nearby = 6

// An editor changes a copy of a function. New code gathers in a buffer until
// it is placed.
type editor struct {
	prog.Builder
	*facts
	s      draw.Source
	taken  flow.PhysSet
	code   []prog.Instr
	failed bool // the change could not be completed, and the copy is of no use
}

func newEditor(s draw.Source, f *prog.Function, v *facts) *editor {
	return &editor{Function: f.Clone(), facts: v, s: s, taken: v.named}
}

func (e *editor) chance(percent int) bool { return draw.Percent(e.s, percent) }

func (e *editor) at(at site) *prog.Instr { return &e.Blocks[at.block].Instrs[at.index] }

// editable is the instruction at a site, if it is plain arithmetic that may change.
func (e *editor) editable(at site) (*prog.Instr, bool) {
	in := e.at(at)
	if e.isAllocated && !in.Op.Family.IsVALU() && !e.reachesExit(at.block) {
		return in, false // LLVM may run a skipped block with no lanes, and expects no effect
	}
	return in, in.Op.Kind == isa.ALU && e.Target.Is(in.Op.On) && !in.Op.Has(isa.SideEffects) && !in.Op.RepeatsSource() && len(in.Op.Row.Uses) == 0 && !e.steers(in)
}

// add appends to the buffer, in the form that the function's stage needs.
func (e *editor) add(in prog.Instr) {
	if e.isSSA {
		e.code = append(e.code, in)
	} else {
		e.code = flow.AppendTwoAddress(e.code, &e.Builder, in)
	}
}

// define adds an instruction whose result is a new register.
func (e *editor) define(file isa.File, words int, op *isa.Opcode, rest ...prog.Operand) prog.Operand {
	result := e.fresh(file, words)
	e.add(e.Instr(op, append([]prog.Operand{result}, rest...)...))
	return result
}

// place moves the buffer into the function, and gives the site after it.
func (e *editor) place(at site) site {
	block := &e.Blocks[at.block]
	block.Instrs = slices.Insert(block.Instrs, at.index, e.code...)
	at.index, e.code = at.index+len(e.code), nil
	return at
}

// fresh is a register that nothing uses.
func (e *editor) fresh(file isa.File, words int) prog.Operand {
	if e.isAllocated {
		e.failed = e.failed || e.hasCalls
		return e.freePhysical(file, words)
	}
	class := e.Target.ClassFor(file, words)
	if file == isa.SGPR && words == 2 {
		class = isa.SReg64XExec
	}
	return prog.Use(e.NewVReg(class))
}

// freePhysical keeps clear of the registers that may come to address the stack,
// and of those that a caller expects to be kept.
func (e *editor) freePhysical(file isa.File, words int) prog.Operand {
	const firstSGPR, endOfSGPRs, endOfVGPRs, firstSavedRegister, widestAlignment = 4, 96, 128, 30, 4
	stack := isa.S(firstSavedRegister, 6)
	first, end := 0, endOfVGPRs
	if file == isa.SGPR {
		first, end = firstSGPR, endOfSGPRs
	}
	if e.savesRegisters {
		end = firstSavedRegister
	}
	r := isa.Reg{File: file, Words: uint8(words)}
	for index, step := first, min(words+words/3, widestAlignment); index+words <= end; index += step {
		if r.Index = int32(index); !e.taken.Has(r) && !r.Overlaps(stack) {
			e.taken.Add(r)
			return prog.Use(r)
		}
	}
	e.failed = true
	return prog.Use(r)
}

// copyInto adds a copy, as a move where copies are already expanded.
func (e *editor) copyInto(dst, src prog.Operand) {
	op := opCopy
	if e.isAllocated && !e.hasCopies {
		op = map[isa.File]*isa.Opcode{isa.SGPR: opSMov, isa.VGPR: opVMov}[dst.Reg.File]
		if op == nil || dst.Reg.Words > 1 {
			op, e.failed = opCopy, true
		}
	}
	e.add(e.Instr(op, dst, src))
}

// plain is o as a use without flags.
func plain(o prog.Operand) prog.Operand {
	o.Flags, o.TiedDef = 0, 0
	return o
}

// isData reports whether o is an ordinary register, which new code may read.
func (e *editor) isData(o prog.Operand) bool {
	switch {
	case !o.IsReg() || o.Has(prog.Undef|prog.Implicit) || o.Sub.Part != isa.Whole || o.Reg.Part != isa.Whole:
		return false
	case o.IsVirtual():
		return e.VRegs[o.Reg.Index].Bits >= 32 && !e.control[o.Reg] && !e.unreadable[o.Reg]
	}
	return e.isAllocated && o.Reg.IsPhysical() && !flow.IsReserved(o.Reg) && o.Reg != isa.SCC
}

// pickOperand is the index of an explicit operand that is wanted, or -1.
func (e *editor) pickOperand(in *prog.Instr, wanted func(i int, slot isa.Slot) bool) int {
	chosen, seen := -1, 0
	for i, slot := range in.Op.Slots {
		if wanted(i, slot) {
			if seen++; e.s.IntN(seen) == seen-1 {
				chosen = i
			}
		}
	}
	return chosen
}

// pickSource is a register source of in that another may replace, or nil.
func (e *editor) pickSource(in *prog.Instr, wanted func(prog.Operand) bool) *prog.Operand {
	i := e.pickOperand(in, func(i int, slot isa.Slot) bool {
		return i >= in.Op.NumDefs && (e.isSSA || !slot.Tied) && e.isData(in.Ops[i]) && wanted(in.Ops[i])
	})
	if i < 0 {
		return nil
	}
	return &in.Ops[i]
}

func (e *editor) isVectorWord(o prog.Operand) bool {
	return e.File(o.Reg) == isa.VGPR && e.Words(o) == 1
}

// later is a place up to a few instructions on, with none between for which stops holds.
func (e *editor) later(at site, stops func(*prog.Instr) bool) site {
	block := &e.Blocks[at.block]
	for range e.s.IntN(nearby + 1) {
		if at.index >= block.FirstTerminator() {
			break
		}
		if in := e.at(at); flow.IsOpaque(in) || in.Op.Kind == isa.Nop || in.Op.Kind == isa.CallFrame || in.Op.Kind == isa.IndexingOn || stops(in) {
			break
		}
		at.index++
	}
	return at
}

func (e *editor) reachesExit(b int) bool { return e.exit >= 0 && e.graph.Dominates(b, e.exit) }

// observe places the buffer, and makes what a register holds there reach the
// function's results. A scalar stays within its loop, as LLVM expects.
func (e *editor) observe(at site, value prog.Operand) {
	file, words := e.File(value.Reg), e.Words(value)
	switch {
	case !e.reachesExit(at.block) || !e.isAllocated && file == isa.SGPR && e.isInLoop(at.block):
		e.blend(at, value.Part(e.anyWordOf(value)))
	case e.isAllocated:
		kept := e.fresh(file, words)
		e.copyInto(kept, value)
		e.place(at)
		e.handOver(kept)
	default:
		kept := e.define(file, words, opCopy, value)
		e.place(at)
		e.observeAtExit(kept)
	}
}

func (e *editor) anyWordOf(value prog.Operand) isa.SubReg {
	if words := e.Words(value); words > 1 {
		return isa.Sub(e.s.IntN(words), 1)
	}
	return isa.SubReg{}
}

func (e *editor) atExit() site { return site{e.exit, e.Blocks[e.exit].FirstTerminator()} }

func (e *editor) observeAtExit(value prog.Operand) {
	result := e.freePhysical(e.File(value.Reg), e.Words(value))
	e.copyInto(result, value)
	e.place(e.atExit())
	e.handOver(result)
}

// handOver adds a physical register to those that the exit uses.
func (e *editor) handOver(result prog.Operand) {
	block := &e.Blocks[e.exit]
	if block.FallsThrough() {
		block.Instrs = append(block.Instrs, e.Instr(opReturn))
	}
	exit := &block.Instrs[len(block.Instrs)-1]
	e.failed = e.failed || !exit.IsExit() || exit.Op.Takes(isa.Callee)
	exit.Ops = append(exit.Ops, result.With(prog.Implicit))
}

// blend mixes a word into a source of the block's next vector instruction.
func (e *editor) blend(at site, word prog.Operand) {
	for user := at; user.index < e.Blocks[at.block].FirstTerminator() && !flow.MayWriteExec(e.at(user)); user.index++ {
		in := e.at(user)
		if in.Flags&prog.Bundled != 0 || in.Op.Kind != isa.ALU && in.Op.Kind != isa.Copy {
			continue
		}
		if source := e.pickSource(in, e.isVectorWord); source != nil {
			kept := e.fresh(isa.VGPR, 1)
			e.copyInto(kept, word)
			user.index += e.place(at).index - at.index
			*source = e.define(isa.VGPR, 1, opVXor, kept, plain(*source))
			e.place(user)
			return
		}
	}
	e.failed = true
}

// isLiveAt is for the function as it was surveyed.
func (e *editor) isLiveAt(at site, r isa.Reg) bool {
	var live flow.Set
	e.live.StartAtEnd(at.block, &live)
	for i := len(e.Blocks[at.block].Instrs) - 1; i >= at.index; i-- {
		live.StepBack(e.at(site{at.block, i}))
	}
	return live.Has(r)
}
