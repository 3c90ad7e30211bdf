package equiv

import (
	"errors"
	"maps"

	"github.com/gcnsim/gcnsim/equiv/change"
	"github.com/gcnsim/gcnsim/equiv/input"
	"github.com/gcnsim/gcnsim/exec"
	"github.com/gcnsim/gcnsim/exec/micro"
	"github.com/gcnsim/gcnsim/isa/lane"
)

// rubbishSeeds is how many fills of undefined registers "after" is run with.
const rubbishSeeds = 4

// A mismatch is a spot where "after" does not give what "before" defines.
type mismatch struct {
	order            int // in which the spots are observed
	expected, actual lane.Word
	rubbish          uint64 // the seed under which it gives actual
}

// differences are what one input shows under one reading of the hardware.
type differences struct {
	spots map[spot]mismatch
	// ending says how "after" fails to end as "before" does, if it does.
	ending string
}

func (d differences) isEmpty() bool { return len(d.spots) == 0 && d.ending == "" }

var errUnspecified = errors.New("the difference rests on what the manuals or the frame layout leave open")

// replay settles an input on the precise engine.
func (c *Checker) replay(in *input.Input) {
	p := &c.precise
	if c.replayed++; !c.runBefore(in, 0) {
		return
	}
	if p.after.run(in, chance{}, afterLimit(p.before)) == exec.Exited && !p.endsDiffer() && p.matchExits() {
		if t := p.compare(c.backend); !t.suspect && !p.after.wave.HasPressedOn() {
			c.credit(p, in, t)
			return
		}
	}
	found := c.differences(in)
	for _, readings := range c.rivalReadings() {
		if found.isEmpty() {
			break
		}
		if !c.runBefore(in, readings) {
			return
		}
		found.keepCommon(c.differences(in))
	}
	if found.isEmpty() {
		c.excused++
		c.drop(exec.Stop{Err: errUnspecified})
		return
	}
	c.Witness = c.explain(in, found)
}

// runBefore reports whether the input is legal under the readings.
func (c *Checker) runBefore(in *input.Input, readings micro.Readings) bool {
	if !c.preciseLoaded || c.readings != readings {
		if err := c.precise.load(c.before, c.after, micro.Options{Readings: readings}); err != nil {
			c.drop(exec.Stop{Err: err})
			return false
		}
		c.preciseLoaded, c.readings = true, readings
	}
	if c.precise.before.run(in, chance{}, c.beforeLimit(in)) != exec.Exited {
		c.drop(c.precise.before.stop)
		return false
	}
	return true
}

// rivalReadings lists every combination of the readings that could matter.
func (c *Checker) rivalReadings() []micro.Readings {
	open := micro.OpenQuestions(c.before) | micro.OpenQuestions(c.after)
	if countInexact(&c.change.Before) != countInexact(&c.change.After) {
		// Where both sides approximate equally often, they use the same function for it.
		open |= micro.InexactIsUndefined
	}
	var rivals []micro.Readings
	for subset := open; subset != 0; subset = (subset - 1) & open {
		rivals = append(rivals, subset)
	}
	return rivals
}

func countInexact(side *change.Side) (n int) {
	for _, in := range side.Instrs {
		if micro.IsInexact(in) {
			n++
		}
	}
	return n
}

func (d *differences) keepCommon(other differences) {
	if d.ending != "" || other.ending != "" {
		// A wrong ending agrees with any other way of being wrong.
		if other.isEmpty() {
			*d = other
		}
		return
	}
	maps.DeleteFunc(d.spots, func(s spot, _ mismatch) bool {
		_, persists := other.spots[s]
		return !persists
	})
}

