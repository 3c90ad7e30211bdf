package micro

import (
	"math/bits"
	"sync"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/lane"
)

var (
	// fnLaneAt is the lane at the byte address A + B; fnLaneInHalfAt stays in the half of lane C.
	fnLaneAt       = valueFunc(a32.Add(b32).LShr(lane.K(2)))
	fnLaneInHalfAt = valueFunc(bitsOf(a32.Add(b32), 2, 5).Or(c32.And(lane.K(32))))
	// fnNibbleFor is the one of A's sixteen nibbles that is for lane B.
	fnNibbleFor = valueFunc(a64.LShr(b32.Shl(lane.K(2))).Trunc(32))
)

// permute lowers the instructions that move a VGPR's values among its lanes.
func (l *lowerer) permute() {
	var result Reg
	switch op := l.in.Op; op.Kind {
	case isa.Swizzle:
		result = l.swizzle()
	case isa.Permute:
		data, targets := l.read(Vector, l.in.Arg(isa.Data0), 1), l.addressedLanes()
		result = l.emit(Op{Kind: Scatter, Dst: l.temp(Vector, 1), Src: [3]Reg{data, targets}, Lanes: l.lanes}).Dst
	case isa.BackwardPermute:
		result = l.gather(l.orElse(l.lanes, l.read(Vector, l.in.Arg(isa.Data0), 1), VectorZero), 1, l.addressedLanes())
	case isa.PermuteRow:
		result = l.permuteRow()
	case isa.PermuteHalves:
		if l.target.Lanes == 32 {
			return
		}
		result = l.gather(l.allLanesOf(isa.Src0), 1, l.laneXor(32))
	default:
		l.swapRows()
		return
	}
	l.write(l.in.Arg(isa.Dst), Place{Vector, 1, result})
}

func (l *lowerer) gather(x Reg, words int, sources Reg) Reg {
	result := l.temp(Vector, words)
	for i := range Reg(words) {
		l.emit(Op{Kind: Gather, Dst: result + i, Src: [3]Reg{x + i, sources}, Lanes: l.lanes})
	}
	return result
}

func (l *lowerer) laneXor(distance int) Reg {
	return l.compute(Vector, fnXor[1], VectorLaneID, l.constant(Vector, 1, uint64(distance)))
}

// orElse is x in the lanes of a mask, and otherwise in all the others, active or not.
func (l *lowerer) orElse(mask, x, otherwise Reg) Reg {
	choice := l.apply(Vector, fnSelect[1], mask, x, otherwise)
	choice.Lanes = AllLanes
	return choice.Dst
}

// allLanesOf reads an operand for the sake of its inactive lanes too.
func (l *lowerer) allLanesOf(role isa.Role) Reg {
	o := l.in.Arg(role)
	return l.orElse(l.readableLanes(o), l.read(Vector, o, 1), VectorUndefined)
}

// addressedLanes are those that the LDS permutes name. gfx10 and gfx11 treat a wave of 64 as two.
func (l *lowerer) addressedLanes() Reg {
	fn := fnLaneAt
	if l.target.Is(isa.GFX10 | isa.GFX11) {
		fn = fnLaneInHalfAt
	}
	return l.compute(Vector, fn, l.read(Vector, l.in.Arg(isa.VAddr), 1), l.constant(Vector, 1, uint64(l.in.Field(isa.Offset))), VectorLaneID)
}

func (l *lowerer) swizzle() Reg {
	const hasMoreModes = isa.GFX9Up
	pattern := uint16(l.in.Field(isa.Offset))
	if pattern >= swizzleRotates && !l.target.Is(hasMoreModes) {
		pattern &= swizzleQuads | 0xff
	}
	if l.in.Field(isa.GDS) != 0 {
		l.unsupported("%s with gds", l.in.Op.Name)
	}
	source := l.read(Vector, l.in.Arg(isa.Data0), 1)
	return l.emit(Op{
		Kind: Shuffle, Dst: l.temp(Vector, 1), Flag: l.temp(Scalar, 2), Src: [3]Reg{source, VectorZero},
		Perm: swizzlePermutation(pattern), Imm: -1, Cond: l.lanes, Lanes: l.lanes,
	}).Dst
}

