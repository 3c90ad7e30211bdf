package micro

import (
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/lane"
)

// A buffer instruction finds its memory through a descriptor of four words: a
// 48-bit base, with the stride and the swizzle switch above it, the number of
// records, and flags.

func bitsOf(x *lane.Expr, offset, count int) *lane.Expr {
	return x.LShr(lane.K(offset)).And(lane.K(1<<count - 1))
}

func isSet(x *lane.Expr) *lane.Expr { return x.Ne(lane.K(0)) }

func strideOf(word1 *lane.Expr) *lane.Expr       { return bitsOf(word1, 16, 14) }
func addsLaneID(word3 *lane.Expr) *lane.Expr     { return isSet(bitsOf(word3, 23, 1)) }
func unlimitedIf(c, limit *lane.Expr) *lane.Expr { return c.Select(lane.K(1<<33), limit.ZExt(64)) }

// A descriptorFormat is how some targets read a descriptor.
type descriptorFormat struct {
	on isa.Arch
	// layout packs for fnBufferOffset what words 1 and 3, in A and B, say.
	layout *lane.Func
	// The limits are the first index and offset out of range, from words 2
	// and 3 in A, word 1 in B and soffset in C. Before gfx10 they are nil.
	indexLimit, offsetLimit *lane.Func
}

var descriptorFormats = []descriptorFormat{
	newFormat(isa.GFX6To8, 31, bitsOf(b32, 19, 2).Add(lane.K(1))),
	newFormat(isa.GFX9, 31, lane.Const(32, 2)),
	newFormat(isa.GFX10, 31, lane.Const(32, 2)),
	newFormat(isa.GFX11Up, 30, bitsOf(a32, 30, 2).Add(lane.K(1))),
}

// newFormat takes the lowest of the bits of word 1 that switch swizzling on,
// and the logarithm of a swizzled element's size.
func newFormat(on isa.Arch, swizzleBit int, element *lane.Expr) descriptorFormat {
	isSwizzled := func(word1 *lane.Expr) *lane.Expr { return isSet(word1.LShr(lane.K(swizzleBit))) }
	// With one index to a group, the swizzled formula is the linear one.
	group := isSwizzled(a32).Select(bitsOf(b32, 21, 2).Add(lane.K(3)), lane.K(0))
	layout := strideOf(a32).Or(element.Shl(lane.K(20))).Or(group.Shl(lane.K(24))).Or(addsLaneID(b32).ZExt(32).Shl(lane.K(31)))
	format := descriptorFormat{on: on, layout: valueFunc(layout)}
	if on&isa.GFX10Up == 0 {
		return format
	}
	const structured, indexOnly, emptyOnly, raw = 0, 1, 2, 3
	records, stride := a64.Trunc(32), strideOf(b32)
	check := bitsOf(a64.LShr(lane.K(32)).Trunc(32), 28, 2)
	check = check.Eq(lane.K(raw)).And(isSwizzled(b32)).And(isSet(stride)).Select(lane.K(structured), check)
	is := func(kind int) *lane.Expr { return check.Eq(lane.K(kind)) }
	format.indexLimit = valueFunc(unlimitedIf(is(raw).Or(is(emptyOnly).And(isSet(records))), records))
	format.offsetLimit = valueFunc(unlimitedIf(is(indexOnly).Or(is(emptyOnly)), is(raw).Select(records.Sub(records.MinU(c32)), stride)))
	return format
}

