package micro

import (
	"cmp"
	"slices"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// A slot is a stack object: either memory at an offset from FrameBase or, if
// only spill pseudos touch it, a hidden register, which is much faster.
type slot struct {
	offset    int
	addressed bool
	register  Place
}

func (l *lowerer) slot(index int64) *slot {
	l.layOutFrame()
	return &l.slots[index]
}

func (l *lowerer) layOutFrame() {
	if l.slots == nil {
		l.slots = make([]slot, len(l.f.Stack))
		end := 0
		for i, object := range l.f.Stack {
			if object.Fixed || object.Placed {
				l.slots[i].offset, end = object.Offset, max(end, object.Offset+object.Size)
			}
		}
		for i, object := range l.f.Stack {
			if align := max(object.Align, 1); !object.Fixed && !object.Placed {
				l.slots[i].offset = (end + align - 1) / align * align
				end = l.slots[i].offset + object.Size
			}
		}
		l.frameBytes = end
	}
}

func (l *lowerer) precedesFrameLayout() bool {
	return slices.ContainsFunc(l.Instrs[l.first:l.end], func(in *prog.Instr) bool {
		return in.Op.Kind == isa.CallFrame || slices.ContainsFunc(in.Ops, func(o prog.Operand) bool { return o.IsVirtual() || o.Kind == prog.StackSlot })
	})
}

func (l *lowerer) stackPointer() isa.Reg { return cmp.Or(l.f.ABI.StackPointer, isa.S(32, 1)) }

// reserveFrame moves the stack pointer past the frame, as the prologue will once
// there is one. Only callees and objects of variable size go beyond.
func (l *lowerer) reserveFrame() {
	const alignment = 64
	hasVariableSize := slices.ContainsFunc(l.f.Stack, func(o prog.StackObject) bool { return o.Size == 0 })
	if l.calls == nil && !hasVariableSize || !l.precedesFrameLayout() {
		return
	}
	shift := stackShift(l.f)
	if l.calls != nil {
		shift = l.calls.stackShift
	}
	l.begin(l.first)
	l.layOutFrame()
	end := l.compute(Scalar, fnAdd[1], l.frameBase, l.constant(Scalar, 1, uint64(l.frameBytes+alignment-1)&^(alignment-1)))
	l.apply(Scalar, fnShl, ScalarZero, end, l.constant(Scalar, 1, uint64(shift))).Dst = l.physical(l.stackPointer()).Reg
}

// Objects are the first function's stack objects, each with its offset from FrameBase.
func (p *Program) Objects() []prog.StackObject {
	l := lowerer{f: p.Function}
	l.layOutFrame()
	objects := slices.Clone(p.Function.Stack)
	for i := range objects {
		objects[i].Offset = l.slots[i].offset
	}
	return objects
}

func (l *lowerer) slotAddress(index int64) Reg {
	s := l.slot(index)
	s.addressed = true
	l.checkSlot(s)
	return l.compute(Scalar, fnAdd[1], l.frameBase, l.constant(Scalar, 1, uint64(s.offset)))
}

func (l *lowerer) checkSlot(s *slot) {
	if s.addressed && s.register.Words > 0 {
		l.unsupported("a stack slot that is both spilled to and addressed")
	}
}

// maxTupleWords is the size of the largest register.
const maxTupleWords = 32

func (l *lowerer) spill() {
	frame, data := l.in.Arg(isa.Frame), &l.in.Ops[0]
	if frame.Kind != prog.StackSlot {
		l.unsupported("%s to something that is no stack slot", l.in.Op.Name)
		return
	}
	register, s := Place{File: Vector, Words: 1}, l.slot(frame.Imm)
	if !l.isHalf(data) {
		register = l.place(data)
	}
	if s.register.Words == 0 {
		words := (l.f.Stack[frame.Imm].Size + 3) / 4
		s.register = l.allocate(register.File, min(max(words, int(register.Words)), maxTupleWords))
	}
	l.checkSlot(s)
	offset := l.in.Field(isa.Offset)
	if s.register.File != register.File || offset < 0 || offset%4 != 0 || offset/4+int64(register.Words) > int64(s.register.Words) {
		l.unsupported("%s that does not fit its stack slot", l.in.Op.Name)
		return
	}
	stored := Place{register.File, register.Words, s.register.Reg + Reg(offset/4)}
	switch {
	case l.in.Op.Kind == isa.SpillRestore:
		l.write(data, stored)
	case l.isHalf(data):
		l.move(stored, Place{Vector, 1, l.read(Vector, data, 1)})
	default:
		l.copyOperand(stored, data)
	}
}
