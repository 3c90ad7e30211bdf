// Package regalloc is a register allocator in the manner of LLVM's at -O0. No
// value stays in a register from one block to the next: each is reloaded where
// it is first used, and spilled before the block's terminators.
//
// What is particular to a GPU is EXEC. A vector spill or reload moves only the
// active lanes, so a VGPR is spilled before any write to EXEC and reloaded
// after it; its stack slot then collects each lane's value, whichever path the
// lane took. A scalar must be reloaded before the restore of EXEC that it
// feeds, perhaps with no lane active, so its spill must not depend on EXEC.
package regalloc

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/flow"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/passes"
)

// Where scalars are spilled.
const (
	toVGPRLanes = "sgpr-to-vgpr"
	toMemory    = "sgpr-to-memory"
)

// Builtin is the pass.
var Builtin = passes.Builtin{
	Name:     "regalloc-fast",
	LLVMName: "regallocfast",
	Summary:  "allocate registers block by block, spilling on the right side of each change of EXEC",
	Variants: []string{toVGPRLanes, toMemory},
	Faults:   faults.List(),
	New: func(variant, fault string) passes.Rewrite {
		r := soundRules
		if variant == toMemory {
			r.laneVGPRs = 0
		}
		return faults.Apply(fault, r).rewrite
	},
}

// rules are the pass's option, and the steps on which its soundness rests.
type rules struct {
	// laneVGPRs is how many VGPRs may hold scalars. The rest go to memory.
	laneVGPRs int
	// aroundScalarTransfer emits code that moves a scalar to or from memory.
	aroundScalarTransfer func(a *allocator, transfer func())
	// layOut gives a block its code.
	layOut func(block *prog.Block, code []prog.Instr)
}

var soundRules = rules{
	laneVGPRs:            8,
	aroundScalarTransfer: (*allocator).inAllLanes,
	layOut:               func(block *prog.Block, code []prog.Instr) { block.Instrs = code },
}

type allocator struct {
	*rules
	prog.Builder
	values   []value // by virtual register
	resident []*value
	now      int // counts the instructions, from 1
	file     registerFile
	spills   spillArea
	moveMask *isa.Opcode
	code     []prog.Instr // of the current block
}

var errOutOfRegisters = errors.New("an instruction needs more registers than the function leaves free")

func (r rules) rewrite(f *prog.Function) error {
	if passes.IsAllocated(f) {
		return errors.New("the function's registers are already allocated")
	}
	if err := passes.RequireLowered(f); err != nil {
		return err
	}
	const typicalBlock = 48
	a := &allocator{
		rules: &r, Function: f, moveMask: f.Target.MaskOpcode("S_MOV"),
		code: f.RoomForInstrs(typicalBlock), resident: make([]*value, 0, typicalBlock),
	}
	if err := a.prepare(); err != nil {
		return err
	}
	a.values, a.file = survey(f), newRegisterFile(f)
	if !a.reserveForSpills() {
		return errOutOfRegisters
	}
	for b := range f.Blocks {
		if !a.allocateBlock(&f.Blocks[b]) {
			return fmt.Errorf("bb.%d: %w", b, errOutOfRegisters)
		}
	}
	for b := range f.Blocks {
		f.Blocks[b].LiveIns = append(f.Blocks[b].LiveIns, a.spills.laneVGPRs...)
	}
	f.VRegs = nil
	return nil
}

func (a *allocator) allocateBlock(block *prog.Block) bool {
	a.code = a.code[:0]
	end := block.FirstTerminator()
	for i := range end {
		if !a.allocate(&block.Instrs[i]) {
			return false
		}
	}
	// No spill code may stand among the terminators, so they count as one.
	terminators := block.Instrs[end:]
	a.now++
	for i := range terminators {
		if !a.loadSources(&terminators[i]) {
			return false
		}
	}
	a.spillAll(isa.VGPR)
	a.spillAll(isa.SGPR)
	for i := range terminators {
		a.emitAllocated(&terminators[i])
	}
	a.release(func(*value) bool { return true })
	a.layOut(block, append(a.RoomForInstrs(len(a.code)), a.code...))
	return true
}

