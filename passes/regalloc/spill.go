package regalloc

import (
	"strconv"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

var (
	opCopy          = isa.Op("COPY")
	opImplicitDef   = isa.Op("IMPLICIT_DEF")
	opBroadcast     = isa.Op("V_MOV_B32_e32")
	opReadFirstLane = isa.Op("V_READFIRSTLANE_B32")
	opReadLane      = isa.Op("V_READLANE_B32")
	opWriteLane     = isa.Op("V_WRITELANE_B32")
)

const wordBytes = 4

var usualStackPointer = isa.S(32, 1)

// A home is where a value is while it is in no register.
type home struct {
	kind  homeKind
	index int // of the stack slot, or of the first lane, counted across the lane VGPRs
}

type homeKind uint8

const (
	homeless homeKind = iota
	onStack
	inLanes
)

// A spillArea is the registers that spill code has to itself.
type spillArea struct {
	savedExec prog.Operand
	staging   prog.Operand // the VGPR through which scalars go to memory
	spare     []isa.Reg    // VGPRs that are kept for scalars, but hold none yet
	laneVGPRs []isa.Reg
	usedLanes int
}

func (a *allocator) reserveForSpills() bool {
	for range a.laneVGPRs {
		if reg, ok := a.file.take(isa.VGPR, 1); ok {
			a.spills.spare = append(a.spills.spare, reg)
		}
	}
	savedExec, hasMask := a.file.take(isa.SGPR, a.Target.MaskWords())
	staging, hasVGPR := a.file.take(isa.VGPR, 1)
	a.spills.savedExec, a.spills.staging = prog.Use(savedExec), prog.Use(staging)
	return hasMask && hasVGPR
}

func (a *allocator) findHome(v *value) {
	area, words := &a.spills, v.class.Words
	switch {
	case v.home.kind != homeless:
	case !v.isVector() && area.usedLanes+words <= (len(area.laneVGPRs)+len(area.spare))*a.Target.Lanes:
		v.home = home{inLanes, area.usedLanes}
		area.usedLanes += words
		if area.usedLanes > len(area.laneVGPRs)*a.Target.Lanes {
			area.laneVGPRs, area.spare = append(area.laneVGPRs, area.spare[0]), area.spare[1:]
		}
	default:
		v.home = home{onStack, len(a.Stack)}
		a.Stack = append(a.Stack, prog.StackObject{Size: words * wordBytes, Align: wordBytes, Spill: true})
	}
}

func (a *allocator) spill(v *value) {
	if !v.dirty {
		return
	}
	v.dirty = false
	a.findHome(v)
	switch {
	case v.isVector():
		a.transferVector(v, isa.SpillSave)
	case v.home.kind == inLanes:
		a.eachLane(v, func(word, vgpr, lane prog.Operand) { a.emit(opWriteLane, vgpr, word, lane, vgpr) })
	default:
		a.eachStackWord(v, func(word prog.Operand, offset int) {
			a.emit(opBroadcast, a.spills.staging, word)
			a.accessStack(isa.SpillSave, a.spills.staging.Reg, v.home, offset)
		})
	}
}

func (a *allocator) reload(v *value) {
	a.findHome(v)
	switch {
	case v.isVector():
		a.transferVector(v, isa.SpillRestore)
	case v.home.kind == inLanes:
		a.eachLane(v, func(word, vgpr, lane prog.Operand) { a.emit(opReadLane, word, vgpr, lane) })
	default:
		a.eachStackWord(v, func(word prog.Operand, offset int) {
			a.accessStack(isa.SpillRestore, a.spills.staging.Reg, v.home, offset)
			a.emit(opReadFirstLane, word, a.spills.staging)
		})
	}
}

func (a *allocator) transferVector(v *value, direction isa.Kind) {
	if v.allLanes {
		a.inAllLanes(func() { a.accessStack(direction, v.reg, v.home, 0) })
	} else {
		a.accessStack(direction, v.reg, v.home, 0)
	}
}

func (a *allocator) eachLane(v *value, transfer func(word, vgpr, lane prog.Operand)) {
	for w := range v.class.Words {
		place, lanes := v.home.index+w, a.Target.Lanes
		transfer(prog.Use(v.reg.Slice(w, 1)), prog.Use(a.spills.laneVGPRs[place/lanes]), prog.Imm(int64(place%lanes)))
	}
}

func (a *allocator) eachStackWord(v *value, transfer func(word prog.Operand, offset int)) {
	a.aroundScalarTransfer(a, func() {
		for w := range v.class.Words {
			transfer(prog.Use(v.reg.Slice(w, 1)), w*wordBytes)
		}
	})
}

func (a *allocator) accessStack(direction isa.Kind, reg isa.Reg, h home, offset int) {
	if sp := a.ABI.StackPointer; !sp.IsPhysical() || sp.IsSpecial() {
		abi := *a.ABI
		abi.StackPointer, a.ABI = usualStackPointer, &abi
	}
	a.emit(spillOpcodes[spillKey{direction, reg.File, reg.Words}], prog.Use(reg), prog.InSlot(h.index), prog.Use(a.ABI.StackPointer), prog.Imm(int64(offset)))
}

type spillKey struct {
	direction isa.Kind
	file      isa.File
	words     uint8
}

var spillOpcodes = func() map[spillKey]*isa.Opcode {
	const widestTuple = 32
	opcodes := map[spillKey]*isa.Opcode{}
	for file, prefix := range map[isa.File]string{isa.VGPR: "SI_SPILL_V", isa.AGPR: "SI_SPILL_A"} {
		for words := 1; words <= widestTuple; words++ {
			name := prefix + strconv.Itoa(32*words)
			opcodes[spillKey{isa.SpillSave, file, uint8(words)}] = isa.Lookup(name + "_SAVE")
			opcodes[spillKey{isa.SpillRestore, file, uint8(words)}] = isa.Lookup(name + "_RESTORE")
		}
	}
	return opcodes
}()

func canSpill(class *isa.Class) bool {
	return class.Bits >= 32 && (class.File == isa.SGPR || spillOpcodes[spillKey{isa.SpillSave, class.File, uint8(class.Words)}] != nil)
}

func (a *allocator) inAllLanes(emit func()) { a.withEveryLaneOn(a.spills.savedExec, emit) }

// withEveryLaneOn uses only moves, since SCC may be live.
func (a *allocator) withEveryLaneOn(saved prog.Operand, emit func()) {
	move, exec := a.moveMask, prog.Use(a.Target.Exec())
	a.emit(move, saved, exec)
	a.emit(move, exec, prog.Imm(-1))
	emit()
	a.emit(move, exec, saved)
}