var (
	// fnBufferBase adds B to the base in words 0 and 1.
	fnBufferBase = valueFunc(a64.And(lane.K(1<<48 - 1)).Add(b32.ZExt(64)))
	// fnRawLimit is the offsetLimit before gfx10.
	fnRawLimit = valueFunc(unlimitedIf(addsLaneID(a64.LShr(lane.K(32)).Trunc(32)), a64.Trunc(32)))
	// fnIsBelow tests A + C against the limit B.
	fnIsBelow = flagFunc(a32.ZExt(64).Add(c32.ZExt(64)).LtU(b64))
	// fnBufferIndex adds the lane, B, to the index A if the layout C says so.
	fnBufferIndex = valueFunc(a32.Add(b32.And(c32.AShr(lane.K(31)))))
	// fnBufferOffset places index A and offset B under the layout C.
	fnBufferOffset = func() *lane.Func {
		stride, element, group := bitsOf(c32, 0, 14), bitsOf(c32, 20, 3), bitsOf(c32, 24, 3)
		index, offset := a32.LShr(group), b32.LShr(element).Shl(element)
		within := a32.Sub(index.Shl(group)).Shl(element).Add(b32.Sub(offset))
		return valueFunc(index.Mul(stride).Add(offset).Shl(group).Add(within))
	}()
	// fnDwordsInRange has a bit for each dword from offset A on that is within
	// the buffer whose words 1 and 2 are B and C.
	fnDwordsInRange = func() *lane.Func {
		size, offset := strideOf(b32).MaxU(lane.K(1)).ZExt(64).Mul(c32.ZExt(64)), a32.ZExt(64)
		count := size.Sub(size.MinU(offset)).Add(lane.K(3)).LShr(lane.K(2)).MinU(lane.K(16))
		return valueFunc(lane.Const(64, 1).Shl(count.Trunc(32)).Sub(lane.K(1)))
	}()
)

func (l *lowerer) descriptorFormat() *descriptorFormat {
	i := 0
	for !l.target.Is(descriptorFormats[i].on) {
		i++
	}
	return &descriptorFormats[i]
}

// lanesWhere makes a mask fit to be an op's Lanes.
func (l *lowerer) lanesWhere(mask Reg) Reg {
	l.emit(Op{Kind: Require, Cond: mask})
	return mask
}

func (l *lowerer) scalarBufferAddress(offset Reg) address {
	descriptor := l.readTuple(Scalar, l.in.Arg(isa.Resource), 4)
	return address{
		space: isa.Global, base: l.compute(Scalar, fnBufferBase, descriptor, offset), lo: VectorZero, hi: VectorZero,
		lanes: l.lanesWhere(l.compute(Scalar, fnDwordsInRange, offset, descriptor+1, descriptor+2)),
	}
}

func (l *lowerer) bufferMemory(t *transfer) {
	row, resource := l.in.Op.Memory, l.in.Arg(isa.Resource)
	if format := l.in.Arg(isa.Imm); format != nil && 4*l.target.WordsOfFormat(format.Imm) != row.Bytes {
		l.unsupported("%s with format %d", l.in.Op.Name, format.Imm)
	}
	if row.Formatted && !l.in.Op.Takes(isa.Imm) {
		l.requirePlainFormat(l.readTuple(Scalar, resource, 4)+3, row.Bytes/4)
	}
	at, soffset := l.plainAddress(), l.read(Scalar, l.in.Arg(isa.SOffset), 1)
	isIndexed := row.Addressing.HasIndex()
	if !isIndexed && row.Addressing != isa.BufferAddr64 && (resource.Reg == isa.PrivateRsrcReg || resource.Reg == l.f.ABI.ScratchRsrc) {
		l.access(l.onStack(at, soffset), t, 0, row.Bytes)
		return
	}
	descriptor := l.readTuple(Scalar, resource, 4)
	if row.Addressing == isa.BufferAddr64 {
		at.space, at.base = isa.Global, l.compute(Scalar, fnBufferBase, descriptor, soffset)
		l.access(at, t, 0, row.Bytes)
		return
	}
	l.clearResult(t)
	index := VectorZero
	if isIndexed {
		index, at.lo, at.hi = at.lo, at.hi, VectorZero
	} else {
		isBuffer := l.test(Scalar, fnDiffers[1], descriptor+1, l.constant(Scalar, 1, scratchDescriptorWord1))
		stack := l.onStack(at, soffset)
		stack.lanes = l.lanesWhere(l.choose(Scalar, l.target.MaskWords(), isBuffer, ScalarZero, l.lanes))
		l.access(stack, t, 0, row.Bytes)
		at.lanes = l.compute(Scalar, l.masks.andNot, l.lanes, stack.lanes)
	}
	l.checkedAccesses(t, at, descriptor, soffset, index)
}

