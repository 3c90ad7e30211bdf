package prog

import "github.com/gcnsim/gcnsim/isa"

// Unpair gives the two instructions that a Paired one runs at once.
func (in *Instr) Unpair(t isa.Target) (first, second Instr) {
	part := func(name string, roleInPair func(isa.Role) isa.Role) Instr {
		op := isa.Op(name)
		operands := make([]Operand, len(op.Slots))
		for i, slot := range op.Slots {
			operands[i] = *in.Arg(roleInPair(slot.Role))
			operands[i].TiedDef = 0
		}
		one := NewInstr(t, op, operands...)
		one.Flags, one.Pos = in.Flags, in.Pos
		return one
	}
	return part(in.Op.Pair[0], func(r isa.Role) isa.Role { return r }), part(in.Op.Pair[1], isa.Role.Second)
}
