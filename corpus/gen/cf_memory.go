package gen

import (
	"sync"

	"github.com/gcnsim/gcnsim/corpus/draw"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// Each lane has words of its own, so that no access races.
const (
	laneStrideLog2     = 5
	wordsPerLane       = 1 << laneStrideLog2 / 4
	baseHighWord       = 1 // of the address at which the lanes' words start
	globalAddressSpace = 1
	scalarOffset       = isa.MaxLanes << laneStrideLog2
)

var (
	opCountLow    = isa.Op("V_MBCNT_LO_U32_B32_e64")
	opCountHigh   = isa.Op("V_MBCNT_HI_U32_B32_e64")
	opVShiftLeft  = isa.Op("V_LSHLREV_B32_e32")
	opScalarStore = isa.Op("S_STORE_DWORD_IMM")
)

// An addressing is a load and the store that finds its address in the same way.
type addressing struct{ load, store *isa.Opcode }

// addressings are looked up when first needed, since that builds the tables of their families.
var addressings = sync.OnceValue(func() []addressing {
	return []addressing{
		{isa.Op("BUFFER_LOAD_DWORD_OFFEN"), isa.Op("BUFFER_STORE_DWORD_OFFEN")},
		{isa.Op("FLAT_LOAD_DWORD"), isa.Op("FLAT_STORE_DWORD")},
		{isa.Op("GLOBAL_LOAD_DWORD"), isa.Op("GLOBAL_STORE_DWORD")},
		{isa.Op("GLOBAL_LOAD_DWORD_SADDR"), isa.Op("GLOBAL_STORE_DWORD_SADDR")},
	}
})

// A laneMemory gives the lanes that were active when it was made some words of
// global memory.
type laneMemory struct {
	*builder
	addressing
	vaddr, base prog.Operand
	stores      int
	describes   bool // accesses have memory operands, so that LLVM may move them
}

func newLaneMemory(b *builder) *laneMemory {
	m := &laneMemory{builder: b, addressing: draw.OneOf(b.s, addressings()...)}
	if !b.Target.Is(m.load.On) {
		m.addressing = addressings()[0]
	}
	m.vaddr = b.laneOffset()
	switch {
	case m.load.Takes(isa.Resource):
		m.base = b.scalarTuple(0, baseHighWord, allRecords, rawDwords)
	case m.load.Takes(isa.SAddr):
		m.base = b.scalarTuple(0, baseHighWord)
	default:
		m.vaddr = b.join(vectorPair, m.vaddr, b.Define(isa.VGPR32, opVMov, prog.Imm(baseHighWord)))
	}
	return m
}

// laneOffset is where each lane's words start.
func (b *builder) laneOffset() prog.Operand {
	lane := b.Define(isa.VGPR32, opCountLow, prog.Imm(-1), prog.Imm(0))
	if b.Target.Lanes > 32 {
		lane = b.Define(isa.VGPR32, opCountHigh, prog.Imm(-1), lane)
	}
	return b.Define(isa.VGPR32, opVShiftLeft, prog.Imm(laneStrideLog2), lane)
}

func (b *builder) scalarTuple(words ...int64) prog.Operand {
	parts := make([]prog.Operand, 0, 2*len(words))
	for i, word := range words {
		parts = append(parts, b.Define(isa.SGPR32, opSMov, prog.Imm(word)), prog.SubIndex(isa.Sub(i, 1)))
	}
	return b.Define(b.Target.ClassFor(isa.SGPR, len(words)), opRegSequence, parts...)
}

// loadWord offers one of the lane's words.
func (m *laneMemory) loadWord() {
	result := prog.Use(m.NewVReg(isa.VGPR32))
	m.access(m.load, result, m.s.IntN(m.stores+1))
	m.offer(vector, result)
}

// storeWord writes the next of the lane's words, so as not to hide an earlier store.
func (m *laneMemory) storeWord(value prog.Operand) {
	m.access(m.store, value, m.stores)
	m.stores++
}

func (m *laneMemory) access(op *isa.Opcode, data prog.Operand, word int) {
	var operands [maxOperands]prog.Operand
	for i, slot := range op.Slots {
		switch slot.Role {
		case isa.Dst, isa.Data0:
			operands[i] = data
		case isa.VAddr:
			operands[i] = m.vaddr
		case isa.SAddr, isa.Resource:
			operands[i] = m.base
		case isa.Offset:
			// A flat offset is missing before gfx9, and does not work on gfx1010.
			if op.Memory.Space != isa.Flat || m.Target.Is(isa.GFX9|isa.GFX1030|isa.GFX11Up) {
				operands[i] = prog.Imm(int64(word % wordsPerLane * 4))
			}
		}
	}
	if in := m.Emit(op, operands[:len(op.Slots)]...); m.describes {
		in.MemRefs = memoryOperand(op, globalAddressSpace)
	}
}

// storeScalar writes a word beyond those of the lanes, if the target can.
func (m *laneMemory) storeScalar() {
	if m.Target.Is(opScalarStore.On) {
		beyond := laneMemory{builder: m.builder, base: m.scalarTuple(scalarOffset, baseHighWord)}
		beyond.access(opScalarStore, m.Define(isa.SGPR32, opCopy, m.fromPool(scalar)), 0)
	}
}