// The first pattern of each of ds_swizzle's modes, but for that of bit masks.
const (
	swizzleQuads   = 0x8000
	swizzleRotates = 0xc000
	swizzleFFT     = 0xe000
)

var swizzles sync.Map

func swizzlePermutation(pattern uint16) *Permutation {
	if known, ok := swizzles.Load(pattern); ok {
		return known.(*Permutation)
	}
	perm := &Permutation{Fed: ^uint64(0)}
	for n := range perm.Source {
		perm.Source[n] = uint8(n&32 | swizzleSource(int(pattern), n&31)&31)
	}
	known, _ := swizzles.LoadOrStore(pattern, perm)
	return known.(*Permutation)
}

func swizzleSource(pattern, n int) int {
	low, middle, high := pattern&31, pattern>>5&31, pattern>>10&31
	switch {
	case pattern >= swizzleFFT:
		return int(bits.Reverse8(uint8(n))>>3)>>bits.OnesCount(uint(low)) | n&low
	case pattern >= swizzleRotates && high&1 != 0:
		return n&low | (n-middle)&^low
	case pattern >= swizzleRotates:
		return n&low | (n+middle)&^low
	case pattern >= swizzleQuads:
		return n&^3 | pattern>>(2*(n&3))&3
	}
	return (n&low | middle) ^ high
}

// permuteRow treats an inactive source as DPP does.
func (l *lowerer) permuteRow() Reg {
	isOn := func(i int) bool { return l.in.Field(isa.Mods(i))&isa.ModOpSel != 0 || l.in.Field(isa.OpSel)>>i&1 != 0 }
	fetchesInactive, boundCtrl := isOn(0), isOn(1)
	selectors, row := l.read(Vector, l.in.Arg(isa.Src1), 1), VectorLaneID
	if high := l.in.Arg(isa.Src2); high != nil {
		both := l.temp(Vector, 2)
		l.move(Place{Vector, 1, both}, Place{Vector, 1, selectors})
		l.move(Place{Vector, 1, both + 1}, Place{Scalar, 1, l.read(Scalar, high, 1)})
		selectors = l.compute(Vector, fnNibbleFor, both, VectorLaneID)
	}
	if l.in.Op.Has(isa.CrossesRows) {
		row = l.laneXor(16)
	}
	sources := l.compute(Vector, fnBlend, selectors, row, l.constant(Vector, 1, 15))
	if fetchesInactive {
		return l.gather(l.allLanesOf(isa.Src0), 1, sources)
	}
	result := l.gather(l.orElse(l.lanes, l.read(Vector, l.in.Arg(isa.Src0), 1), VectorZero), 1, sources)
	if boundCtrl {
		return result
	}
	isActive := l.gather(l.orElse(l.lanes, l.constant(Vector, 1, 1), VectorZero), 1, sources)
	return l.choose(Vector, 1, l.test(Vector, fnDiffers[1], isActive, VectorZero), result, l.previousWord())
}

// swapRows exchanges the upper rows of one register with the lower rows of
// another. The manual does not say what an inactive partner gives without fi.
func (l *lowerer) swapRows() {
	distance, upper := 32, uint64(0xffffffff00000000)
	if l.in.Op.Has(isa.CrossesRows) {
		distance, upper = 16, 0xffff0000ffff0000
	}
	read := func(role isa.Role) Reg {
		if l.in.Field(isa.FetchInactive) != 0 {
			return l.allLanesOf(role)
		}
		return l.orElse(l.lanes, l.read(Vector, l.in.Arg(role), 1), VectorUndefined)
	}
	first, second, partners := read(isa.Old), read(isa.Src0), l.laneXor(distance)
	l.write(l.in.Arg(isa.Dst), Place{Vector, 1, l.choose(Vector, 1, l.maskConstant(upper), l.gather(second, 1, partners), first)})
	l.write(l.in.Arg(isa.SecondDst), Place{Vector, 1, l.choose(Vector, 1, l.maskConstant(upper), second, l.gather(first, 1, partners))})
}
