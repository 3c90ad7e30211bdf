package equiv

import (
	"fmt"
	"maps"
	"slices"

	"github.com/gcnsim/gcnsim/equiv/input"
	"github.com/gcnsim/gcnsim/exec"
	"github.com/gcnsim/gcnsim/exec/micro"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/lane"
	"github.com/gcnsim/gcnsim/isa/mir"
	"github.com/gcnsim/gcnsim/sim"
)

// A Witness is an input that tells two functions apart, and what it shows.
type Witness struct {
	Input *input.Input `json:"input"`

	// Ending says how "after" fails to end as "before" does. If it is empty,
	// Output and the fields after it give the first wrong value.
	Ending    string        `json:"ending,omitempty"`
	Output    string        `json:"output,omitempty"` // a register, or a place in memory
	Lanes     input.Hex     `json:"lanes,omitempty"`  // in which a vector register is wrong
	Lane      int           `json:"lane"`             // that Expected and Actual are from; -1 if Output has no lanes
	Expected  input.Hex     `json:"expected"`
	Actual    input.Hex     `json:"actual"`
	Undefined bool          `json:"undefined,omitempty"` // Actual is just one of the values that it may have
	Location  *sim.Location `json:"-"`                   // of Output, if that is in memory

	// Culprit is the first instruction of "after" whose result goes wrong.
	Culprit        string `json:"culprit,omitempty"`
	CulpritOpcode  string `json:"culprit_opcode,omitempty"`
	CulpritChanged bool   `json:"culprit_changed,omitempty"` // the pass touched it
	// Erratum is set if the difference comes only from DPP shuffling src1 of this
	// reversed integer opcode, which is reported from hardware and is in no manual.
	Erratum string `json:"erratum,omitempty"`
}

// Summary is the wrong result in one line.
func (w *Witness) Summary() string {
	if w.Ending != "" {
		return w.Ending
	}
	where, actual := w.Output, w.Actual.String()
	if w.Lane != scalarLane {
		where += fmt.Sprint(" lane ", w.Lane)
	}
	if w.Undefined {
		actual = "undefined"
	}
	return fmt.Sprintf("%s is %s, not %v", where, actual, w.Expected)
}

func (c *Checker) explain(in *input.Input, found differences) *Witness {
	w := &Witness{Input: in.Clone(), Ending: found.ending, Lane: scalarLane}
	var luck chance
	if len(found.spots) > 0 {
		first := slices.MinFunc(slices.Collect(maps.Keys(found.spots)), func(a, b spot) int { return found.spots[a].order - found.spots[b].order })
		wrong := found.spots[first]
		w.Output, w.Lane, luck.rubbish = first.String(), first.lane, wrong.rubbish
		if first.isMemory() {
			w.Location = &first.address
		}
		w.Expected, w.Actual = input.Hex(wrong.expected.Val), input.Hex(wrong.actual.Val)
		w.Undefined = (wrong.expected.Val^wrong.actual.Val)&^(wrong.expected.Undef|wrong.actual.Undef) == 0
		for s := range found.spots {
			if s.lane != scalarLane && s.output == first.output && s.probe == first.probe && s.visit == first.visit && s.word == first.word {
				w.Lanes |= 1 << s.lane
			}
		}
	}
	if index := c.findCulprit(in, luck, w); index >= 0 {
		culprit := c.change.After.Instrs[index]
		w.Culprit, w.CulpritOpcode, w.CulpritChanged = mir.FormatInstr(c.after, culprit), culprit.Op.Name, c.change.After.Touched[index]
	}
	w.Erratum = c.erratum(in, w.CulpritOpcode)
	return w
}

// erratum names a changed opcode, the culprit if it can, whose erratum alone
// makes the difference on an input.
func (c *Checker) erratum(in *input.Input, culprit string) (opcode string) {
	for _, op := range slices.Concat(c.change.Before.Opcodes(), c.change.After.Opcodes()) {
		if op.Takes(isa.DPPControl) && op.ShufflesSrc1On(c.after.Target) && (opcode == "" || op.Name == culprit) {
			opcode = op.Name
		}
	}
	if opcode == "" || !c.runBefore(in, micro.WithoutErratum) || !c.differences(in).isEmpty() {
		return ""
	}
	return opcode
}

