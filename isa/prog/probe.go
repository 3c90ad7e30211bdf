package prog

import "github.com/gcnsim/gcnsim/isa"

// A probe is an S_NOP through which a function talks to the checker. It shows
// the active lanes and the registers that it uses, and gives the registers that
// it defines arbitrary values. To a compiler it is an opaque instruction that
// stays where it is, so it can stand in code of any stage and needs no register
// of its own.
//
// Its immediate is far above any that the hardware reads, and carries its
// number. Its operands end at its use of EXEC, since compilers append their own.
const (
	FirstProbe = 0x4000
	MaxProbes  = 0x4000
)

var opNop = isa.Op("S_NOP")

// NewProbe builds the probe with that number, which is below MaxProbes.
func NewProbe(number int, registers ...Operand) Instr {
	ops := append(make([]Operand, 0, len(registers)+2), Imm(int64(FirstProbe+number)))
	for _, o := range registers {
		ops = append(ops, o.With(Implicit))
	}
	return Instr{Op: opNop, Ops: append(ops, Use(isa.Exec).With(Implicit))}
}

// Probe gives the number and the registers of a probe.
func (in *Instr) Probe() (number int, registers []Operand, ok bool) {
	if in.Op != opNop || in.Ops[0].Imm < FirstProbe || in.Ops[0].Imm >= FirstProbe+MaxProbes {
		return 0, nil, false
	}
	for i, o := range in.Ops {
		if o.Reg == isa.Exec {
			return int(in.Ops[0].Imm - FirstProbe), in.Ops[1:i], true
		}
	}
	return 0, nil, false
}

// IsProbe reports whether in is a probe.
func (in *Instr) IsProbe() bool {
	_, _, ok := in.Probe()
	return ok
}