// requirePlainFormat refuses a descriptor unless its last word gives that many
// components of 32 bits, each selected in its own place.
func (l *lowerer) requirePlainFormat(word3 Reg, components int) {
	const numFormats, ownPlaces = 128, 4 | 5<<3 | 6<<6 | 7<<9
	selects, converts := uint32(1)<<(3*components)-1, l.lanes
	for format := range int64(numFormats) {
		if l.target.WordsOfFormat(format) == components {
			bits, mask := l.target.DescriptorFormat(format)
			given := l.compute(Scalar, fnAnd[1], word3, l.constant(Scalar, 1, uint64(mask|selects)))
			isOther := l.test(Scalar, fnDiffers[1], given, l.constant(Scalar, 1, uint64(bits|ownPlaces&selects)))
			converts = l.choose(Scalar, l.target.MaskWords(), isOther, converts, ScalarZero)
		}
	}
	l.refuseIf(l.lanesWhere(converts), "a buffer whose format converts or reorders the data")
}

// onStack takes at into private memory. soffset counts the bytes of a whole wave.
func (l *lowerer) onStack(at address, soffset Reg) address {
	if at.space = isa.Private; soffset != ScalarZero {
		at.base = l.compute(Scalar, fnWiden, l.compute(Scalar, fnShr, soffset, l.constant(Scalar, 1, uint64(laneShift(l.target)))))
	}
	return at
}

// checkedAccesses moves each dword apart, since each has its own range check
// and its own place in a swizzled buffer. An atomic is all or nothing.
func (l *lowerer) checkedAccesses(t *transfer, at address, descriptor, soffset, index Reg) {
	format, total, outer := l.descriptorFormat(), l.in.Op.Memory.Bytes, l.lanes
	bytes, slack := min(total, 4), 0
	if l.in.Op.Kind == isa.Atomic {
		bytes = total
	}
	limit := func(fn *lane.Func) Reg {
		return l.convert(Vector, Place{Scalar, 2, l.compute(Scalar, fn, descriptor+2, descriptor+1, soffset)})
	}
	indexLimit, offsetLimit := format.indexLimit, format.offsetLimit
	switch {
	case offsetLimit != nil:
		slack = bytes - 1
	case l.in.Op.Memory.Addressing.HasIndex():
		indexLimit = fnWiden
	default:
		offsetLimit = fnRawLimit
	}

	l.lanes = at.lanes
	layout := l.convert(Vector, Place{Scalar, 1, l.compute(Scalar, format.layout, descriptor+1, descriptor+3)})
	if index = l.compute(Vector, fnBufferIndex, index, VectorLaneID, layout); indexLimit != nil {
		l.lanes = l.lanesWhere(l.test(Vector, fnIsBelow, index, limit(indexLimit), VectorZero))
	}
	piece, end := address{space: isa.Global, base: l.compute(Scalar, fnBufferBase, descriptor, soffset), hi: VectorZero, lanes: l.lanes}, VectorZero
	if offsetLimit != nil {
		end = limit(offsetLimit)
	}
	for done := 0; done < total; done += bytes {
		offset := l.compute(Vector, fnAdd[1], at.lo, l.constant(Vector, 1, uint64(at.offset)+uint64(done)))
		if piece.lo = l.compute(Vector, fnBufferOffset, index, offset, layout); offsetLimit != nil {
			piece.lanes = l.lanesWhere(l.test(Vector, fnIsBelow, offset, end, l.constant(Vector, 1, uint64(slack))))
		}
		// Such an access is all or nothing, which merging two of them changes on purpose.
		if l.in.Op.Memory.Formatted {
			l.refuseIf(l.compute(Scalar, l.masks.andNot, at.lanes, piece.lanes), "a typed buffer access that is out of range")
		}
		l.access(piece, t, Reg(done/4), bytes)
	}
	l.lanes = outer
}
