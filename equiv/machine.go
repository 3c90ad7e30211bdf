package equiv

import (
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
	program micro.Program
	wave    *exec.Wave
	memory  sim.Sparse
	races   *sim.RaceDetector // nil where races go unnoticed

	liveIns  []micro.Place // of the inputs' registers, which are the same in each
	contents input.Memory
	rubbish  uint64
	stop     exec.Stop // of the last run
}

func newMachine(wave *exec.Wave) *machine {
	m := &machine{wave: wave}
	wave.Memory, m.memory.Initial = &m.memory, m.initialDword
	return m
}

func (m *machine) detectRaces() {
	m.races = &sim.RaceDetector{Memory: &m.memory}
	m.wave.Memory = m.races
}

func (m *machine) initialDword(at sim.Location) lane.Word {
	x := m.contents.At(at)
	if x.Undef != 0 {
		x.Val = uint64(exec.Rubbish(m.rubbish, at.Address))
	}
	return x
}

// A pair is the two machines of one engine.
type pair struct {
	before, after *machine

	// The outputs at the exits that were last taken.
	outputs       []Output
	outputsAt     [2]*micro.Op
	outputsDiffer bool // the two exits cannot be matched
}

// LowerPair lowers the two sides of a comparison, each as it is to be read.
func LowerPair(mine, theirs *micro.Program, before, after *prog.Function, options micro.Options) error {
	options.Weakest, options.OpaqueCalls = true, true
	if err := mine.Lower(before, options); err != nil {
		return err
	}
	return theirs.Lower(after, micro.Options{Readings: options.Readings, AtLeast: mine.Physical, OpaqueCalls: true})
}

func (p *pair) load(before, after *prog.Function, options micro.Options) error {
	p.outputsAt = [2]*micro.Op{}
	if err := LowerPair(&p.before.program, &p.after.program, before, after, options); err != nil {
		return err
	}
	p.before.loadProgram()
	p.after.loadProgram()
	return nil
}

func (m *machine) loadProgram() {
	m.wave.Load(&m.program)
	m.liveIns = m.liveIns[:0]
}

// A chance settles what no program may rely on.
type chance struct {
	rubbish uint64 // the seed for the contents of undefined registers
	stack   uint64 // which of several places the stack is in
}

// start puts m in an initial state.
func (m *machine) start(in *input.Input, luck chance) {
	w := m.wave
	w.Reset(luck.rubbish)
	m.memory.Reset()
	m.contents, m.rubbish = in.Memory, luck.rubbish
	if m.races != nil {
		m.races.Synchronise()
	}
	for _, r := range in.Registers[len(m.liveIns):] {
		place, _ := m.program.Locate(prog.Use(r.Reg))
		m.liveIns = append(m.liveIns, place)
	}
	for i, place := range m.liveIns {
		if r := &in.Registers[i]; r.Lanes != nil {
			w.SetVector(place.Reg, r.Lanes)
		} else {
			w.SetScalar(place.Reg, 1, lane.Word{Val: uint64(r.Scalar)})
		}
	}
	w.SetScalar(micro.Exec, 2, lane.Word{Val: in.Exec})
	m.placeStack(stackSpacing * (1 + luck.stack))
}

// stackSpacing is the distance, in a lane's bytes, between the places that the
// stack may be put in. It satisfies any alignment.
const stackSpacing = 0x1000

func (m *machine) placeStack(base uint64) {
	m.wave.SetScalar(micro.FrameBase, 1, lane.Word{Val: base})
	for _, r := range StackRegisters(&m.program) {
		m.wave.SetScalar(micro.Reg(r.Index), 1, lane.Word{Val: uint64(micro.StackPointer(m.program.Function, uint32(base)))})
	}
}

// StackRegisters are those that point to p's stack at its entry, whatever the input.
func StackRegisters(p *micro.Program) []isa.Reg {
	switch own := p.Function.ABI.StackPointer; {
	case !p.TouchesMemory:
		return nil
	case own.File == isa.SGPR:
		return []isa.Reg{isa.SPReg, isa.FPReg, own}
	}
	return []isa.Reg{isa.SPReg, isa.FPReg}
}

// run executes an input to its end. With one wave, a barrier has nobody to wait for.
func (m *machine) run(in *input.Input, luck chance, limit int) exec.Cause {
	m.start(in, luck)
	for m.stop = m.wave.Run(limit); m.stop.Cause == exec.AtBarrier; m.stop = m.wave.Run(limit) {
		if m.races != nil {
			m.races.Synchronise()
		}
	}
	return m.stop.Cause
}

// watch is run, with a call after each micro-operation. It ends early if that
// returns false.
func (m *machine) watch(in *input.Input, luck chance, limit int, after func(*micro.Op) bool) exec.Cause {
	m.start(in, luck)
	for {
		m.stop = m.wave.Step(limit)
		running := m.stop.Cause == exec.Stepped || m.stop.Cause == exec.AtBarrier
		if m.stop.Cause == exec.AtBarrier && m.races != nil {
			m.races.Synchronise()
		}
		if !running && m.stop.Cause != exec.Exited || !after(m.stop.Op) || !running {
			return m.stop.Cause
		}
	}
}

// exit is the instruction through which the last run left, or nil if it ran off the end.
func (m *machine) exit() *prog.Instr { return m.program.Exits[m.stop.Op.Imm].Instr }

func endsProgram(exit *prog.Instr) bool { return exit != nil && exit.Op.Kind == isa.EndProgram }
