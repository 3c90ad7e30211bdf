package micro

import (
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/lane"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// An address is where the lanes of one access go: see Access.
type address struct {
	space        isa.Space
	base, lo, hi Reg
	offset       int64
	lanes        Reg
}

// A transfer is the registers of a memory instruction, which may take several
// accesses. Its result is a temporary, since the destination may hold the address.
type transfer struct {
	data, extra Reg
	result      Place
	firstAccess int // in Ops; -1 until there is one
}

// memory lowers a load, store or atomic of any family.
func (l *lowerer) memory() {
	t := l.prepareTransfer()
	if l.accessAll(&t); l.in.Op.Takes(isa.Dst) {
		l.deliverLoaded(&t)
	}
}

// accessAll makes the accesses of the current instruction.
func (l *lowerer) accessAll(t *transfer) {
	op := l.in.Op
	if l.in.Field(isa.GDS) != 0 {
		l.unsupported("%s with gds", op.Name)
	}
	l.TouchesMemory = true
	switch row := op.Memory; {
	case op.Family == isa.SMEM:
		l.scalarMemory(t)
	case row.Space == isa.Buffer:
		l.bufferMemory(t)
	case row.PairStride != 0:
		l.accessPair(t)
	case row.ByLane:
		l.access(l.addressByLane(), t, 0, row.Bytes)
	case row.CountsLanes:
		l.countLanes(t)
	default:
		l.access(l.plainAddress(), t, 0, row.Bytes)
	}
}

// accessPair moves two elements of LDS. With equal offsets, only the first is written.
func (l *lowerer) accessPair(t *transfer) {
	op, at := l.in.Op, l.plainAddress()
	row, isOne := op.Memory, l.in.Field(isa.Offset) == l.in.Field(isa.Offset1)
	if isOne && op.Kind == isa.Atomic {
		l.unsupported("%s with equal offsets", op.Name)
	}
	at.offset *= int64(row.PairStride)
	if l.access(at, t, 0, row.Bytes); isOne && op.Kind == isa.Store {
		return
	}
	second := *t
	at.offset, second.data, second.result.Reg = l.in.Field(isa.Offset1)*int64(row.PairStride), t.extra, t.result.Reg+Reg(row.Bytes/4)
	l.access(at, &second, 0, row.Bytes)
}

func (l *lowerer) slotWords(role isa.Role) int {
	return l.in.Op.Slots[l.in.Op.Index(role)].Type.Words(l.target)
}

func (l *lowerer) prepareTransfer() transfer {
	op, file := l.in.Op, Vector
	if op.Family == isa.SMEM {
		file = Scalar
	}
	t, words := transfer{data: VectorZero, extra: VectorZero, firstAccess: -1}, op.Memory.Type().Words(l.target)
	if op.Takes(isa.Data0) {
		t.data = l.readTuple(file, l.in.Arg(isa.Data0), l.slotWords(isa.Data0))
		switch {
		case op.Takes(isa.Data1):
			t.extra = l.readTuple(file, l.in.Arg(isa.Data1), words)
		case l.slotWords(isa.Data0) > words:
			t.extra = t.data + Reg(words)
		case op.Memory.Part == isa.Hi16:
			t.data = l.compute(file, fnHighHalf, t.data)
		}
	}
	if op.Takes(isa.Dst) {
		words = l.slotWords(isa.Dst)
	}
	if t.result.File = file; op.Kind != isa.Store {
		t.result = Place{file, uint8(words), l.temp(file, words)}
	}
	return t
}

// readTuple is read for an operand of any size.
func (l *lowerer) readTuple(file File, o *prog.Operand, words int) Reg {
	if !o.Has(prog.Undef) {
		return l.read(file, o, words)
	}
	tuple := Place{file, uint8(words), l.temp(file, words)}
	l.undefine(tuple)
	return tuple.Reg
}

// access moves some bytes of a transfer, from one of its words on.
func (l *lowerer) access(at address, t *transfer, word Reg, bytes int) {
	row := l.in.Op
	op := Op{
		Kind: Load, Dst: t.result.Reg + word, Src: [3]Reg{at.lo, at.hi, VectorZero}, Imm: at.offset, Lanes: at.lanes,
		Access: &Access{Space: at.space, Bytes: bytes, Signed: row.Memory.Signed, Scalar: t.result.File == Scalar, Base: at.base, Extra: t.extra},
	}
	switch row.Kind {
	case isa.Store:
		op.Kind, op.Src[2] = Store, t.data+word
	case isa.Atomic:
		op.Kind, op.Src[2], op.Fn = Atomic, t.data, l.atomicFunc().Code()
	}
	if t.firstAccess < 0 {
		t.firstAccess = len(l.Ops)
	}
	l.emit(op)
}

func (l *lowerer) atomicFunc() *lane.Func {
	row := l.in.Op.Memory
	if row.Flushing == nil {
		return l.in.Op.Func(false)
	}
	flushes := !l.target.Is(isa.GFX12)
	if row.Space == isa.Local {
		l.requireMode(isa.ModeF32DenormalsIn | isa.ModeF32DenormalsOut | singleRounding)
		flushes = !l.f.Mode.KeepsDenormals(lane.Single)
	}
	if flushes {
		return row.Flushing
	}
	return l.in.Op.Func(false)
}

func (l *lowerer) deliverLoaded(t *transfer) {
	op, dst, result := l.in.Op, l.in.Arg(isa.Dst), t.result
	switch only := &l.Ops[t.firstAccess]; {
	case op.Memory.Part == isa.Lo16:
		result.Reg = l.compute(Vector, fnSetLowHalf, result.Reg, l.previousWord())
	case op.Memory.Part == isa.Hi16:
		result.Reg = l.compute(Vector, fnJoinHalves, l.previousWord(), result.Reg)
	case l.isHalf(dst):
		result.Reg = l.compute(Vector, fnLowHalf, result.Reg)
	case op.Kind == isa.Atomic && op.Family == isa.MUBUF && int(result.Words) > op.Memory.Bytes/4:
		half := result.Words / 2 // the value to compare with stays
		l.move(Place{Vector, half, result.Reg + Reg(half)}, Place{Vector, half, t.extra})
	case t.firstAccess < len(l.Ops)-1 || only.Kind != Load || only.Access.Scalar && only.Lanes != AllLanes:
		l.move(l.sized(l.place(dst), int(result.Words)), result)
		return
	}
	l.write(dst, result)
}

func (l *lowerer) previousWord() Reg { return l.read(Vector, l.in.Arg(isa.Old), 1) }

// clearResult makes zero what the accesses that follow leave out.
func (l *lowerer) clearResult(t *transfer) {
	for done := uint8(0); done < t.result.Words; done += 2 {
		n := min(t.result.Words-done, 2)
		l.moveWords(Place{t.result.File, n, t.result.Reg + Reg(done)}, Place{t.result.File, n, zero(t.result.File)})
	}
}

// plainAddress sums whichever of saddr, vaddr and the offset there are.
func (l *lowerer) plainAddress() address {
	op := l.in.Op
	offset := int64(int32(l.in.Field(isa.Offset))) // LLVM may write a negative one as an unsigned word
	at := address{space: op.Memory.Space, base: ScalarZero, lo: VectorZero, hi: VectorZero, offset: offset, lanes: l.lanes}
	if op.Family == isa.DS {
		at.offset = int64(uint16(at.offset)) // as it is encoded
	}
	if op.Takes(isa.SAddr) {
		words := l.slotWords(isa.SAddr)
		if at.base = l.read(Scalar, l.in.Arg(isa.SAddr), words); words == 1 {
			at.base = l.compute(Scalar, fnWiden, at.base)
		}
	}
	if op.Takes(isa.VAddr) {
		words := l.slotWords(isa.VAddr)
		if at.lo = l.read(Vector, l.in.Arg(isa.VAddr), words); words == 2 {
			at.hi = at.lo + 1
		}
	}
	return at
}

func (l *lowerer) scalarMemory(t *transfer) {
	op, at := l.in.Op, l.plainAddress()
	if at.lanes = AllLanes; l.target.Is(isa.GFX6To7) {
		at.offset *= 4 // these count dwords
	}
	soffset := ScalarZero
	if op.Takes(isa.SOffset) {
		soffset = l.read(Scalar, l.in.Arg(isa.SOffset), 1)
	}
	switch {
	case op.Memory.Space == isa.Buffer:
		if soffset != ScalarZero && at.offset > 0 {
			fits := l.test(Scalar, fnIsBelow, soffset, l.constant(Scalar, 2, 1<<32), l.constant(Scalar, 1, uint64(at.offset)))
			l.refuseIf(l.choose(Scalar, 2, fits, ScalarZero, AllLanes), "a buffer offset of more than 32 bits")
		}
		at = l.scalarBufferAddress(l.compute(Scalar, fnAdd[1], soffset, l.constant(Scalar, 1, uint64(at.offset))))
		l.clearResult(t)
	case soffset != ScalarZero:
		at.base = l.compute(Scalar, fnAddWord, at.base, soffset)
	case op.Kind == isa.Load && op.Memory.Bytes == 8 && at.offset == 0 && l.namesGOT:
		at.lanes = l.answerFromGOT(at.base, t.result)
	}
	l.access(at, t, 0, op.Memory.Bytes)
}

// fnAddWord adds the unsigned word B to the 64-bit A.
var fnAddWord = valueFunc(a64.Add(b32.ZExt(64)))
