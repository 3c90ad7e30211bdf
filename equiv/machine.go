package equiv

import (
	"encoding/binary"
	"math"

	"github.com/gcnsim/gcnsim/equiv/input"
	"github.com/gcnsim/gcnsim/exec"
	"github.com/gcnsim/gcnsim/exec/micro"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/lane"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/sim"
)

// A machine runs one side of a comparison on one engine.
type machine struct {
	program        micro.Program
	wave           *exec.Wave
	stackRegisters []isa.Reg
	stackScale     uint64 // what they count for each byte of a lane
	memory         sim.Sparse
	races          *sim.RaceDetector // nil where races go unnoticed
	audit          *auditor          // nil where illegal accesses do
	group

	maxLaps int    // see Options
	watched []bool // if not nil, the only instructions that an observer needs to see

	isBefore      bool
	pointsToStack bool // see isCallersObject
	globals       []global
	liveIns       []micro.Place // of the inputs' registers, which are the same in each

	// The state of the last run.
	contents       input.Memory
	stackArguments input.Words
	stackBase      uint64
	isLaunched     bool
	rubbish        uint64
	stop           exec.Stop
}

func newMachine(wave *exec.Wave) *machine {
	m := &machine{wave: wave, waves: []*exec.Wave{wave}}
	wave.Memory, m.memory.Initial = &m.memory, m.initialDword
	return m
}

// refuseIllegalInputs makes m fault on races, and on accesses that the IR rules out.
func (m *machine) refuseIllegalInputs() {
	m.races = &sim.RaceDetector{Memory: &m.memory}
	m.audit = &auditor{Memory: m.races, m: m, history: map[sim.Location]dwordHistory{}}
	m.wave.Memory = m.audit
}

// initialDword leaves the function's own frame undefined.
func (m *machine) initialDword(at sim.Location) lane.Word {
	if at.Space == isa.Private && !m.isCallersObject(at) {
		if index := (uint64(uint32(at.Address)) - m.stackBase) / 4; index < uint64(len(m.stackArguments)) {
			return lane.Word{Val: uint64(m.stackArguments[index])}
		}
		return lane.Word{Val: uint64(exec.Rubbish(m.rubbish, at.Address)), Undef: math.MaxUint32}
	}
	if m.isLaunched {
		if x, ok := m.dispatch.Initial(at); ok {
			return x
		}
	}
	for _, g := range m.globals {
		if offset := at.Address - g.address; offset < uint64(len(g.data)) && at.Space == isa.Global {
			var dword [4]byte
			copy(dword[:], g.data[offset:])
			return lane.Word{Val: uint64(binary.LittleEndian.Uint32(dword[:]))}
		}
	}
	return m.contents.At(at)
}

// A global is the initial contents of one that the code names.
type global struct {
	address uint64
	data    []byte
}

func appendGlobals(globals []global, module *prog.Module, p *micro.Program) []global {
	var last *prog.Function
	for i := range p.Instrs {
		f := p.FunctionOf(int32(i))
		for n := 0; f != last && n < len(f.Symbols); n++ {
			if data := module.Data(f.Symbols[n].Global); data != nil {
				globals = append(globals, global{micro.MadeUpAddress(f.Symbols[n].Global), data})
			}
		}
		last = f
	}
	return globals
}

// A pair is the two machines of one engine.
type pair struct {
	before, after *machine
	opaqueImages  bool

	// The outputs at the exits that were last taken.
	outputs                  []Output
	scalarWords, vectorWords []wordPair
	hasHalves                bool // some output is half a word
	outputsAt                [2]*micro.Op
	outputsDiffer            bool // the two exits cannot be matched
}

// LowerPair lowers the two sides of a comparison, each as it is to be read. Both
// call the functions of "before"'s module, so that a callee's faults stay its own.
func LowerPair(mine, theirs *micro.Program, before, after *prog.Function, options micro.Options) error {
	return withCallees(before, options, func(options micro.Options) error {
		options.Weakest = true
		if err := mine.Lower(before, options); err != nil {
			return err
		}
		return theirs.Lower(after, micro.Options{Readings: options.Readings, AtLeast: mine.Physical, Functions: options.Functions, OpaqueCalls: true, OpaqueImages: options.OpaqueImages})
	})
}

// withCallees falls back on comparing calls by their arguments, if a callee cannot be run.
func withCallees(f *prog.Function, options micro.Options, lower func(micro.Options) error) error {
	if options.OpaqueCalls = true; f.Module != nil && len(f.Symbols) > 0 {
		if options.Functions = f.Module.ByName(); lower(options) == nil {
			return nil
		}
		options.Functions = nil
	}
	return lower(options)
}

func (p *pair) load(before, after *prog.Function, options micro.Options) error {
	p.outputsAt = [2]*micro.Op{}
	options.OpaqueImages = p.opaqueImages
	if err := LowerPair(&p.before.program, &p.after.program, before, after, options); err != nil {
		return err
	}
	p.before.loadProgram(before)
	p.after.loadProgram(before)
	return nil
}

