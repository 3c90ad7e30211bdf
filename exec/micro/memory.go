package micro

import (
	"math/bits"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// memory lowers a load, store or atomic of any family.
func (l *lowerer) memory() {
	row := l.in.Op.Memory
	if l.in.Field(isa.GDS) != 0 || l.in.Field(isa.Swizzled) != 0 {
		l.unsupported("%s with gds or swz", l.in.Op.Name)
	}
	l.TouchesMemory = true
	access := &Access{Space: row.Space, Bytes: row.Bytes, Signed: row.Signed, Scalar: l.in.Op.Family == isa.SMEM, Base: ScalarZero}
	op := Op{Access: access, Imm: l.in.Field(isa.Offset), Lanes: l.lanes, Src: [3]Reg{VectorZero, VectorZero, VectorZero}}
	switch {
	case row.Space == isa.Buffer:
		l.bufferAddress(&op)
	case access.Scalar && l.target.Is(isa.GFX6To7):
		op.Imm *= 4 // these count dwords
		fallthrough
	default:
		l.plainAddress(&op)
	}

	file, words := Vector, row.Type().Words(l.target)
	if access.Scalar {
		file = Scalar
	}
	if l.in.Op.Kind == isa.Store {
		op.Kind, op.Src[2] = Store, l.readTuple(file, l.in.Arg(isa.Data0), words)
		l.emit(op)
		return
	}
	dst := l.sized(l.place(l.in.Arg(isa.Dst)), words)
	if dst.File != file {
		l.unsupported("%s into the wrong kind of register", l.in.Op.Name)
	}
	op.Kind, op.Dst = Load, dst.Reg
	l.emit(op)
	l.guardExec(dst)
	if op.Lanes != l.lanes {
		l.lanes = l.compute(Scalar, l.masks.andNot, l.lanes, op.Lanes)
		for i := range Reg(words) {
			l.moveWords(Place{file, 1, dst.Reg + i}, Place{file, 1, zero(file)}) // lanes out of range read zero
		}
	}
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

// plainAddress sums whichever of saddr, vaddr and the offset there are.
func (l *lowerer) plainAddress(op *Op) {
	if i := l.in.Op.Index(isa.SAddr); i >= 0 {
		op.Access.Base = l.read(Scalar, &l.in.Ops[i], 2)
	}
	if i := l.in.Op.Index(isa.VAddr); i >= 0 {
		l.vectorAddress(op, l.in.Op.Slots[i].Type.Words(l.target))
	}
}

func (l *lowerer) vectorAddress(op *Op, words int) {
	op.Src[0] = l.read(Vector, l.in.Arg(isa.VAddr), words)
	if words == 2 {
		op.Src[1] = op.Src[0] + 1
	}
}

// fnInRange tests whether the offset A, plus B, is below the size C.
var fnInRange = flagFunc(a32.Add(b32).LtU(c32))

// bufferAddress reads a resource descriptor. Only the stack's is swizzled.
func (l *lowerer) bufferAddress(op *Op) {
	addressing, resource := l.in.Op.Memory.Addressing, l.in.Arg(isa.Resource)
	switch addressing {
	case isa.BufferOffen:
		l.vectorAddress(op, 1)
	case isa.BufferAddr64:
		l.vectorAddress(op, 2)
	case isa.BufferIdxen, isa.BufferBothen:
		l.unsupported("%s", l.in.Op.Name)
	}
	soffset := l.read(Scalar, l.in.Arg(isa.SOffset), 1)
	if resource.Reg == isa.PrivateRsrcReg || resource.Reg == l.f.ABI.ScratchRsrc {
		// soffset counts the bytes of a whole wave.
		perLane := l.compute(Scalar, fnShr, soffset, l.constant(Scalar, 1, uint64(bits.TrailingZeros(uint(l.target.Lanes)))))
		op.Access.Space, op.Access.Base = isa.Private, l.compute(Scalar, fnWiden, perLane)
		return
	}
	const baseAddressBits = 1<<48 - 1
	descriptor := l.readTuple(Scalar, resource, 4)
	base := l.compute(Scalar, fnAnd[2], descriptor, l.constant(Scalar, 2, baseAddressBits))
	op.Access.Space, op.Access.Base = isa.Global, l.compute(Scalar, fnAdd[2], base, l.compute(Scalar, fnWiden, soffset))
	if addressing != isa.BufferAddr64 {
		size := l.convert(Vector, Place{Scalar, 1, descriptor + 2})
		op.Lanes = l.test(Vector, fnInRange, op.Src[0], l.constant(Vector, 1, uint64(op.Imm)), size)
		l.emit(Op{Kind: Require, Cond: op.Lanes})
	}
}
