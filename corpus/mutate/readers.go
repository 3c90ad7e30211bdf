package mutate

import (
	"slices"

	"github.com/gcnsim/gcnsim/corpus/draw"
	"github.com/gcnsim/gcnsim/corpus/internal/palette"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/flow"
	"github.com/gcnsim/gcnsim/isa/prog"
)

var (
	opSSelect = isa.Op("S_CSELECT_B32")
	opVSelect = isa.Op("V_CNDMASK_B32_e64")
	opSTest   = isa.Op("S_CMP_LT_U32")
	opVTest   = isa.Op("V_CMP_LT_U32_e32")
)

const evenPercent = 50

// readFlag reads the SCC or VCC that an instruction writes, or sets one before
// the instruction to read it afterwards.
func (e *editor) readFlag(at site) bool {
	const acrossPercent = 25
	in, flag := e.at(at), draw.OneOf(e.s, isa.SCC, isa.SCC, e.Target.VCC())
	switch {
	case in.Writes(flag):
		if in.Op.Kind != isa.ALU || in.Op.Flag == nil || flag == isa.SCC && (in.Op.Takes(isa.MaskDst) || e.steers(in)) {
			return false // a pseudo leaves it undefined
		}
	case !e.chance(acrossPercent) || in.Op.Kind == isa.CallFrame || e.isLiveAt(at, flag) || !e.setFlag(at, flag):
		return false
	default:
		at = e.place(at)
	}
	reader := e.later(at.next(), func(in *prog.Instr) bool { return in.Writes(flag) })
	ifSet, ifClear := prog.Imm(int64(draw.Between(e.s, 1, 31))), prog.Imm(int64(draw.Between(e.s, 32, 63)))
	if flag == isa.SCC {
		e.observe(reader, e.define(isa.SGPR, 1, opSSelect, ifSet, ifClear))
	} else {
		noMods := prog.Imm(0)
		e.observe(reader, e.define(isa.VGPR, 1, opVSelect, noMods, ifClear, noMods, ifSet, prog.Use(flag)))
	}
	return true
}

// setFlag adds a comparison of a value that is at hand.
func (e *editor) setFlag(at site, flag isa.Reg) bool {
	test, file := opVTest, isa.VGPR
	if flag == isa.SCC {
		test, file = opSTest, isa.SGPR
	}
	value, ok := e.earlier(at, func(o prog.Operand) bool { return e.File(o.Reg) == file && e.Words(o) == 1 })
	if ok {
		e.add(e.Instr(test, prog.Imm(palette.Inline(e.s, isa.I32)), value))
	}
	return ok
}

// earlier is a wanted register that an instruction shortly before names.
func (e *editor) earlier(at site, wanted func(prog.Operand) bool) (found prog.Operand, ok bool) {
	seen := 0
	for i := at.index - 1; i >= max(e.opening[at.block], at.index-2*nearby); i-- {
		in := e.at(site{at.block, i})
		if flow.IsOpaque(in) || !e.isSSA && in.Writes(isa.Exec) {
			break // the lanes that were off may hold what LLVM takes for dead
		}
		for _, o := range in.Ops {
			if e.isData(o) && wanted(o) {
				if seen++; e.s.IntN(seen) == seen-1 {
					found = plain(o)
				}
			}
		}
	}
	return found, seen > 0
}

// resultOf is a register that in computes.
func (e *editor) resultOf(in *prog.Instr) (prog.Operand, bool) {
	if in.Op.NumDefs == 0 || in.Op.Kind == isa.ImplicitDef || in.Op.Kind == isa.Kill {
		return prog.Operand{}, false
	}
	result := in.Ops[e.s.IntN(in.Op.NumDefs)]
	return plain(result), e.isData(result)
}

func (e *editor) addReader(at site) bool {
	result, ok := e.resultOf(e.at(at))
	if ok {
		e.observeSoon(at, result)
	}
	return ok
}

// observeSoon observes a register while it holds what it does after an instruction.
func (e *editor) observeSoon(at site, value prog.Operand) {
	e.observe(e.later(at.next(), func(in *prog.Instr) bool {
		return in.Writes(value.Reg) || e.IsVector(value) && in.Writes(isa.Exec)
	}), value)
}

func (e *editor) wholeAndPart(at site) bool {
	in := e.at(at)
	i := slices.IndexFunc(in.Ops, func(o prog.Operand) bool { return e.isData(o) && (e.Words(o) > 1 || e.isSSA && !o.Sub.IsWhole()) })
	switch {
	case i < 0:
		return false
	case e.isSSA && !in.Ops[i].Sub.IsWhole():
		e.observeSoon(at, prog.Use(in.Ops[i].Reg))
	default:
		e.observeSoon(at, plain(in.Ops[i]).Part(e.anyWordOf(in.Ops[i])))
	}
	return true
}

func (e *editor) repeatNearly(at site) bool {
	in, ok := e.repeatable(at)
	if !ok {
		return false
	}
	e.repeat(in, e.later(at.next(), func(in *prog.Instr) bool { return in.Writes(isa.Exec) }))
	return true
}

