package input

import (
	"cmp"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/gcnsim/gcnsim/exec"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/flow"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// A Source makes the inputs of one function after another. An input depends
// on the seed, the function's name and constants, and its own number. Drawing
// one costs little, because registers point into a pool of ready vectors.
type Source struct {
	seed uint64
	pool [numStyles][poolSize]*exec.Vec // filled as needed

	function  *prog.Function
	signature signature
	salt      uint64
	liveIns   []isa.Reg
	blank     []Register // the words of the live-ins
	masks     []int      // where in those a lane mask may start
	constants []uint32
	own       [numOwnVectors]exec.Vec // of the function's constants
	ownReady  [numOwnVectors]bool
	current   Input
}

const (
	poolSize      = 16
	numOwnVectors = 2
	maxConstants  = 64
)

// NewSource starts a source.
func NewSource(seed uint64) *Source { return &Source{seed: exec.Mix(seed + 1)} }

// Start turns s to a function.
func (s *Source) Start(f *prog.Function) {
	s.function, s.signature, s.salt = f, signatureOf(f), s.seed+xxhash.Sum64String(f.Name)
	s.liveIns, s.constants, s.ownReady = s.liveIns[:0], s.constants[:0], [numOwnVectors]bool{}
	settled := neverInputs
	for _, r := range f.Blocks[0].LiveIns {
		if !r.Overlaps(isa.Exec) {
			s.liveIns = append(s.liveIns, r)
			settled.Add(r)
		}
	}
	for _, in := range f.Instrs {
		s.noteUnlisted(in, &settled)
		s.noteConstants(in)
	}
	s.blank, s.masks = s.blank[:0], s.masks[:0]
	for _, r := range s.liveIns {
		if r.File == isa.SGPR && int(r.Words) == f.Target.MaskWords() && r != isa.SCC {
			s.masks = append(s.masks, len(s.blank))
		}
		for word := range int32(r.Words) {
			s.blank = append(s.blank, Register{Reg: isa.Reg{File: r.File, Index: r.Index + word, Words: 1}})
		}
	}
}

var neverInputs = func() (set flow.PhysSet) {
	set.Add(isa.Exec)
	set.Add(isa.ModeReg)
	set.Add(isa.S(int(isa.Null.Index), int(isa.PrivateRsrcReg.Index-isa.Null.Index)))
	return set
}()

// noteUnlisted adds to the live-ins what is read before anything writes it. Some
// registers need no listing.
func (s *Source) noteUnlisted(in *prog.Instr, settled *flow.PhysSet) {
	writes := false
	for i := len(in.Ops) - 1; i >= 0; i-- {
		switch o := &in.Ops[i]; {
		case !o.Reg.IsPhysical():
		case o.IsDef():
			writes = true
		case !settled.Has(o.Reg) && o.IsUse() && !o.Has(prog.Undef):
			s.liveIns = append(s.liveIns, o.Reg)
			settled.Add(o.Reg)
		}
	}
	for i := 0; writes && i < len(in.Ops); i++ {
		if o := &in.Ops[i]; o.IsDef() {
			settled.Add(o.Reg)
		}
	}
}

func (s *Source) noteConstants(in *prog.Instr) {
	for role := isa.Src0; role <= isa.Src2 && len(s.constants) < maxConstants; role++ {
		if o := in.Arg(role); o != nil && o.IsImm() {
			if s.constants = append(s.constants, uint32(o.Imm)); !isa.Fits(o.Imm, 32) {
				s.constants = append(s.constants, uint32(o.Imm>>32))
			}
		}
	}
}

// themes gives each input a prevailing style. Many paths are taken only if all
// registers are small at once, or all are floats.
var themes = [...]Style{Random, Tiny, Mixed, Small, Constants, Float, Boundary, Tiny, Mixed, Random, Small, NearTop, Constants, Halves, Boundary, Mixed}

// Input is input number n. It is good until the next call.
func (s *Source) Input(n int) *Input {
	state := exec.Mix(s.salt + uint64(n))
	theme := themes[n%len(themes)]
	in := &s.current
	in.Exec, in.Memory, in.Registers = s.execMask(n, state), Memory{Seed: state, Style: theme}, append(in.Registers[:0], s.blank...)
	s.drawRegisters(state, theme)
	if in.Stack, in.Launch, in.Steps = nil, nil, 0; s.signature.isKnown {
		s.conform(n, state, theme)
	}
	return in
}

// Adapt fits an input that was made for another version of the function: it
// drops the registers that are not live in, and fills in those that are missing.
func (s *Source) Adapt(given *Input) *Input {
	in := s.Input(0)
	in.Exec, in.Memory = cmp.Or(given.Exec&s.function.Target.AllLanes(), in.Exec), given.Memory
	if in.Stack, in.Steps = given.Stack, given.Steps; in.Launch != nil && given.Launch != nil {
		in.Launch = given.Launch
	}
	for i, r := range in.Registers {
		if known := slices.IndexFunc(given.Registers, func(g Register) bool { return g.Reg == r.Reg }); known >= 0 {
			in.Registers[i] = given.Registers[known]
		}
	}
	return in
}

// execMask is never empty. Every fourth is full, and a kernel's is a prefix.
func (s *Source) execMask(n int, state uint64) uint64 {
	target, random := s.function.Target, exec.Mix(^state)
	var lanes uint64
	switch {
	case n%4 == (n/len(themes)+1)%4:
	case s.function.ABI.Convention == prog.Kernel:
		lanes = target.AllLanes() >> (random % uint64(target.Lanes))
	case n == 0:
		lanes = random | state
	default:
		lanes = mask(random, state)
	}
	if lanes &= target.AllLanes(); lanes == 0 {
		return target.AllLanes()
	}
	return lanes
}

func (s *Source) drawRegisters(state uint64, theme Style) {
	registers := s.current.Registers
	styles, strays := [4]Style{theme, theme, theme, theme}, theme != Tiny
	for i := range registers {
		r := &registers[i]
		random := exec.Mix(state + uint64(r.Reg.Index)<<3 + uint64(r.Reg.File))
		if strays {
			styles[0] = Style(random >> 8 % uint64(numStyles))
		}
		switch style, index := styles[random&3], int(random>>32%poolSize); {
		case r.Reg.File != isa.SGPR:
			if r.Lanes = s.pool[style][index]; r.Lanes == nil {
				r.Lanes = s.vector(style, index)
			}
		case r.Reg.Index == isa.SCC.Index:
			r.Scalar = uint32(random >> 63)
		default:
			r.Scalar = style.value(exec.Mix(random), s.constants)
		}
	}
	for _, first := range s.masks {
		s.maybeMask(registers[first:][:s.function.Target.MaskWords()], exec.Mix(state-uint64(registers[first].Reg.Index)-1))
	}
}

// maybeMask makes a scalar of the right size look like a lane mask now and then.
func (s *Source) maybeMask(words []Register, random uint64) {
	const numMasks = 6
	if choice := random & 15; choice < numMasks {
		active, other := s.current.Exec, mask(random, exec.Mix(random))
		masks := [numMasks]uint64{0, ^uint64(0), active, ^active, active & other, other}
		for i := range words {
			words[i].Scalar = uint32(masks[choice] >> (32 * i))
		}
	}
}

// The first vectors of each style in the pool have more structure than the rest.
const (
	uniformVector = iota // one value in all lanes
	risingVector         // one value, plus the lane number
)

func (s *Source) vector(style Style, index int) *exec.Vec {
	if style == Constants {
		index %= numOwnVectors
		if !s.ownReady[index] {
			s.ownReady[index] = true
			fill(&s.own[index], style, s.salt+uint64(index)<<8, s.constants)
		}
		return &s.own[index]
	}
	if s.pool[style][index] == nil {
		v := new(exec.Vec)
		fill(v, style, s.seed+uint64(style)<<16+uint64(index)<<8, nil)
		for n := range v {
			switch {
			case index == uniformVector:
				v[n] = v[0]
			case index == risingVector && style != Tiny:
				v[n] = v[0] + uint32(n)
			}
		}
		s.pool[style][index] = v
	}
	return s.pool[style][index]
}

func fill(v *exec.Vec, style Style, seed uint64, constants []uint32) {
	for n := range v {
		v[n] = style.value(exec.Mix(seed+uint64(n)), constants)
	}
}
