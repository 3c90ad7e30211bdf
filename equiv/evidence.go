package equiv

import (
	"github.com/gcnsim/gcnsim/equiv/change"
	"github.com/gcnsim/gcnsim/equiv/input"
	"github.com/gcnsim/gcnsim/exec"
	"github.com/gcnsim/gcnsim/exec/micro"
)

// maxPartialProbes bounds the search for evidence under a partial EXEC once
// there is some under a full one.
const maxPartialProbes = 4

// credit takes an input on which both sides agreed, and asks whether that says
// anything about the change.
func (c *Checker) credit(p *pair, in *input.Input, agreed tally) {
	c.comparedAny = c.comparedAny || agreed.compared > 0
	isPartial := in.Exec != c.before.Target.AllLanes()
	if agreed.compared == 0 || c.UnderPartialExec || c.exercised && (!isPartial || c.probes >= maxPartialProbes) {
		return
	}
	if c.exercised {
		c.probes++
	}
	if c.reaches(p, p.after, &c.change.After, in, agreed) || c.reaches(p, p.before, &c.change.Before, in, agreed) {
		c.exercised, c.UnderPartialExec = true, isPartial
	}
}

// reaches runs one side again with the results of its changed instructions
// made undefined. They reach a compared value if one is lost by that.
func (c *Checker) reaches(p *pair, m *machine, side *change.Side, in *input.Input, agreed tally) bool {
	if side.Count == 0 {
		// Only blocks or MODE changed, which concerns every instruction.
		return c.change.Before.Count+c.change.After.Count == 0
	}
	// What a pass only deleted should reach nothing. Having run is all that it can show.
	onlyDeleted := c.change.After.Count == 0
	limit, evident := m.wave.Retired(), false
	cause := m.watch(in, chance{}, limit, func(op *micro.Op) bool {
		if op.Instr >= 0 && side.Touched[op.Instr] {
			evident = actsDirectly(m.wave, op) || onlyDeleted && runsInLanes(m.wave, op)
			m.wave.Spoil(op)
		}
		return !evident
	})
	if evident || cause != exec.Exited || p.compare(c.backend).compared < agreed.compared {
		return true
	}
	m.run(in, chance{}, limit) // the other side's probe compares with this one
	return false
}

func runsInLanes(w *exec.Wave, op *micro.Op) bool {
	dst, _ := op.Result()
	return dst.File == micro.Scalar || w.Mask(op.Lanes).Val != 0
}

// actsDirectly reports whether op, which has just run, has an effect that goes
// through no register: it steers control, or stores something defined.
func actsDirectly(w *exec.Wave, op *micro.Op) bool {
	switch op.Kind {
	case micro.Jump, micro.JumpIfZero, micro.JumpIfNotZero:
		return true
	case micro.Store, micro.Atomic:
		if op.Access.Scalar {
			return w.Scalar(op.Src[2], 1).Undef == 0
		}
		_, undef := w.Vector(op.Src[2])
		return w.Mask(op.Lanes).Val&^undef != 0
	}
	return false
}
