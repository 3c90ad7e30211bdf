package equiv

import (
	"github.com/gcnsim/gcnsim/equiv/input"
	"github.com/gcnsim/gcnsim/exec"
	"github.com/gcnsim/gcnsim/exec/micro"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/sim"
)

// A Trace is how one side of a comparison runs, instruction by instruction.
type Trace struct {
	Steps   []sim.Event
	IsWhole bool // it reached an exit
}

// TraceBoth runs both functions on an input, as a check does when it confirms a
// difference. Each trace has at most that many steps.
func TraceBoth(before, after *prog.Function, in *input.Input, steps int) (mine, theirs Trace, err error) {
	p := NewChecker(Options{}).precise
	if err := p.load(before, after, micro.Options{}); err != nil {
		return mine, theirs, err
	}
	return p.before.trace(in, steps), p.after.trace(in, steps), nil
}

func (m *machine) trace(in *input.Input, steps int) (t Trace) {
	m.start(in, chance{})
	record := func(e *sim.Event) {
		if len(t.Steps) <= steps {
			t.Steps = append(t.Steps, *e)
		}
	}
	site := sim.Site{Function: m.program.Function}
	for m.stop = sim.RunTraced(m.wave, steps, site, record); m.stop.Cause == exec.AtBarrier; m.stop = sim.RunTraced(m.wave, steps, site, record) {
		if m.races != nil {
			m.races.Synchronise()
		}
	}
	return Trace{t.Steps[:min(len(t.Steps), steps)], m.stop.Cause == exec.Exited && len(t.Steps) <= steps}
}

// WordName names one word of a register operand, as a witness does.
func WordName(o prog.Operand, word int) string {
	if o.Reg.IsSpecial() && o.Reg.Words == 2 {
		return o.Reg.Slice(word, 1).String()
	}
	return spot{output: o, word: word}.String()
}
