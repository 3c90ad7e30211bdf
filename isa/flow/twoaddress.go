package flow

import (
	"slices"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

var opCopy = isa.Op("COPY")

// AppendTwoAddress appends in to code, in a form that can be given physical
// registers: a tied source becomes a copy into the destination, and the
// pseudos that build and split tuples become copies of their parts. The copies
// obey EXEC. It may change the operands of in, and add registers to b.
func AppendTwoAddress(code []prog.Instr, b *prog.Builder, in prog.Instr) []prog.Instr {
	if in.Op.Kind == isa.ExtractSubreg {
		return append(code, b.Instr(opCopy, in.Ops[0], in.Ops[1].Part(in.Ops[2].Sub)))
	}
	tied := TiedSource(&in)
	if in.Op.Kind != isa.RegSequence && tied < 0 {
		return append(code, in)
	}
	dst := in.Ops[0].Without(prog.Dead)
	if tied >= 0 && dst.SameReg(in.Ops[tied]) && in.Op.Kind != isa.InsertSubreg {
		return append(code, in)
	}
	if slices.ContainsFunc(in.Ops, func(o prog.Operand) bool { return o.IsUse() && o.Overlaps(dst) }) {
		// The first copy would overwrite a source.
		staged := prog.Use(b.NewVReg(b.Target.ClassFor(b.File(dst.Reg), b.Words(dst))))
		in.Ops[0] = staged.With(prog.Def)
		return append(AppendTwoAddress(code, b, in), b.Instr(opCopy, dst, staged))
	}
	if in.Op.Kind == isa.RegSequence {
		return appendParts(code, b, dst, in.Explicit()[1:])
	}
	code = append(code, b.Instr(opCopy, dst, asPlainUse(in.Ops[tied])))
	dst.Flags = 0
	if in.Op.Kind == isa.InsertSubreg {
		return append(code, b.Instr(opCopy, dst.Part(in.Ops[3].Sub), in.Ops[2]))
	}
	source := &in.Ops[tied]
	source.Reg, source.Sub, source.Flags = dst.Reg, dst.Sub, source.Flags&prog.Implicit
	in.Ops[0].Flags &^= prog.Undef
	return append(code, in)
}

// TiedSource is the index of the operand that must share the register of in's
// result, or -1.
func TiedSource(in *prog.Instr) int {
	for i := range in.Ops {
		if o := &in.Ops[i]; o.IsUse() && (o.TiedDef == 1 || i < len(in.Op.Slots) && in.Op.Slots[i].Tied) {
			return i
		}
	}
	return -1
}

func appendParts(code []prog.Instr, b *prog.Builder, dst prog.Operand, parts []prog.Operand) []prog.Instr {
	for i := 0; i+1 < len(parts); i += 2 {
		part := dst.Part(parts[i+1].Sub)
		if i == 0 && dst.IsVirtual() {
			part.Flags |= prog.Undef
		}
		code = append(code, b.Instr(opCopy, part, asPlainUse(parts[i])))
	}
	return code
}

func asPlainUse(o prog.Operand) prog.Operand {
	o.Flags, o.TiedDef = o.Flags&prog.Undef, 0
	return o
}
