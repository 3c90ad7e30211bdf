package regalloc

import (
	"slices"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/passes"
)

var faults = passes.FaultTable[rules]{
	{Name: "spill-after-exec-write", Summary: "spills a VGPR at the very end of its block, after EXEC has changed", Break: func(r *rules) {
		r.layOut = func(block *prog.Block, code []prog.Instr) {
			soundRules.layOut(block, code)
			sinkLastSpill(block)
		}
	}},
	{Name: "reload-before-restore", Summary: "reloads a VGPR at the top of its block, before the other lanes are back", Break: func(r *rules) {
		r.layOut = func(block *prog.Block, code []prog.Instr) {
			soundRules.layOut(block, code)
			hoistFirstReload(block.Instrs)
		}
	}},
	{Name: "sgpr-spill-under-empty-exec", Summary: "moves a scalar to and from memory in the active lanes, of which there may be none", Break: func(r *rules) {
		r.laneVGPRs = 0
		r.aroundScalarTransfer = func(_ *allocator, transfer func()) { transfer() }
	}},
}

// sinkLastSpill moves the last vector spill past the terminator that writes EXEC.
func sinkLastSpill(block *prog.Block) {
	code, write := block.Instrs, block.FirstTerminator()
	if write == len(code) || code[write].Op.Kind != isa.ALU || write+1 < len(code) && code[write+1].Op.Kind == isa.ALU {
		return
	}
	for i := write - 1; i >= 0; i-- {
		if spill := code[i]; spill.Op.Kind == isa.SpillSave && !isStaged(code, i) && !anyWrites(code[i+1:write], spill.Ops[0].Reg) {
			code[write].Op = code[write].Op.AsOrdinary()
			copy(code[i:], code[i+1:write+1])
			code[write] = spill
			return
		}
	}
}

// hoistFirstReload moves a vector reload ahead of the restore of EXEC.
func hoistFirstReload(code []prog.Instr) {
	restore := slices.IndexFunc(code, func(in prog.Instr) bool { return in.Writes(isa.Exec) && in.Reads(isa.Exec) })
	if restore < 0 {
		return
	}
	for i := restore + 1; i < len(code); i++ {
		if reload := code[i]; reload.Op.Kind == isa.SpillRestore && !isStaged(code, i) && !anyWrites(code[restore:i], reload.Ops[0].Reg) {
			copy(code[restore+1:], code[restore:i])
			code[restore] = reload
			return
		}
	}
}

// isStaged reports whether the spill or reload at i carries a scalar.
func isStaged(code []prog.Instr, i int) bool {
	return i > 0 && code[i-1].Op == opBroadcast && code[i-1].Ops[1].IsReg() || i+1 < len(code) && code[i+1].Op == opReadFirstLane
}

func anyWrites(code []prog.Instr, r isa.Reg) bool {
	return slices.ContainsFunc(code, func(in prog.Instr) bool { return in.Writes(r) })
}