// differences runs "after" against the run of "before" that has just ended.
//
// An undefined result is a mismatch only if it is seen to change with the
// rubbish in the registers. Otherwise the tracking was merely cautious, or the
// bits are ones that the manuals leave open.
func (c *Checker) differences(in *input.Input) (d differences) {
	p, limit := &c.precise, afterLimit(c.precise.before)
	d.spots = map[spot]mismatch{}
	previous := map[spot]mismatch{} // the spots that were undefined in the last run
	for rubbish, mayVary := uint64(0), true; rubbish < rubbishSeeds && mayVary; rubbish++ {
		if cause := p.after.run(in, chance{rubbish: rubbish}, limit); cause != exec.Exited || p.endsDiffer() || !p.matchExits() {
			return differences{ending: c.wrongEnding(cause, limit)}
		}
		mayVary = p.after.wave.HasPressedOn()
		order := 0
		p.eachSpot(func(s spot, before, after lane.Word) {
			if order++; before == after && len(previous) == 0 {
				return
			}
			now, wrong := mismatch{order, before, after, rubbish}, (before.Val^after.Val)&^before.Undef
			earlier, wasUndefined := previous[s]
			_, known := d.spots[s]
			switch {
			case known:
			case wrong&^after.Undef != 0 || wrong != 0 && wasUndefined && (earlier.actual.Val^after.Val)&^before.Undef != 0:
				d.spots[s] = now
			case wasUndefined && (earlier.actual.Val^after.Val)&^before.Undef != 0:
				d.spots[s] = earlier
			case after.Undef&^before.Undef != 0:
				previous[s], mayVary = now, true
			}
		})
	}
	c.dropAddresses(in, d.spots)
	return d
}

// dropAddresses forgets the spots that hold a stack address, which a pass is
// free to change. They are those that move with the stack.
func (c *Checker) dropAddresses(in *input.Input, spots map[spot]mismatch) {
	if len(spots) == 0 || len(c.before.Stack)+len(c.after.Stack) == 0 {
		return
	}
	p := &c.precise
	// A value may hold only some bits of an address, and those only in some lanes.
	for _, stack := range [...]uint64{1, 0x3e, 0x3f} {
		if p.before.run(in, chance{stack: stack}, c.beforeLimit(in)) != exec.Exited || !p.matchExits() {
			clear(spots)
			return
		}
		moves := map[spot]bool{}
		p.eachSpot(func(s spot, moved, _ lane.Word) {
			if m, ok := spots[s]; ok && (m.expected.Val^moved.Val)&^m.expected.Undef != 0 {
				moves[s.inAnyLane()] = true
			}
		})
		maps.DeleteFunc(spots, func(s spot, _ mismatch) bool { return moves[s.inAnyLane()] })
	}
}

func (s spot) inAnyLane() spot {
	s.lane = scalarLane
	return s
}

// wrongEnding says how "after" has failed to end. It is empty, and the check
// is in doubt, if that is no proof of a fault.
func (c *Checker) wrongEnding(cause exec.Cause, limit int) string {
	p := &c.precise
	switch {
	case cause == exec.OutOfSteps && !p.after.hasCompany() && p.after.repeatsItself(p.after.allowed(limit)):
		return "it never ends: its state repeats"
	case cause == exec.OutOfSteps:
		c.doubt = "only the changed function runs out of steps"
	case cause != exec.Exited:
		c.doubt = "only the changed function meets " + p.after.stop.String()
	case p.endsDiffer() && endsProgram(p.after.exit()):
		return "it ends the program instead of returning"
	case p.endsDiffer():
		return "it returns instead of ending the program"
	default:
		c.doubt = "the two exits hand over registers that cannot be matched"
	}
	return ""
}

// maxCycle is the longest cycle of states, in backward jumps, that is noticed.
const maxCycle = 64

// repeatsItself goes on with a run that is out of steps, and reports whether it
// comes back to a state that it was in.
func (m *machine) repeatsItself(limit int) bool {
	registers, memory := m.wave.Snapshot(), maps.Collect(m.memory.Written)
	for range maxCycle {
		if cause := m.wave.Run(limit).Cause; cause != exec.OutOfSteps && cause != exec.AtBarrier {
			return false
		}
		if m.wave.IsAt(registers) && maps.Equal(memory, maps.Collect(m.memory.Written)) {
			return true
		}
	}
	return false
}