func (m *machine) loadProgram(before *prog.Function) {
	m.wave.Load(&m.program)
	if m.stackRegisters = StackRegisters(&m.program); m.stackRegisters != nil {
		m.stackScale = uint64(micro.StackPointer(m.program.Function, 1))
	}
	m.liveIns, m.globals, m.launch, m.loaded = m.liveIns[:0], m.globals[:0], nil, 1
	m.pointsToStack = input.PointsToStack(before.ABI)
	if before.Module != nil && len(before.Module.Globals) > 0 {
		m.globals = appendGlobals(m.globals, before.Module, &m.program)
	}
}

// A chance settles what no program may rely on.
type chance struct {
	rubbish uint64 // the seed for the contents of undefined registers
	stack   uint64 // which of several places the stack is in
	marked  bool   // the registers that the input leaves out hold marks instead
}

// start puts m in an initial state.
func (m *machine) start(in *input.Input, luck chance) {
	w := m.wave
	w.Reset(luck.rubbish)
	m.memory.Reset()
	m.contents, m.stackArguments, m.isLaunched, m.rubbish = in.Memory, in.Stack, in.Launch != nil, luck.rubbish
	if m.audit != nil {
		m.races.Synchronise()
		clear(m.audit.history)
	}
	for _, r := range in.Registers[len(m.liveIns):] {
		place, _ := m.program.Locate(prog.Use(r.Reg))
		m.liveIns = append(m.liveIns, place)
	}
	for i, place := range m.liveIns {
		if r := &in.Registers[i]; r.Lanes != nil {
			w.SetVector(place.Reg, r.Lanes)
		} else {
			w.Define(place.Reg, r.Scalar)
		}
	}
	w.SetScalar(micro.Exec, 2, lane.Word{Val: in.Exec})
	if f := m.program.Function; f.Compiled && f.ABI.Convention != prog.Callable {
		m.placeStack(stackSpacing * luck.stack) // where laying out the frame will put it
	} else {
		m.placeStack(stackSpacing * (1 + luck.stack))
	}
	if luck.marked {
		m.mark()
	}
}

// stackSpacing is the distance, in a lane's bytes, between the places that the
// stack may be put in. It satisfies any alignment.
const stackSpacing = 0x1000

func (m *machine) placeStack(base uint64) {
	m.stackBase = base
	m.wave.Define(micro.FrameBase, uint32(base))
	for _, r := range m.stackRegisters {
		m.wave.Define(micro.Reg(r.Index), uint32(base*m.stackScale))
	}
}

// StackRegisters are those that point to p's stack at its entry, whatever the input.
func StackRegisters(p *micro.Program) []isa.Reg {
	switch own := p.Function.ABI.StackPointer; {
	case !p.TouchesMemory && !p.Function.Compiled:
		return nil
	case own.File == isa.SGPR:
		return []isa.Reg{isa.SPReg, isa.FPReg, own}
	}
	return []isa.Reg{isa.SPReg, isa.FPReg}
}

// run executes an input to its end.
func (m *machine) run(in *input.Input, luck chance, limit int) exec.Cause {
	return m.watch(in, luck, limit, nil)
}

// watch is run, with a call after each micro-operation unless the observer is
// nil. It ends early if that returns false.
func (m *machine) watch(in *input.Input, luck chance, limit int, observer func(*micro.Op) bool) exec.Cause {
	m.longest, limit = 0, m.allowed(limit)
	if in.Launch != nil {
		m.runLaunch(in, luck, limit, observer)
	} else {
		// With one wave, a barrier has nobody to wait for.
		for m.start(in, luck); m.advance(limit, observer) == exec.AtBarrier; {
			m.synchronise()
		}
	}
	if m.stop.Cause == exec.Exited && m.isCutShort() {
		m.stop.Cause, m.stop.Err = exec.MemoryFault, errCutShort
	}
	return m.stop.Cause
}

// allowed is a limit on steps, less what maxLaps takes off.
func (m *machine) allowed(limit int) int {
	const shortestLap = 32
	if m.maxLaps == 0 {
		return limit
	}
	return min(limit, m.maxLaps*max(len(m.program.Instrs), shortestLap))
}

// advance runs the current wave up to a barrier, or until it stops.
func (m *machine) advance(limit int, observer func(*micro.Op) bool) exec.Cause {
	if observer == nil {
		m.stop = m.wave.Run(limit)
		return m.stop.Cause
	}
	for {
		m.wave.Hurry(m.watched)
		m.stop = m.wave.Step(limit)
		cause := m.stop.Cause
		if (cause == exec.Stepped || cause == exec.AtBarrier || cause == exec.Exited) && !observer(m.stop.Op) && cause != exec.Exited {
			m.stop.Cause = exec.Stepped
			return exec.Stepped
		}
		if cause != exec.Stepped {
			return cause
		}
	}
}

func (m *machine) synchronise() {
	if m.races != nil {
		m.races.Synchronise()
	}
}

// retired is the most instructions that a wave executed in the last run.
func (m *machine) retired() int { return max(m.longest, m.wave.Retired()) }

// exit is the instruction through which the last run left, or nil if it ran off the end.
func (m *machine) exit() *prog.Instr { return m.program.Exits[m.stop.Op.Imm].Instr }

func endsProgram(exit *prog.Instr) bool { return exit != nil && exit.Op.Kind == isa.EndProgram }