func (a *allocator) allocate(in *prog.Instr) bool {
	a.now++
	if !a.loadSources(in) || !a.placeResults(in) {
		return false
	}
	writesExec := flow.MayWriteExec(in)
	if writesExec {
		a.spillAll(isa.VGPR)
	}
	for i := range in.Ops {
		if o := &in.Ops[i]; o.IsVirtual() && o.IsDef() {
			a.values[o.Reg.Index].dirty = true
		}
	}
	a.emitAllocated(in)
	a.release(func(v *value) bool { return writesExec && v.isVector() || !v.travels && v.last == a.now })
	return true
}

// loadSources brings into registers the values that in reads, or writes only in part.
func (a *allocator) loadSources(in *prog.Instr) bool {
	for i := range in.Ops { // first keep those that are there from being evicted
		if o := &in.Ops[i]; o.IsVirtual() {
			a.values[o.Reg.Index].needed = a.now
		}
	}
	for i := range in.Ops {
		o := &in.Ops[i]
		if !o.IsVirtual() {
			continue
		}
		if v := &a.values[o.Reg.Index]; !v.reg.IsPhysical() && (v.allLanes || keepsOldValue(in, o)) {
			if !a.assign(v) {
				return false
			}
			a.reload(v)
		}
	}
	return true
}

func (a *allocator) placeResults(in *prog.Instr) bool {
	for i := range in.Ops {
		o := &in.Ops[i]
		if !o.IsVirtual() || a.values[o.Reg.Index].reg.IsPhysical() {
			continue
		}
		v := &a.values[o.Reg.Index]
		if !a.assign(v) {
			return false
		}
		if !o.Sub.IsWhole() { // the other parts may be read, or spilled
			a.emit(opImplicitDef, prog.Use(v.reg))
		}
	}
	return true
}

func (a *allocator) emitAllocated(in *prog.Instr) {
	for i := range in.Ops {
		if o := &in.Ops[i]; o.IsVirtual() {
			if o.Reg = a.values[o.Reg.Index].reg; !o.Sub.IsWhole() {
				o.Reg, o.Sub = prog.Use(o.Reg).Part(o.Sub).Reg, isa.SubReg{}
			}
			o.Flags &^= prog.Dead | prog.Killed | prog.Undef
		}
	}
	a.code = append(a.code, *in)
}

func (a *allocator) emit(op *isa.Opcode, operands ...prog.Operand) {
	a.code = append(a.code, prog.Instr{})
	a.Fill(&a.code[len(a.code)-1], op, operands...)
}

// assign finds v a register, evicting other values if it must.
func (a *allocator) assign(v *value) bool {
	for {
		if reg, ok := a.file.take(v.class.File, v.class.Words); ok {
			v.reg, a.resident = reg, append(a.resident, v)
			return true
		}
		oldest := slices.IndexFunc(a.resident, func(other *value) bool { return other.class.File == v.class.File && other.needed != a.now })
		if oldest < 0 {
			return false
		}
		victim := a.resident[oldest]
		a.spill(victim)
		a.release(func(other *value) bool { return other == victim })
	}
}

// spillAll spills the scalars, or the vectors, that are needed later.
func (a *allocator) spillAll(file isa.File) {
	for _, v := range a.resident {
		if v.travels && v.isVector() == (file != isa.SGPR) {
			a.spill(v)
		}
	}
}

func (a *allocator) release(done func(*value) bool) {
	a.resident = slices.DeleteFunc(a.resident, func(v *value) bool {
		if !done(v) {
			return false
		}
		a.file.free(v.reg)
		v.reg, v.dirty = isa.Reg{}, false
		return true
	})
}
