package exec_test

import (
	"cmp"
	"regexp"
	"strings"
	"testing"

	"github.com/gcnsim/gcnsim/exec"
	"github.com/gcnsim/gcnsim/exec/kernel"
	"github.com/gcnsim/gcnsim/exec/micro"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/asm"
	"github.com/gcnsim/gcnsim/isa/lane"
	"github.com/gcnsim/gcnsim/isa/mir"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/sim"
)

// A waveCase runs MIR on one wave, in which lane n starts with 1000+n in v0, n
// in v1 and 4n in v2. A dword of global memory starts as its own address; other
// memory is undefined. The results are model-labelled from the manuals.
type waveCase struct {
	name, cpu string // gfx900 if left out
	code      string // lines end at semicolons too; v1 and s[4:5] stand for registers
	callees   map[string]string
	opaque    bool
	exec      uint64 // every lane if left out
	lanes     int
	mode      isa.Mode

	want   func(n uint32) uint32 // v0 in the active lanes; the others must keep theirs
	stops  string                // or part of why it does not lower, or does not end
	logged map[uint64]uint32     // dwords of global memory
}

// unknown stands for a word with any undefined bit.
const unknown = 0xbad0bad0

func always(value uint32) func(uint32) uint32 { return func(uint32) uint32 { return value } }

func ifElse(condition bool, yes, no uint32) uint32 {
	if condition {
		return yes
	}
	return no
}

var shorthand = regexp.MustCompile(`\b[vs](\d+\b|\[\d+:\d+\])`)

func (c *waveCase) read(t *testing.T, name, code string) *prog.Function {
	t.Helper()
	target := targetNamed(t, cmp.Or(c.cpu, "gfx900"))
	target.Lanes = cmp.Or(c.lanes, target.Lanes)
	code = shorthand.ReplaceAllStringFunc(strings.ReplaceAll(code, "; ", "\n"), func(text string) string {
		r, err := asm.ParseRegister(text)
		if err != nil {
			t.Fatal(err)
		}
		return r.String()
	})
	f, err := mir.ReadBody(name, code, target)
	if err != nil {
		t.Fatal(err)
	}
	f.Mode = cmp.Or(c.mode, isa.DefaultMode)
	return f
}

func targetNamed(t *testing.T, name string) isa.Target {
	t.Helper()
	target, err := isa.LookupTarget(name)
	if err != nil {
		t.Fatal(err)
	}
	return target
}

// eachEngine gives a wave of each engine and back end, with p loaded and the lanes of a mask on.
func eachEngine(p *micro.Program, active uint64, run func(engine string, w *exec.Wave)) {
	start := func(engine string, w *exec.Wave) {
		w.Load(p)
		w.Reset(2)
		w.SetScalar(micro.Exec, 2, lane.Word{Val: active & p.Function.Target.AllLanes()})
		run(engine, w)
	}
	start("precise", exec.NewPrecise())
	for _, backend := range kernel.Available() {
		start(backend.String(), exec.NewFast(backend))
	}
}

func placeOf(w *exec.Wave, r isa.Reg) micro.Reg {
	place, _ := w.Program().Locate(prog.Use(r))
	return place.Reg
}

func setLanes(w *exec.Wave, r isa.Reg, value func(n uint32) uint32) {
	var lanes exec.Vec
	for n := range lanes {
		lanes[n] = value(uint32(n))
	}
	w.SetVector(placeOf(w, r), &lanes)
}

func setScalars(w *exec.Wave, first int, words ...uint32) {
	for i, word := range words {
		w.SetScalar(micro.Reg(first+i), 1, lane.Word{Val: uint64(word)})
	}
}

func known(x lane.Word) uint32 { return ifElse(x.Undef == 0, uint32(x.Val), unknown) }

func ownAddress(at sim.Location) lane.Word {
	if at.Space != isa.Global {
		return lane.Word{Undef: 0xffffffff}
	}
	return lane.Word{Val: uint64(uint32(at.Address))}
}

func (c *waveCase) lower(t *testing.T) (*micro.Program, error) {
	options := micro.Options{
		Weakest: true, AtLeast: micro.RegisterCounts{VGPRs: 3}, OpaqueCalls: c.opaque,
		Functions: map[string]*prog.Function{}, Addresses: map[string]uint64{"table": 0x12_3456_7000},
	}
	for name, code := range c.callees {
		options.Functions[name] = c.read(t, name, code)
	}
	p := new(micro.Program)
	return p, p.Lower(c.read(t, "test", c.code), options)
}

func (c *waveCase) check(t *testing.T) {
	p, err := c.lower(t)
	if err != nil {
		if c.stops == "" || !strings.Contains(err.Error(), c.stops) {
			t.Fatal(err)
		}
		return
	}
	for _, in := range p.Instrs {
		casesUse.Add(in.Op.Row)
	}
	active := cmp.Or(c.exec, ^uint64(0))
	eachEngine(p, active, func(engine string, w *exec.Wave) {
		memory := &sim.Sparse{Initial: ownAddress}
		w.Memory = memory
		setLanes(w, isa.V(0, 1), func(n uint32) uint32 { return 1000 + n })
		setLanes(w, isa.V(1, 1), func(n uint32) uint32 { return n })
		setLanes(w, isa.V(2, 1), func(n uint32) uint32 { return 4 * n })
		scratch, _ := micro.ScratchPreload(prog.PrivateSegmentBuffer)
		setScalars(w, 0, scratch[:]...)
		setScalars(w, 32, 0)
		if stop := w.Run(10000); !strings.Contains(stop.String(), cmp.Or(c.stops, "returned")) {
			t.Fatalf("%s: %v", engine, stop)
		}
		for n := 0; c.want != nil && n < p.Function.Target.Lanes; n++ {
			got, want := known(w.Lane(placeOf(w, isa.V(0, 1)), 1, n)), ifElse(active>>n&1 != 0, c.want(uint32(n)), 1000+uint32(n))
			if got != want {
				t.Fatalf("%s: lane %d has %#x, want %#x", engine, n, got, want)
			}
		}
		for address, want := range c.logged {
			if got := known(memory.Read(sim.Location{Space: isa.Global, Address: address})); got != want {
				t.Errorf("%s: %#x holds %#x, want %#x", engine, address, got, want)
			}
		}
	})
}

func checkCases(t *testing.T, cases []waveCase) {
	for _, c := range cases {
		t.Run(c.name, c.check)
	}
}