// A product is a word that some instruction computed, in a lane or as a scalar.
type product struct {
	lane  int
	value lane.Word
}

// A productSet has a bit for each hash. A rare collision only blurs the explanation.
type productSet [1 << 14]uint64

func (x product) hash() uint64 {
	return exec.Mix(x.value.Val^x.value.Undef<<32+uint64(x.lane)<<57) >> (64 - 20)
}

func (s *productSet) add(x product)      { s[x.hash()/64] |= 1 << (x.hash() % 64) }
func (s *productSet) has(x product) bool { return s[x.hash()/64]>>(x.hash()%64)&1 != 0 }

// findCulprit picks the first instruction of "after" that computes something
// that "before" never does, and that matters to the wrong output. Failing that,
// it is a changed one, or -1.
func (c *Checker) findCulprit(in *input.Input, luck chance, w *Witness) (index int32) {
	if !c.runBefore(in, 0) {
		return -1
	}
	p, known := &c.precise, new(productSet)
	p.before.watch(in, chance{}, c.beforeLimit(in), func(op *micro.Op) bool {
		p.before.eachProduct(op, known.add)
		return true
	})
	var novel, changed []int32
	note := func(list *[]int32, instr int32) {
		isOwn := 0 <= instr && int(instr) < len(c.change.After.Instrs) // and no callee's
		if isOwn && len(*list) < maxSuspects && !slices.Contains(*list, instr) && c.change.After.Instrs[instr].Op.Kind != isa.ImplicitDef {
			*list = append(*list, instr)
		}
	}
	p.after.watch(in, luck, afterLimit(p.before), func(op *micro.Op) bool {
		if c.change.After.Touches(op.Instr) {
			note(&changed, op.Instr)
		}
		p.after.eachProduct(op, func(x product) {
			if op.Instr >= 0 && !known.has(x) && (x.value.Undef == 0 || w.Undefined) {
				note(&novel, op.Instr)
			}
		})
		return len(novel) < maxSuspects
	})
	for _, suspect := range slices.Concat(novel, changed) {
		if c.matters(in, luck, suspect, w) {
			return suspect
		}
	}
	return append(changed, -1)[0]
}

const maxSuspects = 8

// matters reports whether the wrong value depends on an instruction. An
// undefined value, or a wrong ending, may depend on any.
func (c *Checker) matters(in *input.Input, luck chance, instr int32, w *Witness) (depends bool) {
	p := &c.precise
	if w.Undefined || w.Ending != "" {
		return true
	}
	p.after.wave.PressOn = false
	defer func() { p.after.wave.PressOn = true }()
	cause := p.after.watch(in, luck, afterLimit(p.before), func(op *micro.Op) bool {
		if op.Instr == instr {
			p.after.wave.Spoil(op)
		}
		return true
	})
	if cause != exec.Exited || !p.matchExits() {
		return true
	}
	p.eachSpot(func(s spot, _, after lane.Word) {
		depends = depends || after.Undef != 0 && s.lane == w.Lane && s.String() == w.Output
	})
	return depends
}

// eachProduct yields what op, which has just run, left in the program's registers.
func (m *machine) eachProduct(op *micro.Op, visit func(product)) {
	defined := func(x lane.Word) lane.Word { return lane.Word{Val: x.Ones(), Undef: x.Undef} }
	dst, hasFlag := op.Result()
	if hasFlag && op.Kind == micro.VectorALU && !micro.IsScalarTemp(op.Flag) {
		visit(product{scalarLane, defined(m.wave.Scalar(op.Flag, 1))})
	}
	for r := dst.Reg; r < dst.Reg+micro.Reg(dst.Words); r++ {
		switch {
		case dst.File == micro.Scalar && !micro.IsScalarTemp(r):
			visit(product{scalarLane, defined(m.wave.Scalar(r, 1))})
		case dst.File != micro.Scalar && !micro.IsVectorTemp(r):
			for n := range exec.EachLane(m.wave.Mask(op.Lanes).Val) {
				visit(product{n, defined(m.wave.Lane(r, 1, n))})
			}
		}
	}
}
