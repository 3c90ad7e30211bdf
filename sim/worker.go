package sim

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gcnsim/gcnsim/exec"
)

// sliceSteps is how long a wave runs before the next gets a turn.
const sliceSteps = 1 << 16

// A worker runs work-groups one after another.
type worker struct {
	run    *launchRun
	memory memory
	idle   [2][]*member // fast ones, then precise ones

	group   int
	members []*member // the waves that have started and not ended
	running *member

	result         Result
	undefinedGroup int // that of result.UndefinedStore
	err            error
}

// A member is a wave of the current work-group.
type member struct {
	*exec.Wave
	engine    int // an index into worker.idle
	index     int
	scratch   region
	stop      exec.Stop // of its last turn
	isWaiting bool      // at a barrier

	// A wave that ends two turns in the same state, with no change to memory
	// in between, will never get further.
	lastTurn   exec.Snapshot
	lastEvents int
	isStuck    bool
}

func newWorker(run *launchRun, isShared bool) *worker {
	w := &worker{run: run}
	w.memory = memory{
		backend: run.backend(), global: run.global, atomics: &run.atomics,
		isShared: isShared, onUndefinedStore: w.onUndefinedStore,
	}
	return w
}

// work takes work-groups in batches, which keep two cores off each other's
// cache lines, and shrink as the end nears.
func (w *worker) work(ctx context.Context, jobs int) {
	const largestBatch = 64
	groups := w.run.dispatch.Groups()
	for {
		batch := min(max((groups-int(w.run.next.Load()))/(8*jobs), 1), largestBatch)
		end := int(w.run.next.Add(int64(batch)))
		for w.group = end - batch; w.group < end; w.group++ {
			if w.group >= groups || w.isAbandoned(ctx) {
				return
			}
			if w.err = w.runGroup(ctx); w.err != nil {
				w.run.fail(w.group)
				return
			}
		}
	}
}

func (w *worker) isAbandoned(ctx context.Context) bool {
	return w.run.failed.Load() < int64(w.group) || ctx.Err() != nil
}

func (w *worker) isPrecise() bool { return w.group >= w.run.firstPrecise }

// start reuses the registers of a wave that has ended, which are still in the cache.
func (w *worker) start(index int) *member {
	engine := 0
	if w.isPrecise() {
		engine = 1
	}
	var m *member
	if idle := w.idle[engine]; len(idle) > 0 {
		m, w.idle[engine] = idle[len(idle)-1], idle[:len(idle)-1]
	} else {
		m = &member{Wave: newWave(w.run.program, w.isPrecise(), w.memory.backend), engine: engine}
		m.Memory, m.LDS = &w.memory, &w.memory.openLDS
	}
	m.index, m.isWaiting, m.isStuck, m.lastEvents = index, false, false, -1
	m.scratch.reset(0)
	m.Reset(0)
	w.run.dispatch.Start(m.Wave, w.group, index)
	w.result.Waves++
	return m
}

// runGroup gives the waves turns. As on hardware, a barrier opens when every
// wave that has not ended waits at one.
func (w *worker) runGroup(ctx context.Context) error {
	w.memory.resetLDS(w.run.dispatch.LDSBytes)
	w.members = w.members[:0]
	for index := range w.run.dispatch.Waves(w.group) {
		w.members = append(w.members, w.start(index))
		if err := w.turn(w.members[len(w.members)-1]); err != nil {
			return err
		}
		w.retire()
	}
	for len(w.members) > 0 && !w.isAbandoned(ctx) {
		switch i := slices.IndexFunc(w.members, func(m *member) bool { return !m.isWaiting }); {
		case i < 0:
			w.memory.reviewLDS()
			for _, m := range w.members {
				m.isWaiting = false
			}
		case !slices.ContainsFunc(w.members, w.canProgress):
			return w.endless(w.members[i], "loops forever")
		}
		for _, m := range w.members {
			if err := w.turn(m); err != nil {
				return err
			}
		}
		w.retire()
	}
	return nil
}

func (w *worker) canProgress(m *member) bool {
	return !m.isWaiting && (!m.isStuck || m.lastEvents != w.memory.events())
}

// retire takes the waves that have ended out of the work-group.
func (w *worker) retire() {
	alive := w.members[:0]
	for _, m := range w.members {
		if m.stop.Cause == exec.Exited {
			w.idle[m.engine] = append(w.idle[m.engine], m)
		} else {
			alive = append(alive, m)
		}
	}
	w.members = alive
}

// turn runs m for a while, unless it waits.
func (w *worker) turn(m *member) error {
	if m.isWaiting {
		return nil
	}
	w.running, w.memory.scratch = m, &m.scratch
	limit := min(m.Retired()+sliceSteps, w.run.maxSteps())
	if w.run.Trace != nil {
		m.stop = RunTraced(m.Wave, limit, w.site(m, exec.Stop{Op: m.Next()}), w.run.Trace)
	} else {
		m.stop = m.Run(limit)
	}
	switch m.stop.Cause {
	case exec.Exited:
		if isTrap(m.Wave, m.stop) {
			return faultAt(w.site(m, m.stop), m.stop)
		}
		w.result.Instructions += m.Retired()
	case exec.AtBarrier:
		m.isWaiting, m.isStuck, m.lastEvents = true, false, -1
	case exec.OutOfSteps:
		if limit == w.run.maxSteps() {
			return w.endless(m, fmt.Sprintf("is still running at the limit of %d steps", limit))
		}
		m.isStuck = m.lastEvents == w.memory.events() && m.IsAt(m.lastTurn)
		m.lastTurn, m.lastEvents = m.Snapshot(), w.memory.events()
	default:
		if !w.isPrecise() && (isAboutUndefined(m.stop) || errors.Is(m.stop.Err, errUndefinedStore)) {
			return errDoubt
		}
		return faultAt(w.site(m, m.stop), m.stop)
	}
	return nil
}

// endless reports a wave that does not end, as a deadlock if others wait for it.
func (w *worker) endless(m *member, does string) error {
	loop := w.site(m, m.stop)
	for _, other := range w.members {
		if other.isWaiting {
			err := fmt.Errorf("%w: wave %d never arrives; it %s, at line %d", ErrDeadlock, m.index, does, loop.Instr.Pos.Line)
			return &Fault{w.site(other, other.stop), err}
		}
	}
	return &Fault{loop, fmt.Errorf("%w: the wave %s", ErrEndless, does)}
}

func (w *worker) site(m *member, stop exec.Stop) Site {
	site := siteOf(m.Wave, stop)
	site.Group, site.Wave = w.run.dispatch.GroupID(w.group), m.index
	return site
}

func (w *worker) onUndefinedStore(lane int) error {
	if !w.isPrecise() {
		return errUndefinedStore
	}
	if w.result.UndefinedStore == nil {
		site := w.site(w.running, exec.Stop{Op: w.running.Next()})
		site.Lane = lane
		w.result.UndefinedStore, w.undefinedGroup = &site, w.group
	}
	return nil
}
