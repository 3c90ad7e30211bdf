package prove

import (
	"slices"

	"github.com/gcnsim/gcnsim/equiv"
	"github.com/gcnsim/gcnsim/equiv/input"
	"github.com/gcnsim/gcnsim/equiv/prove/term"
	"github.com/gcnsim/gcnsim/exec"
	"github.com/gcnsim/gcnsim/exec/micro"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/lane"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// The variables are numbered: the stack's three, one bit for each lane of EXEC,
// and then the live-in registers in order, with one for each lane of a vector.
const (
	frameBaseVariable = iota
	stackPointerVariable
	framePointerVariable
	firstExecVariable
)

// inputs translates between an input.Input and the variables of a proof.
type inputs struct {
	template *input.Input // names the live-ins
	target   isa.Target
}

// withPreloads copies an input, and adds the registers that its launch would
// define although they are not listed as live.
func withPreloads(given *input.Input, abi *prog.ABI) *input.Input {
	in := given.Clone()
	if in.Launch == nil {
		return in
	}
	tuples := []isa.Reg{abi.PreloadedArguments, isa.TTMP}
	for _, p := range abi.Preloads {
		tuples = append(tuples, p.Reg)
	}
	for _, tuple := range tuples {
		for i := range int(tuple.Words) {
			r := input.Register{Reg: tuple.Slice(i, 1)}
			if tuple.File != isa.SGPR {
				r.Lanes = new(exec.Vec)
			}
			if !slices.ContainsFunc(in.Registers, func(live input.Register) bool { return live.Reg == r.Reg }) {
				in.Registers = append(in.Registers, r)
			}
		}
	}
	return in
}

// values are those of the variables, by number.
func (v inputs) values(in *input.Input) []uint64 {
	values := make([]uint64, firstExecVariable)
	for n := range v.target.Lanes {
		values = append(values, in.Exec>>n&1)
	}
	for _, r := range in.Registers {
		if r.Lanes == nil {
			values = append(values, uint64(r.Scalar))
			continue
		}
		for _, x := range r.Lanes[:v.target.Lanes] {
			values = append(values, uint64(x))
		}
	}
	return values
}

// input is the inverse of values.
func (v inputs) input(values []uint64) *input.Input {
	in, next := v.template.Clone(), func() (x uint64) {
		x, values = values[0], values[1:]
		return x
	}
	in.Exec, values = 0, values[firstExecVariable:]
	for n := range v.target.Lanes {
		in.Exec |= next() << n
	}
	for i, r := range in.Registers {
		if r.Lanes == nil {
			in.Registers[i].Scalar = uint32(next())
			continue
		}
		for n := range v.target.Lanes {
			r.Lanes[n] = uint32(next())
		}
	}
	return in
}

// exec is the EXEC that both sides start with.
func (v inputs) exec(b *term.Builder) term.Term {
	var bits [isa.MaxLanes]term.Term
	for n := range v.target.Lanes {
		bits[n] = b.Var(1, firstExecVariable+n)
	}
	return b.Gather(bits[:])
}

// legalExec says that some lane is on and, in a kernel, that the first ones are.
func (v inputs) legalExec(b *term.Builder, f *prog.Function) []term.Term {
	mask := v.exec(b)
	legal := []term.Term{b.NonZero(mask)}
	if f.ABI.Convention == prog.Kernel {
		legal = append(legal, b.Not(b.NonZero(b.And(mask, b.Binary(lane.Add, mask, b.Const(64, 1))))))
	}
	return legal
}

// start puts the variables in m's registers, where the checker puts an input.
func (v inputs) start(m *machine) {
	number := firstExecVariable + m.lanes
	for _, r := range v.template.Registers {
		words := make([]word, 1)
		if r.Lanes != nil {
			words = make([]word, m.lanes)
		}
		for n := range words {
			if r.Reg == isa.SCC {
				words[n] = m.choose(m.Var(1, number), m.constant(1), m.constant(0))
			} else {
				words[n] = m.defined(m.Var(32, number))
			}
			number++
		}
		switch place, ok := m.program.Locate(prog.Use(r.Reg)); {
		case ok && r.Lanes != nil:
			m.vectors[place.Reg] = words
		case ok:
			m.scalars[place.Reg] = words[0]
		}
	}
	m.setScalar(micro.Exec, m.defined(v.exec(m.Builder)))
	m.scalars[micro.FrameBase] = m.defined(m.Var(32, frameBaseVariable))
	for _, r := range equiv.StackRegisters(m.program) {
		if m.scalars[r.Index] = m.defined(m.Var(32, stackPointerVariable)); r == isa.FPReg {
			m.scalars[r.Index].val = m.Var(32, framePointerVariable)
		}
	}
}
