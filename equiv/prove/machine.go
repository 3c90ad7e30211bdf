package prove

import (
	"fmt"
	"slices"

	"github.com/gcnsim/gcnsim/equiv/prove/term"
	"github.com/gcnsim/gcnsim/exec/micro"
	"github.com/gcnsim/gcnsim/isa/lane"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// A machine runs a program on terms. It takes every path at once: each op runs
// once, and writes only under the condition that control reaches it. So when all
// have run, the registers are those of whichever exit an input leads to.
type machine struct {
	*algebra
	program *micro.Program
	lanes   int
	scalars []word
	vectors [][]word // nil while undefined in every lane
	path    term.Term
	// onProduct, if set, sees what is about to be written to a register of the
	// function, and may put other words in its place.
	onProduct func(product)

	exits   []exit
	stuck   []term.Term // where it depends on an undefined branch, mask or address
	refused []refusal
	memory  memory
}

// A product is what an op makes for one register: a word for each lane, or one
// scalar. Each counts only where its guard is set.
type product struct {
	guards []term.Term
	words  []word
}

type exit struct {
	path  term.Term
	instr *prog.Instr // nil where control runs off the end
}

// A refusal is something that is not modelled, and where it is met.
type refusal struct {
	where term.Term
	what  string
}

func newMachine(a *algebra, p *micro.Program) *machine {
	m := &machine{algebra: a, program: p, lanes: p.Function.Target.Lanes, path: term.True}
	m.scalars, m.vectors = slices.Repeat([]word{a.undefined()}, p.NumScalars+1), make([][]word, p.NumVectors)
	for _, c := range p.ScalarConstants {
		m.scalars[c.Reg] = m.constant(uint64(c.Value))
	}
	for _, c := range append([]micro.Constant{{Reg: micro.VectorZero}, {Reg: micro.VectorZero + 1}}, p.VectorConstants...) {
		m.vectors[c.Reg] = slices.Repeat([]word{m.constant(uint64(c.Value))}, m.lanes)
	}
	for n := range m.lanes {
		m.vectors[micro.VectorLaneID] = append(m.vectors[micro.VectorLaneID], m.constant(uint64(n)))
	}
	return m
}

func (m *machine) constant(value uint64) word { return m.defined(m.Const(32, value)) }

func (m *machine) run() error {
	ops := m.program.Ops
	order, err := schedule(ops)
	if err != nil {
		return err
	}
	paths := make([]term.Term, len(ops))
	paths[0] = term.True
	for _, i := range order {
		if m.path = paths[i]; m.path == term.False {
			continue
		}
		taken, err := m.step(&ops[i])
		if err != nil {
			return err
		}
		for _, next := range successors(ops, i) {
			paths[next], taken = m.Or(paths[next], m.And(m.path, taken)), m.Not(taken)
		}
	}
	m.path = term.True
	return nil
}

// step runs an op, and gives the condition for going on to its first successor.
func (m *machine) step(op *micro.Op) (taken term.Term, err error) {
	if err := m.checkPrims(op); err != nil {
		return term.False, err
	}
	switch op.Kind {
	case micro.ScalarALU:
		m.scalarALU(op)
	case micro.VectorALU:
		m.vectorALU(op)
	case micro.Broadcast:
		m.setVector(op.Dst, m.guards(op.Lanes), slices.Repeat([]word{m.scalar(op.Src[0], 1)}, m.lanes))
	case micro.Shuffle:
		m.shuffle(op)
	case micro.ReadLane:
		m.readLane(op)
	case micro.Gather:
		m.gather(op)
	case micro.Load:
		m.load(op)
	case micro.Store:
		m.store(op)
	case micro.Barrier:
		m.barrier()
	case micro.Require:
		mask := m.mask(op.Cond)
		m.stickIf(m.path, m.NonZero(mask.undef))
		m.setScalar(op.Cond, m.defined(mask.val))
	case micro.Refuse:
		m.refused = append(m.refused, refusal{m.And(m.path, m.NonZero(m.highest(m.mask(op.Cond)))), m.program.Refusals[op.Imm]})
	case micro.Jump:
	case micro.JumpIfZero:
		return m.Not(m.tested(op)), nil
	case micro.JumpIfNotZero:
		return m.tested(op), nil
	case micro.Exit:
		m.exits = append(m.exits, exit{m.path, m.program.Exits[op.Imm].Instr})
	default:
		return term.False, m.notEncoded(op)
	}
	return term.True, nil
}

func (m *machine) notEncoded(op *micro.Op) error {
	return fmt.Errorf("%s is not encoded", m.program.Instrs[op.Instr].Op.Name)
}

func (m *machine) checkPrims(op *micro.Op) error {
	for i := 0; op.Fn != nil && i < len(op.Fn.Steps); i++ {
		if p := op.Fn.Steps[i].Prim; p != nil && !term.Encodes(p) {
			return m.notEncoded(op)
		}
	}
	return nil
}

func (m *machine) stickIf(guard, condition term.Term) {
	if where := m.And(guard, condition); where != term.False {
		m.stuck = append(m.stuck, where)
	}
}

// tested is set if the operand of a conditional jump is not zero.
func (m *machine) tested(op *micro.Op) term.Term {
	x := m.scalar(op.Cond, int(op.Words))
	m.stickIf(m.path, m.AndNot(m.NonZero(x.undef), m.NonZero(m.lowest(x))))
	if !m.IsMask(m.part(x, 0).val) {
		return m.NonZero(x.val)
	}
	// Bit by bit, equal masks give one atom, however they were computed.
	return m.NonZero(m.Gather(m.bitsOf(x.val)))
}

func (m *machine) scalarALU(op *micro.Op) {
	var args [lane.NumParams]word
	for p, source := range op.Src {
		args[p] = m.scalar(source, int(op.Fn.Params[p]/32))
	}
	if op.Fn.Params[lane.M] != 0 {
		args[lane.M] = m.bit(m.scalar(op.Cond, 1), 0)
	}
	value, flag := m.eval(op.Fn, &args)
	if op.Fn.Value != lane.Absent {
		m.setScalar(op.Dst, value)
	}
	if op.Fn.Flag != lane.Absent {
		m.setScalar(op.Flag, m.apply(lane.ZExt, 32, [3]word{flag}))
	}
}

func (m *machine) vectorALU(op *micro.Op) {
	active, guards, condition := m.laneBits(op.Lanes), m.guards(op.Lanes), m.mask(op.Cond)
	values, flags := make([]word, m.lanes), make([]word, m.lanes)
	for n, guard := range guards {
		if guard == term.False {
			continue
		}
		var args [lane.NumParams]word
		for p, source := range op.Src {
			args[p] = m.lane(source, int(op.Fn.Params[p]/32), n, guard)
		}
		if op.Fn.Params[lane.M] != 0 {
			args[lane.M] = m.given(m.bit(condition, n), guard)
		}
		values[n], flags[n] = m.eval(op.Fn, &args)
		flags[n] = m.choose(active[n], flags[n], word{})
	}
	for i := range int(op.Fn.ValueWidth / 32) {
		parts := make([]word, m.lanes)
		for n, guard := range guards {
			if guard != term.False {
				parts[n] = m.part(values[n], i)
			}
		}
		m.setVector(op.Dst+micro.Reg(i), guards, parts)
	}
	if op.Fn.Flag != lane.Absent {
		m.setMask(op.Flag, flags)
	}
}
