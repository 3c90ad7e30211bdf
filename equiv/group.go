package equiv

import (
	"github.com/gcnsim/gcnsim/equiv/input"
	"github.com/gcnsim/gcnsim/exec"
	"github.com/gcnsim/gcnsim/exec/micro"
	"github.com/gcnsim/gcnsim/sim"
)

// A group is the state of a machine whose input launches a kernel.
type group struct {
	launch   *input.Launch // that dispatch was made for
	dispatch *sim.Dispatch
	waves    []*exec.Wave // the first is the machine's own
	loaded   int          // how many of them have the current program
	longest  int          // the most instructions that one retired in the last run
}

// runLaunch lets the waves take turns from barrier to barrier. Meanwhile m.wave
// is the one whose turn it is. The observer may be nil.
func (m *machine) runLaunch(in *input.Input, luck chance, limit int, observer func(*micro.Op) bool) {
	defer m.turnTo(0)
	if err := m.startLaunch(in, luck); err != nil {
		m.stop = exec.Stop{Cause: exec.MemoryFault, Err: err}
		return
	}
	stops := make([]exec.Stop, len(in.Launch.Waves))
	for waiting := true; waiting; m.synchronise() {
		waiting = false
		for i := range stops {
			if stops[i].Cause == exec.Exited {
				continue
			}
			m.turnTo(i)
			cause := m.advance(limit, observer)
			if m.longest = max(m.longest, m.wave.Retired()); cause != exec.AtBarrier && (cause != exec.Exited || m.isCutShort()) {
				return
			}
			stops[i], waiting = m.stop, waiting || cause == exec.AtBarrier
		}
	}
	m.stop = stops[0]
}

// hasCompany reports whether the last run had several waves, of which one may wait for another.
func (m *machine) hasCompany() bool { return m.isLaunched && len(m.launch.Waves) > 1 }

func (m *machine) turnTo(i int) {
	if m.wave, m.memory.Wave = m.waves[i], i; m.races != nil {
		m.races.Wave = i
	}
}

func (m *machine) startLaunch(in *input.Input, luck chance) (err error) {
	if m.launch != in.Launch {
		if m.dispatch, err = in.Launch.Dispatch(m.program.Function); err != nil {
			m.launch = nil
			return err
		}
		m.launch = in.Launch
	}
	first := m.waves[0]
	for i, number := range in.Launch.Waves {
		if i == len(m.waves) {
			m.waves = append(m.waves, first.Sibling())
		}
		if m.wave = m.waves[i]; i >= m.loaded {
			m.wave.Load(&m.program)
			m.loaded++
		}
		m.wave.Memory, m.wave.PressOn = first.Memory, first.PressOn
		m.start(in, luck)
		m.dispatch.Start(m.wave, in.Launch.Group, number)
	}
	return nil
}
