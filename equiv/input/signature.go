package input

import (
	"slices"
	"strings"

	"github.com/gcnsim/gcnsim/exec"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// A signature is what a function's ABI and code say about the inputs that are
// legal, and about those that are of any use.
type signature struct {
	isKnown, isLaunched       bool
	loops, waits, usesBuffers bool
	mayAlias                  bool // nothing in the code claims that its pointers differ
}

func signatureOf(f *prog.Function) signature {
	abi := f.ABI
	if len(abi.Params) == 0 && !f.Compiled {
		return signature{}
	}
	s := signature{isKnown: true, isLaunched: abi.Convention == prog.Kernel && len(abi.Preloads) > 0, mayAlias: true}
	for b, in := range f.Instrs {
		s.loops = s.loops || slices.ContainsFunc(f.Blocks[b].Succs, func(succ int) bool { return succ <= b })
		s.waits = s.waits || in.Op.Kind == isa.Barrier
		s.usesBuffers = s.usesBuffers || in.Op.Takes(isa.Resource)
		isInvariant := strings.Contains(in.MemRefs, "invariant") && !strings.Contains(in.MemRefs, "addrspace 4")
		s.mayAlias = s.mayAlias && !isInvariant && !strings.Contains(in.MemRefs, "!")
	}
	return s
}

// LLVM's numbers for the address spaces.
const (
	globalSpace     = 1
	regionSpace     = 2
	localSpace      = 3
	privateSpace    = 5
	constant32Space = 6
	resourceSpace   = 8
)

// PrivateBuffers is the private address from which the caller's objects lie,
// far above the function's own frame.
const PrivateBuffers = 1 << 24

// PointsToStack reports whether a function is given pointers into PrivateBuffers.
func PointsToStack(abi *prog.ABI) bool {
	return slices.ContainsFunc(abi.Params, func(p prog.Param) bool { return p.IsPointer && p.AddrSpace == privateSpace })
}

// A caller makes up the arguments of one input.
type caller struct {
	*Source
	n     int
	state uint64
	theme Style
}

func (c *caller) random(place int) uint64 { return exec.Mix(c.state + uint64(place+1)<<32) }

// memoryThemes replace the input's theme in memory. Tiny numbers read as floats
// are all but zero, so small sizes must also meet other contents.
var memoryThemes = [...]Style{Random, Float, Mixed, Tiny, Small, Float, Aligned, Boundary, Halves, Tiny, Random}

// conform makes the current input one that the function's signature allows.
func (s *Source) conform(n int, state uint64, theme Style) {
	c, in := caller{s, n, state, theme}, &s.current
	in.Memory.Style = memoryThemes[n%len(memoryThemes)]
	if s.signature.isLaunched {
		c.launch()
	} else if s.function.ABI.Convention != prog.Kernel {
		c.passPreloads()
		c.passParams()
	}
}

// value is a parameter's words in one lane.
func (c *caller) value(index, lane int) []uint32 {
	p := &c.function.ABI.Params[index]
	words, choice := make([]uint32, min((p.Bits+31)/32, maxParamWords)), c.random(index)
	isResource := p.IsPointer && p.AddrSpace == resourceSpace ||
		c.signature.usesBuffers && p.Bits == 128 && p.ElemBits == 32 && !p.IsFloat && (p.InReg || c.signature.isLaunched) && c.n%4 != 3
	if isResource {
		const plainDwords = 0x31027fac
		address := bufferAddress(index)
		return []uint32{uint32(address), uint32(address >> 32), [...]uint32{^uint32(0), 1 << 20, 256}[choice%3], plainDwords}
	}
	if p.IsPointer {
		address := c.pointer(index, lane)
		copy(words, []uint32{uint32(address), uint32(address >> 32)})
		return words
	}
	style := c.styleOf(p, choice)
	for i := range words {
		words[i] = style.value(exec.Mix(choice+uint64(lane)<<16+uint64(i)), c.constants)
	}
	if isSize := !p.IsFloat && p.ElemBits == 0 && (style == Tiny || style == Small); isSize && len(words) > 0 {
		clear(words[1:])
		if c.signature.loops && c.n%4 != 3 {
			words[0]++ // a loop that is skipped shows little
		}
	}
	return words
}

const maxParamWords = 1024

func (c *caller) styleOf(p *prog.Param, choice uint64) Style {
	switch isShort := p.Bits == 16 || p.ElemBits == 16; {
	case p.IsFloat && c.n%2 == 1 && isShort:
		return Halves
	case p.IsFloat && c.n%2 == 1:
		return Float
	case !p.IsFloat && c.signature.loops && c.n%8 != 7:
		return [...]Style{Tiny, Small, Tiny}[c.n%3]
	case choice>>32&3 == 0 && c.theme != Tiny:
		return Style(choice >> 40 % uint64(numStyles))
	}
	return c.theme
}

// bufferAddress leaves so much room between buffers that no 32-bit index reaches the next.
func bufferAddress(index int) uint64 { return uint64(8+index%1024) << 37 }

// pointer gives each parameter a buffer, and each lane a part of it.
func (c *caller) pointer(index, lane int) uint64 {
	abi := c.function.ABI
	p := &abi.Params[index]
	align := uint64(max(p.Align, 256))
	switch p.AddrSpace {
	case privateSpace:
		return PrivateBuffers + uint64(index%128)<<16
	case localSpace, regionSpace:
		before, all := 0, 0
		for i, other := range abi.Params {
			if other.IsPointer && other.AddrSpace == p.AddrSpace {
				if all++; i < index {
					before++
				}
			}
		}
		room := max(ldsBytes-abi.LDSBytes, 0) / (all + 1)
		return uint64(abi.LDSBytes+room/2+before*room)&^(align-1) + uint64(lane*(room/isa.MaxLanes))&^uint64(max(p.Align, 16)-1)
	case constant32Space:
		return uint64(1+index%64)<<24 + uint64(lane)*4*align
	}
	if c.signature.mayAlias && !p.NoAlias && p.AddrSpace <= globalSpace && c.n%8 == 5 {
		index = 0
		if first := abi.Params[0]; first.NoAlias || first.AddrSpace > globalSpace {
			index = len(abi.Params)
		}
	}
	address := bufferAddress(index) + uint64(lane)*4*align
	if c.random(-2-index)&3 == 0 {
		address -= align // just below a 4 GiB boundary, where address arithmetic carries
	}
	return address
}

const ldsBytes = 64 << 10

// set gives a register its value in each lane, if it is live in.
func (c *caller) set(r isa.Reg, value func(lane int) uint32) {
	i := slices.IndexFunc(c.current.Registers, func(live Register) bool { return live.Reg == r })
	if i < 0 {
		return
	}
	if r.File == isa.SGPR {
		c.current.Registers[i].Scalar = value(0)
		return
	}
	lanes := new(exec.Vec)
	for n := range lanes {
		lanes[n] = value(n)
	}
	c.current.Registers[i].Lanes = lanes
}

// passPreloads gives a callable function what its caller hands on from the launch.
func (c *caller) passPreloads() {
	abi := c.function.ABI
	for _, p := range abi.Preloads {
		if !slices.Contains(abi.LiveIns, p.Reg) {
			continue // tests use these registers for anything
		}
		switch p.What {
		case prog.DispatchPtr, prog.QueuePtr, prog.ImplicitArgPtr:
			address := bufferAddress(len(abi.Params) + 1 + int(p.What))
			c.set(p.Reg.Slice(0, 1), func(int) uint32 { return uint32(address) })
			c.set(p.Reg.Slice(1, 1), func(int) uint32 { return uint32(address >> 32) })
		case prog.WorkGroupIDX, prog.WorkGroupIDY, prog.WorkGroupIDZ:
			c.set(p.Reg, func(int) uint32 { return uint32(c.random(-1)>>p.What) & 3 })
		case prog.WorkItemIDX:
			c.set(p.Reg, func(lane int) uint32 { return uint32(lane) })
		}
	}
}

// passParams follows the calling convention: inreg parameters take SGPRs, and
// the others VGPRs and then the stack.
func (c *caller) passParams() {
	f, in := c.function, &c.current
	for _, object := range f.Stack {
		for object.Fixed && !object.Spill && 4*len(in.Stack) < min(object.Offset+object.Size, maxStackArguments) {
			in.Stack = append(in.Stack, c.theme.value(c.random(-len(in.Stack)-1024), c.constants))
		}
	}
	sgpr, vgpr, numVGPRs := ArgumentRegisters(f.ABI)
	onStack := 0
	for index := range f.ABI.Params {
		p := &f.ABI.Params[index]
		if p.ByValue {
			onStack = len(in.Stack) // its size is not known, nor then the place of what follows
			continue
		}
		var lanes [isa.MaxLanes][]uint32
		isUniform := p.InReg || c.random(index)>>60 == 0
		for n := range lanes {
			if lanes[n] = lanes[0]; n == 0 || !isUniform {
				lanes[n] = inRegisters(p, f.Target, c.value(index, n))
			}
		}
		for i, first := range lanes[0] {
			word := func(lane int) uint32 { return lanes[lane][i] }
			switch {
			case p.InReg:
				c.set(isa.S(sgpr, 1), word)
				sgpr++
			case vgpr < numVGPRs:
				c.set(isa.V(vgpr, 1), word)
				vgpr++
			case onStack < len(in.Stack):
				in.Stack[onStack] = first
				onStack++
			}
		}
	}
}

const maxStackArguments = 1 << 16

// ArgumentRegisters gives the first SGPR and VGPR that a function's parameters
// take, and the VGPR that they stop short of.
func ArgumentRegisters(abi *prog.ABI) (sgpr, vgpr, endVGPR int) {
	if abi.Convention == prog.Shader {
		return 0, 0, isa.NumVGPRs
	}
	sgpr, endVGPR = 4, 32
	for _, p := range abi.Preloads {
		if p.Reg.File == isa.SGPR {
			sgpr = max(sgpr, int(p.Reg.End()))
		} else {
			endVGPR = min(endVGPR, int(p.Reg.Index))
		}
	}
	return sgpr, 0, endVGPR
}

// inRegisters spreads a value over the registers that carry it.
func inRegisters(p *prog.Param, t isa.Target, words []uint32) []uint32 {
	switch spare := 32 - p.Bits; {
	case p.ElemBits > 0 && (p.ElemBits < 16 || p.ElemBits == 16 && t.Is(isa.GFX6To7)):
		elements := make([]uint32, min(p.Bits, 32*len(words))/p.ElemBits)
		for i := range elements {
			elements[i] = words[i*p.ElemBits/32] >> (i * p.ElemBits % 32)
		}
		return elements
	case spare <= 0 || len(words) == 0:
	case p.SignExt:
		words[0] = uint32(int32(words[0]<<spare) >> spare)
	case p.ZeroExt:
		words[0] = words[0] << spare >> spare
	}
	return words
}
