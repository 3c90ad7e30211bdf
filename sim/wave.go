package sim

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gcnsim/gcnsim/exec"
	"github.com/gcnsim/gcnsim/exec/kernel"
	"github.com/gcnsim/gcnsim/exec/micro"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/lane"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// A Wave is one run of a function on a single wave, from given registers. The
// others start undefined. So does memory but for the module's data, and every
// address exists.
type Wave struct {
	Function *prog.Function
	Exec     uint64 // all lanes if zero; to have none, set the register
	Set      []Setting
	Options
}

// A Setting is the first value of a register of one or two words.
type Setting struct {
	Reg    isa.Reg
	Values []uint64 // one for each lane, or one for all
}

// A State is a wave that has ended.
type State struct {
	Instructions int
	Memory       Sparse
	wave         *exec.Wave
}

// Register reads one or two words: one value if they are scalar, and otherwise
// one for each lane.
func (s *State) Register(r isa.Reg) ([]lane.Word, error) {
	place, err := locate(s.wave.Program(), r)
	if err != nil {
		return nil, err
	}
	values := readPlace(s.wave, place)
	if r == isa.SCC {
		values[0] = lane.Word{Val: values[0].Val & 1, Undef: values[0].Undef & 1}
	}
	return values, nil
}

func locate(p *micro.Program, r isa.Reg) (micro.Place, error) {
	if r.IsVirtual() && (r.Index < 0 || int(r.Index) >= len(p.Function.VRegs) || p.Function.VRegs[r.Index] == nil) {
		return micro.Place{}, fmt.Errorf("%s has no register %v", p.Function.Name, r)
	}
	place, ok := p.Locate(prog.Use(r))
	if !ok || place.Words > 2 || r.Part != isa.Whole {
		return place, fmt.Errorf("%v is not a register of one or two words", r)
	}
	return place, nil
}

// preciseSteps is the longest run that is repeated on the precise engine just
// to tell which bits of its results are undefined. That takes about a second.
const preciseSteps = 200_000

// Run executes the wave. Its errors are those of Launch.Run. After a run of more
// than 200,000 instructions, a lane with any undefined bit counts as wholly undefined.
func (w *Wave) Run(ctx context.Context) (*State, error) {
	data, addresses := w.placeGlobals(regionAddress(0))
	p, err := w.lower(w.Function, micro.Options{AtLeast: micro.RegisterCounts{VGPRs: isa.NumVGPRs, AGPRs: isa.NumVGPRs}, Addresses: addresses})
	if err != nil {
		return nil, err
	}
	if w.Trace == nil {
		state, err := w.attempt(ctx, p, data, false)
		if err == nil && state.Instructions > preciseSteps || err != nil && !errors.Is(err, ErrUndefined) {
			return state, err
		}
	}
	return w.attempt(ctx, p, data, true)
}

func newWave(p *micro.Program, isPrecise bool, backend kernel.Backend) *exec.Wave {
	w := exec.NewFast(backend)
	if isPrecise {
		w = exec.NewPrecise()
	}
	w.Load(p)
	return w
}

func (w *Wave) attempt(ctx context.Context, p *micro.Program, data []byte, isPrecise bool) (*State, error) {
	s := &State{wave: newWave(p, isPrecise, w.backend())}
	s.Memory.Initial = func(at Location) lane.Word {
		if x, ok := firstRegionDword(data, at); ok {
			return x
		}
		return lane.Word{Undef: math.MaxUint32}
	}
	s.wave.Memory = &s.Memory
	s.wave.Reset(0)
	if err := w.start(s.wave); err != nil {
		return nil, err
	}
	for ctx.Err() == nil {
		var stop exec.Stop
		limit := min(s.wave.Retired()+sliceSteps, w.maxSteps())
		if w.Trace != nil {
			stop = RunTraced(s.wave, limit, Site{Function: w.Function}, w.Trace)
		} else {
			stop = s.wave.Run(limit)
		}
		switch {
		case stop.Cause == exec.Exited && !isTrap(s.wave, stop):
			s.Instructions = s.wave.Retired()
			return s, nil
		case stop.Cause != exec.AtBarrier && stop.Cause != exec.OutOfSteps:
			return nil, faultAt(siteOf(s.wave, stop), stop)
		case stop.Cause == exec.OutOfSteps && limit == w.maxSteps():
			return nil, &Fault{siteOf(s.wave, stop), fmt.Errorf("%w: the wave is still running at the limit of %d steps", ErrEndless, limit)}
		case len(s.Memory.written) > maxWaveDwords:
			return nil, &Fault{siteOf(s.wave, stop), fmt.Errorf("it has written more than the limit of %d MiB for a single wave", 4*maxWaveDwords>>20)}
		}
	}
	return nil, ctx.Err()
}

const maxWaveDwords = 1 << 20

func (w *Wave) start(wave *exec.Wave) error {
	f := w.Function
	if w.Exec&^f.Target.AllLanes() != 0 {
		return fmt.Errorf("EXEC %#x has more lanes than a wave of %d", w.Exec, f.Target.Lanes)
	}
	wave.SetScalar(micro.Exec, 2, lane.Word{Val: cmp.Or(w.Exec, f.Target.AllLanes())})
	if descriptor, _ := micro.ScratchPreload(prog.PrivateSegmentBuffer); f.ABI.Convention == prog.Callable {
		setScalars(wave, f.ABI.ScratchRsrc, descriptor[:]...)
		setScalars(wave, f.ABI.StackPointer, micro.StackPointer(f, 0))
	}
	for _, setting := range w.Set {
		if err := setting.apply(wave); err != nil {
			return err
		}
	}
	return nil
}

func (s Setting) apply(w *exec.Wave) error {
	place, err := locate(w.Program(), s.Reg)
	lanes := w.Program().Function.Target.Lanes
	switch {
	case err != nil:
		return err
	case slices.ContainsFunc(s.Values, func(value uint64) bool { return !isa.Fits(int64(value), 32*int(place.Words)) }):
		return fmt.Errorf("a value for %v does not fit in its %d bits", s.Reg, 32*place.Words)
	case place.File == micro.Scalar && len(s.Values) == 1:
		w.SetScalar(place.Reg, int(place.Words), lane.Word{Val: s.Values[0]})
		return nil
	case place.File == micro.Scalar:
		return fmt.Errorf("%v is scalar, and takes one value", s.Reg)
	case len(s.Values) != 1 && len(s.Values) != lanes:
		return fmt.Errorf("%v takes one value or %d, not %d", s.Reg, lanes, len(s.Values))
	}
	for n := range lanes {
		w.SetLane(place.Reg, int(place.Words), n, lane.Word{Val: s.Values[n%len(s.Values)]})
	}
	return nil
}
