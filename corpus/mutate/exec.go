package mutate

import (
	"github.com/gcnsim/gcnsim/corpus/draw"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

var opSAnd = isa.Op("S_AND_B32")

// writeExec runs a few instructions in fewer lanes.
func (e *editor) writeExec(at site) bool {
	end := e.later(at, func(in *prog.Instr) bool { return !e.mayRunNarrowed(in) })
	if end == at {
		return false
	}
	t := e.Target
	exec, half := prog.Use(t.Exec()), prog.Use(isa.Exec.Slice(e.s.IntN(t.MaskWords()), 1))
	saved, move := e.fresh(isa.SGPR, t.MaskWords()), t.MaskOpcode("S_MOV")
	someLanes := prog.Imm(draw.OneOf[int64](e.s, -2, -6, -11, -16, 21, 63))
	switch sccIsLive := e.isLiveAt(at, isa.SCC); {
	case sccIsLive && t.MaskWords() == 1:
		return false
	case sccIsLive:
		e.add(e.Instr(move, saved, exec))
		e.add(e.Instr(opSMov, half, prog.Imm(0)))
	case e.chance(evenPercent):
		e.add(e.Instr(move, saved, exec))
		e.add(e.Instr(opSAnd, half, half, someLanes))
	default:
		e.add(e.Instr(t.MaskOpcode("S_AND_SAVEEXEC"), saved, someLanes))
	}
	var active prog.Operand
	if !e.isAllocated {
		active = prog.Use(e.NewVReg(t.MaskClass()))
		e.add(e.Instr(opCopy, active, exec))
	}
	first := e.place(at)
	end.index += first.index - at.index
	e.add(e.Instr(move, exec, saved))
	e.fillSkippedLanes(e.Blocks[at.block].Instrs[first.index:end.index], active)
	e.place(end)
	return true
}

// mayRunNarrowed keeps to what LLVM assumes within a block: that a vector write
// replaces the whole register, and that equal instructions give equal values.
func (e *editor) mayRunNarrowed(in *prog.Instr) bool {
	if in.Op.Kind != isa.ALU || in.Writes(isa.Exec) || e.steers(in) {
		return false
	}
	if in.Op.NumDefs == 0 || !e.IsVector(in.Ops[0]) {
		return true
	}
	result := in.Ops[0].Reg
	isFirstWrite := result.IsVirtual() && e.VRegs[result.Index] == isa.VGPR32 && e.definitions[result.Index] == 1
	if !e.isSSA {
		return in.Reads(result) || isFirstWrite
	}
	for _, other := range e.Instrs {
		if other != in && (other.Op.Row == in.Op.Row || other.Op.Row == in.Op.Commuted()) {
			return false
		}
	}
	return isFirstWrite
}

// fillSkippedLanes adds, for each virtual VGPR that is first written in a
// stretch of code, a select that gives its other lanes a value too.
func (e *editor) fillSkippedLanes(code []prog.Instr, active prog.Operand) {
	for i := range code {
		if code[i].Op.NumDefs == 0 {
			continue
		}
		whole := plain(code[i].Ops[0])
		if !whole.IsVirtual() || !e.IsVector(whole) || code[i].Reads(whole.Reg) {
			continue
		}
		partial, noMods := e.fresh(isa.VGPR, 1), prog.Imm(0)
		for _, in := range code[i:] {
			for j := range in.Ops {
				if o := &in.Ops[j]; o.Reg == whole.Reg {
					o.Reg = partial.Reg
				}
			}
		}
		e.add(e.Instr(opVSelect, whole, noMods, prog.Imm(0), noMods, partial, active))
	}
}
