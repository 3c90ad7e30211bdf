package regalloc

import (
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/flow"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// A value is a virtual register.
type value struct {
	class *isa.Class
	last  int // the last instruction that mentions it
	// travels is whether it crosses the edge of a block or, if it is a vector,
	// a write to EXEC.
	travels bool
	// allLanes is whether its inactive lanes may be read or written. Then it
	// is spilled and reloaded whole.
	allLanes bool

	reg    isa.Reg // absent while it is in no register
	dirty  bool    // the register is newer than the home
	needed int     // the latest instruction so far that needs it in its register
	home   home
}

func (v *value) isVector() bool { return v.class.File != isa.SGPR }

// survey finds out how each virtual register is used. It numbers instructions
// as the allocator does.
func survey(f *prog.Function) []value {
	values, now := make([]value, len(f.VRegs)), 0
	for b := range f.Blocks {
		block := &f.Blocks[b]
		blockStart, execStart, end := now+1, now+1, block.FirstTerminator()
		for i := range block.Instrs {
			in := &block.Instrs[i]
			if i <= end {
				now++
			}
			// Sources first, so that a value that in both reads and writes counts as read.
			for k := len(in.Ops) - 1; k >= 0; k-- {
				if o := &in.Ops[k]; o.IsVirtual() {
					v := &values[o.Reg.Index]
					v.class = f.VRegs[o.Reg.Index]
					start := blockStart
					if v.isVector() {
						start = execStart
					}
					v.note(in, o, start)
					v.last = now
				}
			}
			if i < end && flow.MayWriteExec(in) {
				execStart = now + 1
			}
		}
		if end == len(block.Instrs) {
			now++
		}
	}
	return values
}

// note records a mention of v, in a stretch of code that began at start.
func (v *value) note(in *prog.Instr, o *prog.Operand, start int) {
	v.allLanes = v.allLanes || v.isVector() && reachesInactiveLanes(in)
	isFirstInStretch := v.last < start
	v.travels = v.travels || v.allLanes || isFirstInStretch && (v.last != 0 || keepsOldValue(in, o))
}

// keepsOldValue reports whether o reads its register, or leaves some of it as it was.
func keepsOldValue(in *prog.Instr, o *prog.Operand) bool {
	return !flow.Overwrites(o) || o.Has(prog.Implicit) || in.Op.Implied == isa.ImpliedDst
}

// reachesInactiveLanes errs towards yes, which costs only time.
func reachesInactiveLanes(in *prog.Instr) bool {
	switch in.Op.Kind {
	case isa.ALU, isa.Copy, isa.ImplicitDef, isa.Kill, isa.Load, isa.Store, isa.Atomic, isa.Return, isa.EndProgram:
		return in.Op.Has(isa.WholeWave) || in.Field(isa.FetchInactive) != 0 || in.Field(isa.DPP8Fetch) == isa.DPP8FetchesInactive
	}
	return true
}
