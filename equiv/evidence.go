package equiv

import (
	"math"
	"math/bits"

	"github.com/gcnsim/gcnsim/equiv/change"
	"github.com/gcnsim/gcnsim/equiv/input"
	"github.com/gcnsim/gcnsim/exec"
	"github.com/gcnsim/gcnsim/exec/micro"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// A probe costs several runs. Beyond Options.Replays, a pair gets this many,
// which is one for each style of input.
const maxProbes = 8

// credit takes an input on which both sides agreed, and asks whether that says
// anything about the change.
func (c *Checker) credit(p *pair, in *input.Input, agreed tally) {
	c.comparedAny = c.comparedAny || agreed.compared > 0
	if c.options.KeepsInputs && agreed.compared > 0 {
		c.Useful = append(c.Useful, in.Clone())
	}
	isPartial := in.Exec != c.before.Target.AllLanes()
	if agreed.compared == 0 || c.UnderPartialExec || c.exercised && !isPartial || c.probes-maxProbes >= c.options.Replays {
		return
	}
	c.probes++
	agreed = p.count(c.backend)
	found := c.probe(p, p.after, &c.change.After, in, agreed)
	if found == reachesNothing {
		found = c.probe(p, p.before, &c.change.Before, in, agreed)
	}
	if found == reaches {
		c.exercised, c.UnderPartialExec = true, isPartial
	}
}

// A reach is what a probe finds out about the changed instructions of one side.
type reach uint8

const (
	reachesNothing reach = iota
	reaches
	// starved instructions have a source that is undefined throughout. The few
	// lanes that they define all the same, as bound_ctrl does, prove nothing.
	starved
)

// probe runs one side again with the results of its changed instructions made
// undefined. They reach a compared value if one is lost by that.
func (c *Checker) probe(p *pair, m *machine, side *change.Side, in *input.Input, agreed tally) (found reach) {
	switch {
	case c.change.Before.Count+c.change.After.Count == 0:
		return reaches // only blocks or MODE changed, which concerns every instruction
	case side.Count == 0:
		return reachesNothing
	}
	// What a pass only deleted should reach nothing. Having run is all that it can show.
	onlyDeleted := c.change.After.Count == 0
	onlyExits := side.Count == 1 && c.change.Before.Count == 1
	limit, current, isStarved := m.retired(), int32(-1), false
	m.watched = side.Touched
	cause := m.watch(in, chance{}, limit, func(op *micro.Op) bool {
		if !side.Touches(op.Instr) || side.Instrs[op.Instr].IsProbe() && micro.IsProbeUpkeep(op) {
			return true
		}
		if op.Instr != current {
			current, isStarved = op.Instr, m.isStarved(side.Instrs[op.Instr])
		}
		switch {
		case isStarved:
			found = starved
		case actsDirectly(m.wave, op) || onlyDeleted && runsInLanes(m.wave, op) || onlyExits && op.Kind == micro.Exit:
			found = reaches
		default:
			m.wave.Spoil(op)
		}
		return found != reaches
	})
	if m.watched = nil; found == reaches || cause != exec.Exited || p.count(c.backend).compared < agreed.compared {
		return reaches
	}
	m.run(in, chance{}, limit) // the other side's probe compares with this one
	return found
}

// isStarved reports whether an ALU instruction that is running has a vector
// source with no defined bit.
func (m *machine) isStarved(in *prog.Instr) bool {
	if in.Op.Kind != isa.ALU || !in.Op.Family.IsVALU() || in.Op.Cond == isa.CondMask {
		return false
	}
	active := m.wave.Mask(micro.Exec).Val
	for i := range in.Op.Sig.NumSources() {
		source := in.Arg(isa.Src(i))
		place, ok := m.program.Locate(*source)
		if !ok || place.File != micro.Vector {
			continue
		}
		_, undef := m.wave.Vector(place.Reg)
		first := bits.TrailingZeros64(active) % isa.MaxLanes
		if source.Has(prog.Undef) || active != 0 && active&^undef == 0 && uint32(m.wave.Lane(place.Reg, 1, first).Undef) == math.MaxUint32 {
			return true
		}
	}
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
	case micro.Jump, micro.JumpIfZero, micro.JumpIfNotZero, micro.Barrier:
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
