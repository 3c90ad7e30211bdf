package micro

import (
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/lane"
)

// The instructions here find their place in LDS through M0, and not through a VGPR.

var (
	fnPopCount  = eachSize(func(mask, _ *lane.Expr) *lane.Func { return valueFunc(mask.PopCount()) })
	fnLowestBit = eachSize(func(mask, _ *lane.Expr) *lane.Func { return valueFunc(mask.AndNot(mask.Sub(lane.K(1)))) })
)

// ldsBase is the address of the dword that the low bits of M0 point to.
func (l *lowerer) ldsBase(bits int) Reg {
	return l.compute(Scalar, fnWiden, l.compute(Scalar, fnAnd[1], l.implicitInput(isa.M0), l.constant(Scalar, 1, 1<<bits-4)))
}

// byLane puts the lanes of at 2^shift bytes apart.
func (l *lowerer) byLane(at address, shift uint64) address {
	at.lo = l.compute(Vector, fnShl, VectorLaneID, l.constant(Vector, 1, shift))
	return at
}

// addressByLane is that of the ADDTID instructions.
func (l *lowerer) addressByLane() address {
	at := l.byLane(l.plainAddress(), 2)
	if at.space == isa.Local {
		at.base = l.ldsBase(16)
	}
	return at
}

// loadToLDS gives each lane one dword of LDS, or four if it loads more than one.
// The instruction's offset counts on both sides.
func (l *lowerer) loadToLDS() {
	t, baseBits, shift := l.prepareTransfer(), 16, uint64(2)
	l.accessAll(&t)
	if l.target.Is(isa.GFX950) {
		baseBits = 18
	}
	if t.result.Words > 1 {
		shift = 4
	}
	at := l.byLane(address{base: l.ldsBase(baseBits), offset: int64(int32(l.in.Field(isa.Offset)))}, shift)
	l.emit(Op{
		Kind: Store, Src: [3]Reg{at.lo, VectorZero, t.result.Reg}, Imm: at.offset, Lanes: l.lanes,
		Access: &Access{Space: isa.Local, Bytes: 4 * int(t.result.Words), Base: at.base, Extra: VectorZero},
	})
}

// countLanes is DS_APPEND and DS_CONSUME. The first active lane does the atomic
// for all, and all get its result.
func (l *lowerer) countLanes(t *transfer) {
	at, words := l.plainAddress(), l.target.MaskWords()
	at.base, at.offset = l.ldsBase(16), at.offset&^3
	if l.target.Is(isa.CDNA3Up | isa.GFX12) {
		// LLVM passes the pointer in M0, which the manuals of these say is not read.
		l.refuseIf(at.base, l.in.Op.Name+" with a base in M0")
	}
	t.data = l.convert(Vector, Place{Scalar, 1, l.compute(Scalar, fnPopCount[words], l.lanes)})
	at.lanes = l.compute(Scalar, fnLowestBit[words], l.lanes)
	l.access(at, t, 0, l.in.Op.Memory.Bytes)
	old := l.temp(Scalar, 1)
	l.emit(Op{Kind: ReadLane, Dst: old, Src: [3]Reg{t.result.Reg, l.firstActiveLane()}, Lanes: l.lanes})
	l.move(t.result, Place{Scalar, 1, old})
}
