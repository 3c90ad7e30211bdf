package sim

import (
	"cmp"
	"context"
	"errors"
	"math"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gcnsim/gcnsim/exec/kernel"
	"github.com/gcnsim/gcnsim/exec/micro"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// DefaultMaxSteps is how many instructions one wave may run, unless Options says otherwise.
const DefaultMaxSteps = 1_000_000_000

// Options say how to run. The zero value suits most uses.
type Options struct {
	// Module holds the functions that the code calls and the constants that it
	// reads. It may be nil if there are none.
	Module   *prog.Module
	MaxSteps int // for each wave; DefaultMaxSteps if zero
	// Trace is called after each instruction. It makes the run use the precise
	// engine, on one core.
	Trace func(*Event)
	// Backend chooses the fast engine's kernels; nil means the fastest.
	Backend *kernel.Backend
}

func (o *Options) maxSteps() int { return cmp.Or(o.MaxSteps, DefaultMaxSteps) }

func (o *Options) backend() kernel.Backend {
	if o.Backend != nil {
		return *o.Backend
	}
	return kernel.Fastest()
}

func (o *Options) lower(f *prog.Function, options micro.Options) (*micro.Program, error) {
	if f.Unsupported != "" {
		return nil, &micro.Unsupported{What: f.Unsupported, Pos: f.Pos}
	}
	if o.Module != nil {
		options.Functions = map[string]*prog.Function{}
		for _, callee := range o.Module.Functions {
			options.Functions[callee.Name] = callee
		}
	}
	p := new(micro.Program)
	return p, p.Lower(f, options)
}

// placeGlobals lays out the module's data from an address on.
func (o *Options) placeGlobals(start uint64) (data []byte, addresses map[string]uint64) {
	const alignment = 64
	if o.Module == nil {
		return nil, nil
	}
	addresses = map[string]uint64{}
	for _, g := range o.Module.Globals {
		addresses[g.Name] = start + uint64(len(data))
		data = append(data, g.Data...)
		data = append(data, make([]byte, alignUp(len(data), alignment)-len(data))...)
	}
	return data, addresses
}

// A Launch is one run of a kernel over a grid, under the HSA kernel ABI.
type Launch struct {
	Kernel *prog.Function
	Shape
	Arguments  []Argument
	DynamicLDS int // in bytes, from where the kernel's own LDS ends; LDS arguments come after it
	// Jobs is how many work-groups run at once; all cores if zero. With more than
	// one, the order of different work-groups' atomics varies, as on a GPU.
	Jobs int
	Options
}

// A Result describes a launch that ran to its end.
type Result struct {
	Waves, Instructions int
	PreciseGroups       int // the work-groups that needed the precise engine
	// UndefinedStore is the first store of undefined bits to a buffer, or nil.
	// Buffers do not record them, so later loads take them for defined.
	UndefinedStore *Site
}

// A launchRun is what the workers of a launch share.
type launchRun struct {
	*Launch
	dispatch *Dispatch
	program  *micro.Program
	global   []*region
	atomics  sync.Mutex

	firstPrecise int          // the work-groups from this one on use the precise engine
	next         atomic.Int64 // work-group to hand out
	failed       atomic.Int64 // the first work-group that did
}

// Run executes the launch. What goes wrong in the kernel is a *Fault, and code
// that is not modelled a *micro.Unsupported. Of several faults, that of the
// first work-group is reported.
//
// The fast engine knows only which lanes are undefined, not which bits. When a
// branch, an address or a store to a buffer seems to depend on one, the launch
// starts over, and uses the precise engine from that work-group on.
func (l *Launch) Run(ctx context.Context) (Result, error) {
	run, err := l.prepare()
	for err == nil {
		var result Result
		if result, err = run.attempt(ctx); !errors.Is(err, errDoubt) {
			result.PreciseGroups = max(run.dispatch.Groups()-run.firstPrecise, 0)
			return result, err
		}
		run.firstPrecise, err = int(run.failed.Load()), nil
		for _, r := range run.global {
			err = errors.Join(err, r.restore())
		}
	}
	return Result{}, err
}

// errDoubt ends an attempt in which the fast engine met an undefined value.
var errDoubt = errors.New("the precise engine is needed")

func (l *Launch) prepare() (*launchRun, error) {
	arguments, err := layOut(l.Kernel, l.Arguments, l.DynamicLDS)
	if err != nil {
		return nil, err
	}
	run := &launchRun{Launch: l, firstPrecise: math.MaxInt}
	if l.Trace != nil {
		run.firstPrecise = 0
	}
	if run.dispatch, err = NewDispatch(l.Kernel, l.Shape, arguments.bytes, arguments.dynamicLDS); err != nil {
		return nil, err
	}
	constants, addresses := l.placeGlobals(regionAddress(1 + len(arguments.buffers)))
	run.global = slices.Concat(
		[]*region{globalRegion("the argument segment", run.dispatch.Segment, nil)},
		arguments.buffers,
		[]*region{globalRegion("the module's data", constants, &Buffer{})})
	run.program, err = l.lower(l.Kernel, micro.Options{Addresses: addresses})
	return run, err
}

func (run *launchRun) attempt(ctx context.Context) (Result, error) {
	groups := run.dispatch.Groups()
	jobs := min(cmp.Or(max(run.Jobs, 0), runtime.GOMAXPROCS(0)), groups)
	if run.Trace != nil {
		jobs = 1
	}
	run.next.Store(0)
	run.failed.Store(math.MaxInt64)
	workers := make([]*worker, jobs)
	var running sync.WaitGroup
	for i := range workers {
		running.Go(func() {
			workers[i] = newWorker(run, jobs > 1)
			workers[i].work(ctx, jobs)
		})
	}
	running.Wait()

	var total Result
	var err error
	firstUndefined := groups
	for _, w := range workers {
		total.Waves, total.Instructions = total.Waves+w.result.Waves, total.Instructions+w.result.Instructions
		if w.result.UndefinedStore != nil && w.undefinedGroup < firstUndefined {
			total.UndefinedStore, firstUndefined = w.result.UndefinedStore, w.undefinedGroup
		}
		if w.err != nil && int64(w.group) == run.failed.Load() {
			err = w.err
		}
	}
	return total, cmp.Or(ctx.Err(), err)
}

// fail records that a work-group has failed. Later ones need not finish.
func (run *launchRun) fail(group int) {
	for first := run.failed.Load(); int64(group) < first && !run.failed.CompareAndSwap(first, int64(group)); {
		first = run.failed.Load()
	}
}