// repeatable is a copy of an instruction whose sources may be read elsewhere too.
func (e *editor) repeatable(at site) (prog.Instr, bool) {
	in, ok := e.editable(at)
	ok = ok && in.Op.NumDefs > 0 && e.isData(in.Ops[0]) && !in.Writes(isa.Exec) && !in.Reads(isa.SCC) && !in.Reads(isa.VCC) &&
		len(in.Ops) == len(in.Op.Slots)+len(in.Op.Defs)+len(in.Op.Uses) && in.Op.Implied != isa.ImpliedDst
	return in.Clone(), ok && !slices.ContainsFunc(in.Ops[in.Op.NumDefs:], func(o prog.Operand) bool { return e.control[o.Reg] || e.unreadable[o.Reg] })
}

// repeat puts in at a place, with new results that are observed.
func (e *editor) repeat(in prog.Instr, at site) {
	for i := range in.Ops {
		switch o := &in.Ops[i]; {
		case !o.IsDef():
		case o.IsVirtual() && o.Sub.IsWhole():
			*o = prog.Use(e.NewVReg(e.VRegs[o.Reg.Index])).With(prog.Def)
		case i < in.Op.NumDefs && !o.Reg.IsSpecial():
			*o = e.fresh(e.File(o.Reg), e.Words(*o)).With(prog.Def)
		case e.isLiveAt(at, o.Reg):
			e.failed = true
		}
	}
	draw.OneOf(e.s, func(*prog.Instr) bool { return true }, e.swap, e.swap, e.changeField, e.changeConstant, e.changeOpcode)(&in)
	result := plain(in.Ops[0])
	e.failed = e.failed || !e.isAllocated && palette.LaneFlags(&in) == &in.Ops[0]
	e.add(in)
	e.observe(at, result)
}

func (e *editor) useAfterLoop(at site) bool {
	if !e.reachesExit(at.block) || !e.isInLoop(at.block) {
		return false
	}
	if in, ok := e.repeatable(at); ok && e.isSSA && !e.readsScalarOfLoop(&in) && e.chance(evenPercent) {
		e.repeat(in, site{e.exit, e.opening[e.exit]})
		return true
	}
	result, ok := e.resultOf(e.at(at))
	if ok = ok && e.IsVector(result); ok {
		e.observe(site{e.exit, e.opening[e.exit]}, result)
	}
	return ok
}

// readsScalarOfLoop reports whether a source of in may be a scalar that a loop changes.
func (e *editor) readsScalarOfLoop(in *prog.Instr) bool {
	for b, other := range e.Instrs {
		if b > 0 && slices.ContainsFunc(other.Ops, func(o prog.Operand) bool { return o.IsDef() && o.IsVirtual() && !e.IsVector(o) && in.Reads(o.Reg) }) {
			return true
		}
	}
	return false
}

func (e *editor) flagEnds(site) bool {
	e.failed = true // until a flag is new
	eligible := map[*prog.Operand]bool{}
	for _, in := range e.Instrs {
		for i := range in.Ops {
			o := &in.Ops[i]
			isLast := !slices.ContainsFunc(in.Ops[i+1:], func(other prog.Operand) bool { return other.IsUse() && other.Reg.Overlaps(o.Reg) })
			eligible[o] = in.Op.Kind != isa.Phi && in.Flags&prog.Bundled == 0 && !o.Has(prog.Undef) && o.Reg.File != isa.NoFile &&
				(o.IsDef() && o.Sub.IsWhole() || o.IsUse() && isLast) &&
				(e.isSSA || !e.IsVector(*o) || len(e.Blocks) == 1) && (!o.IsVirtual() || !e.VRegs[o.Reg.Index].IsLaneBool())
		}
	}
	e.eachEnd(e.live, func(o *prog.Operand, flag prog.RegFlags, holds bool) {
		if holds && eligible[o] && !o.Has(flag) {
			o.Flags, e.failed = o.Flags|flag, false
		}
	})
	return true
}

// prune keeps a line of mutants small, since nearly every other mutation adds code.
func (e *editor) prune(site) bool {
	const smallEnough = 24
	if e.exit < 0 || e.NumInstrs() <= smallEnough || e.Blocks[e.exit].FallsThrough() {
		return false
	}
	exit := e.at(site{e.exit, len(e.Blocks[e.exit].Instrs) - 1})
	results := exit.Ops[len(exit.Op.Slots):]
	if exit.Op != opReturn && exit.Op.Kind != isa.EndProgram || len(results) < 2 {
		return false
	}
	spared := results[e.s.IntN(len(results))]
	results = slices.DeleteFunc(results, func(o prog.Operand) bool { return o != spared && e.chance(evenPercent) })
	exit.Ops = exit.Ops[:len(exit.Op.Slots)+len(results)]
	flow.RemoveDeadCode(e.Function)
	return true
}
