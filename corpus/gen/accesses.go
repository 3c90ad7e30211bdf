package gen

import (
	"fmt"

	"github.com/gcnsim/gcnsim/corpus/draw"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// Memory is laid out in rows, each of which has some words for every lane. So
// an offset may be large, and still no access races.
const (
	rowBytes       = scalarOffset
	constantHigh   = 3 // the high word of the addresses that only scalar loads read
	fewestAccesses = 3
	mostAccesses   = 6
	allRecords     = -1
	rawDwords      = 0x31027000
	dwordBytes     = 4
	coherent       = 1 // the glc bit of cpol
)

// An accessFamily names the loads and stores that find their address in one way.
type accessFamily struct {
	load, store  string // with a verb for the size
	sizes        []string
	addressSpace int
}

var (
	dwordSizes  = []string{"DWORD", "DWORD", "DWORD", "DWORDX2", "DWORDX2", "DWORDX3"}
	scalarSizes = []string{"DWORD", "DWORD", "DWORDX2", "DWORDX4"}
	ldsSizes    = []string{"B32", "B32", "B64"}

	accessFamilies = []choice[accessFamily]{
		{22, accessFamily{"DS_READ_%s_gfx9", "DS_WRITE_%s_gfx9", ldsSizes, 3}},
		{22, accessFamily{"DS_READ_%s", "DS_WRITE_%s", ldsSizes, 3}},
		{30, accessFamily{"GLOBAL_LOAD_%s", "GLOBAL_STORE_%s", dwordSizes, 1}},
		{10, accessFamily{"GLOBAL_LOAD_%s_SADDR", "GLOBAL_STORE_%s_SADDR", dwordSizes, 1}},
		{12, accessFamily{"FLAT_LOAD_%s", "FLAT_STORE_%s", dwordSizes, 0}},
		{14, accessFamily{"BUFFER_LOAD_%s_OFFEN", "BUFFER_STORE_%s_OFFEN", dwordSizes, 1}},
		{6, accessFamily{"S_LOAD_%s_IMM", "", scalarSizes, 4}},
		{6, accessFamily{"S_BUFFER_LOAD_%s_IMM", "", scalarSizes, 4}},
	}
)

// An accessRun is loads and stores at offsets from one base.
type accessRun struct {
	*builder
	accessFamily
	vaddr, base prog.Operand
	carries     []prog.Operand
}

// neighbouringAccesses makes SSA code for si-load-store-opt.
func neighbouringAccesses(s draw.Source, t isa.Target) *prog.Function {
	const storesPercent, otherWayPercent, otherSizePercent, farPercent, jumpPercent = 40, 15, 20, 40, 25
	r := newAccessRun(newBuilder(s, t))
	stores, size, isFar := r.chance(storesPercent), draw.OneOf(s, r.sizes...), !r.base.IsReg() && r.chance(farPercent)
	row, word := 0, 0
	for range draw.Between(s, fewestAccesses, mostAccesses) {
		if r.chance(otherSizePercent) {
			size = draw.OneOf(s, r.sizes...)
		}
		name := r.load
		if r.store != "" && stores != r.chance(otherWayPercent) {
			name = r.store
		}
		op := isa.Op(fmt.Sprintf(name, size))
		words := op.Memory.Bytes / dwordBytes
		if r.chance(jumpPercent) || word+words > wordsPerLane {
			word = s.IntN(wordsPerLane - words + 1)
		}
		if op.Memory.Space == isa.Local {
			word -= word % words
		}
		if isFar {
			row = s.IntN(draw.OneOf(s, 3, 6, 32))
		}
		r.access(op, row*rowBytes, word*dwordBytes)
		word += words
		r.maybeStep()
	}
	r.finish()
	return r.withLiveIns()
}

func newAccessRun(b *builder) *accessRun {
	r := &accessRun{builder: b}
	var load *isa.Opcode
	for load == nil || !b.Target.Is(load.On) {
		r.accessFamily = weighted(b.s, accessFamilies)
		load = isa.Op(fmt.Sprintf(r.load, r.sizes[0]))
	}
	high := int64(baseHighWord)
	if load.Family == isa.SMEM {
		high = constantHigh
	} else {
		r.vaddr = b.laneOffset()
	}
	switch {
	case load.Takes(isa.Resource):
		r.base = b.scalarTuple(0, high, allRecords, rawDwords)
	case load.Takes(isa.SAddr):
		r.base = b.scalarTuple(0, high)
	case load.Memory.Space != isa.Local:
		// Some of the rows lie beyond a multiple of 4 GiB.
		start := b.Define(isa.VGPR32, opVXor, prog.Imm(int64(-rowBytes*b.s.IntN(mostAccesses))), r.vaddr)
		r.vaddr = b.join(vectorPair, start, b.vectorConstant(baseHighWord))
	case !b.Target.Is(isa.GFX9Up):
		b.Emit(opSMov, prog.Use(isa.M0), prog.Imm(-1))
	}
	return r
}

// offsetLimit is the first offset that op's field cannot hold on every LLVM.
func (r *accessRun) offsetLimit(op *isa.Opcode) int {
	switch {
	case op.Family == isa.DS || op.Family == isa.SMEM:
		return 1 << 16
	case op.Family == isa.MUBUF:
		return 1 << 12
	case op.Memory.Space == isa.Flat && !r.Target.Is(isa.GFX9|isa.GFX1030|isa.GFX11Up):
		return 0
	}
	return 1 << 11
}

func (r *accessRun) access(op *isa.Opcode, rowStart, within int) {
	const coherentPercent = 5
	vaddr, offset, limit := r.vaddr, rowStart+within, r.offsetLimit(op)
	switch {
	case op.Family == isa.SMEM && !r.Target.Is(isa.GFX8Up):
		offset = within / dwordBytes
	case op.Family == isa.FLAT && !op.Takes(isa.SAddr) && offset >= limit:
		kept := draw.OneOf(r.s, 0, 0, min(within, limit))
		vaddr, offset = r.plus(int64(offset-kept)), kept
	case offset >= limit:
		offset = within
	}
	operands := make([]prog.Operand, len(op.Slots))
	for i, slot := range op.Slots {
		switch slot.Role {
		case isa.Dst:
			operands[i] = r.newResult(r.resultClass(op))
		case isa.Data0:
			operands[i] = r.data(slot.Type.Words(r.Target))
		case isa.VAddr:
			operands[i] = vaddr
		case isa.SAddr, isa.Resource:
			operands[i] = r.base
		case isa.Offset:
			operands[i] = prog.Imm(int64(offset))
		case isa.CachePolicy:
			if r.chance(coherentPercent) {
				operands[i] = prog.Imm(coherent)
			}
		}
	}
	r.Emit(op, operands...).MemRefs = memoryOperand(op, r.addressSpace)
	if op.Kind == isa.Load {
		r.offerWords(operands[0])
	}
}

// memoryOperand says what op accesses. Without one, LLVM takes it for volatile.
func memoryOperand(op *isa.Opcode, addressSpace int) string {
	verb, alignment := "load", dwordBytes
	if op.Kind == isa.Store {
		verb = "store"
	}
	if op.Memory.Space == isa.Local {
		alignment = op.Memory.Bytes
	}
	return fmt.Sprintf("(%s (s%d), align %d, addrspace %d)", verb, 8*op.Memory.Bytes, alignment, addressSpace)
}

func (r *accessRun) resultClass(op *isa.Opcode) *isa.Class {
	switch words := op.Memory.Bytes / dwordBytes; {
	case op.Family != isa.SMEM:
		return r.Target.ClassFor(isa.VGPR, words)
	case words == 1:
		return isa.SReg32XM0XExec
	default:
		return r.Target.ClassFor(isa.SGPR, words)
	}
}

func (r *accessRun) offerWords(loaded prog.Operand) {
	k := kindOf(isa.I32, r.IsVector(loaded))
	if r.Words(loaded) == 1 {
		r.value(k, opCopy, loaded)
		return
	}
	for i := range r.Words(loaded) {
		r.value(k, opCopy, loaded.Part(isa.Sub(i, 1)))
	}
}

func (r *accessRun) data(words int) prog.Operand {
	if words == 1 {
		return r.pick(vector)
	}
	var parts []prog.Operand
	for i := range words {
		parts = append(parts, r.pick(vector), prog.SubIndex(isa.Sub(i, 1)))
	}
	return r.Define(r.Target.ClassFor(isa.VGPR, words), opRegSequence, parts...)
}

var (
	opAddLow  = isa.Op("V_ADD_CO_U32_e64")
	opAddHigh = isa.Op("V_ADDC_U32_e64")
)

// plus adds a constant to the address, a word at a time, or nearly does.
func (r *accessRun) plus(offset int64) prog.Operand {
	const nearlyPercent = 10
	carry := r.newResult(r.Target.MaskClass())
	r.carries = append(r.carries, carry)
	first, second := r.eitherOrder()
	low := r.computed(opAddLow, pin{first, r.vaddr.Part(lowHalf)}, pin{second, r.Define(isa.SReg32XM0, opSMov, prog.Imm(offset))}, pin{isa.MaskDst, carry})
	upper := prog.Imm(0)
	if r.chance(nearlyPercent) {
		carry = draw.OneOf(r.s, r.carries...)
	} else if r.chance(nearlyPercent) {
		upper = prog.Imm(draw.OneOf[int64](r.s, 1, -1))
	}
	high := r.computed(opAddHigh, pin{first, r.vaddr.Part(highHalf)}, pin{second, upper}, pin{isa.MaskSrc, carry},
		pin{isa.MaskDst, r.newResult(r.Target.MaskClass()).With(prog.Dead)})
	return r.join(vectorPair, low, high)
}
