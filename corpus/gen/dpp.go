package gen

import (
	"math/bits"
	"slices"

	"github.com/gcnsim/gcnsim/corpus/draw"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

var (
	opDPPMove      = isa.Op("V_MOV_B32_dpp")
	opWideDPPMove  = isa.Op("V_MOV_B64_DPP_PSEUDO")
	opVReverse     = isa.Op("V_BFREV_B32_e32")
	opInsertSubreg = isa.Op("INSERT_SUBREG")
)

const (
	fewestShuffles, mostShuffles = 3, 6

	floatProgramPercent      = 30
	floatUnusualModePercent  = 60
	widePercent              = 10
	oldInEarlierBlockPercent = 6

	anotherUserPercent   = 22 // after each user
	sameRowPercent       = 60 // for such a user
	longFormPercent      = 40
	floatLongFormPercent = 65 // it has the modifiers
	asSrc1Percent        = 35
	vgprPartnerPercent   = 88
	bothSourcesPercent   = 2
	deadCarryPercent     = 60
	vccAsMaskPercent     = 70 // where VCC holds something
	noNaNsPercent        = 20
	vccAcrossPercent     = 35 // of the shuffles whose user has a carry-out
)

// DPP makes SSA code in which DPP moves feed vector instructions.
func DPP(s draw.Source, t isa.Target) *prog.Function {
	if !t.Is(opDPPMove.On) {
		return Mix(s, t)
	}
	b := newBuilder(s, t)
	users := b.menu.integerUsers
	if b.chance(floatProgramPercent) {
		users, b.Mode = b.menu.floatUsers, drawMode(s, floatUnusualModePercent)
	}
	for range draw.Between(s, fewestShuffles, mostShuffles) {
		b.steps(s.IntN(3))
		if b.chance(widePercent) {
			b.wideShuffle(users)
		} else {
			b.shuffle(users)
		}
	}
	b.steps(s.IntN(3))
	return b.finish()
}

// fewShuffles is DPP with so few moves that one wrong rewrite seldom hides another.
func fewShuffles(s draw.Source, t isa.Target) *prog.Function {
	if !t.Is(opDPPMove.On) {
		return Mix(s, t)
	}
	return shapes{
		{6, func(b *builder) { b.shuffle(b.menu.integerUsers) }},
		{3, func(b *builder) { b.shuffle(b.menu.floatUsers) }},
		{1, func(b *builder) { b.wideShuffle(b.menu.integerUsers) }},
	}.inSSA(s, t)
}

// A rowMix is groups of rows, each with a weight.
type rowMix []choice[[]*isa.Row]

func (m rowMix) draw(s draw.Source) *isa.Row { return draw.OneOf(s, weighted(s, m)...) }

// shuffle emits a DPP move and the instructions that read it.
func (b *builder) shuffle(users rowMix) {
	row := users.draw(b.s)
	moved := b.dppMove(row, b.pick(vector))
	weighted(b.s, separations)(b, func() {
		keepsVCC := row.Flag != nil && b.chance(vccAcrossPercent)
		if keepsVCC {
			b.setFlagsFor(opVSelect)
		}
		for b.use(row, moved); b.chance(anotherUserPercent); b.use(row, moved) {
			if !b.chance(sameRowPercent) {
				row = users.draw(b.s)
			}
		}
		if keepsVCC {
			b.instruction(opVSelect)
		}
	})
}

// separations are what may stand between a move and its users.
var separations = []choice[func(b *builder, users func())]{
	{62, func(_ *builder, users func()) { users() }},
	{20, func(b *builder, users func()) { b.steps(draw.Between(b.s, 1, 2)); users() }},
	{10, func(b *builder, users func()) { b.narrowed(users) }},
	{5, func(b *builder, users func()) { b.narrowed(func() { b.nextBlock(); users() }) }},
	{3, func(b *builder, users func()) { b.nextBlock(); users() }},
}

// wideShuffle moves a pair, with one instruction or two, and reads its halves
// or the whole.
func (b *builder) wideShuffle(users rowMix) {
	const twoMovesPercent, wholePercent, skipHalfPercent = 40, 35, 12
	rows := [2]*isa.Row{users.draw(b.s), users.draw(b.s)}
	source, control := b.pick(vectorPair), b.control(opWideDPPMove)
	var wholeUser *isa.Row
	if len(b.menu.wideUsers) > 0 && b.chance(wholePercent) {
		wholeUser = draw.OneOf(b.s, b.menu.wideUsers...)
		if dpp := wholeUser.In(isa.DPP); dpp != nil && b.Target.Is(dpp.On) {
			control = b.control(dpp)
		}
	}

	var moved prog.Operand
	if low, high := source.Part(lowHalf), source.Part(highHalf); b.chance(twoMovesPercent) {
		moved = b.join(vectorPair, b.dppMove(rows[0], low), b.dppMove(rows[1], high))
	} else {
		old := b.join(vectorPair, b.old(rows[0], low), b.old(rows[1], high))
		moved = prog.Use(b.NewVReg(b.menu.classes[vectorPair]))
		b.instruction(opWideDPPMove, pin{isa.Dst, moved}, pin{isa.Old, old}, pin{isa.Src0, source}, pin{isa.DPPControl, prog.Imm(int64(control))})
	}
	weighted(b.s, separations)(b, func() {
		if wholeUser != nil {
			b.use(wholeUser, moved)
			return
		}
		b.use(rows[0], moved.Part(lowHalf))
		if !b.chance(skipHalfPercent) {
			b.use(rows[1], moved.Part(highHalf))
		}
	})
}

// dppMove emits a move for a row to read. It does not offer the result.
func (b *builder) dppMove(user *isa.Row, source prog.Operand) prog.Operand {
	const undefinedOldPercent, everyLanePercent = 8, 80
	moved := prog.Use(b.NewVReg(isa.VGPR32))
	if !b.chance(undefinedOldPercent) {
		old := b.old(user, source)
		if b.chance(oldInEarlierBlockPercent) {
			b.nextBlock()
		}
		b.instruction(opDPPMove, pin{isa.Dst, moved}, pin{isa.Old, old}, pin{isa.Src0, source})
		return moved
	}
	in := b.instruction(opDPPMove, pin{isa.Dst, moved}, pin{isa.Old, b.Define(isa.VGPR32, opImplicitDef)}, pin{isa.Src0, source})
	if b.chance(everyLanePercent) {
		in.Arg(isa.RowMask).Imm, in.Arg(isa.BankMask).Imm, in.Arg(isa.BoundCtrl).Imm = 15, 15, 1
	}
	return moved
}

// What an old operand may hold, for the row that will read the move.
type oldKind int

const (
	ownIdentity oldKind = iota
	zero
	opposite // of the identity
	someIdentity
	theSource
	anyValue
)

var oldKinds = []choice[oldKind]{{38, ownIdentity}, {20, zero}, {12, opposite}, {12, someIdentity}, {8, theSource}, {10, anyValue}}

// The identities of ordinary arithmetic, whichever rows they hold for.
var (
	integerIdentities = []uint32{0, 1, 1, 0xffffffff, 0x7fffffff, 0x80000000}
	floatIdentities   = []uint32{0, 0x80000000, 0x3f800000, 0x7f800000, 0xff800000}
)

func (b *builder) old(user *isa.Row, source prog.Operand) prog.Operand {
	identities, flip := integerIdentities, ^uint32(0)
	if user.Sig.Dst.IsFloat() {
		identities, flip = floatIdentities, 1<<31
	}
	value, what := draw.OneOf(b.s, identities...), weighted(b.s, oldKinds)
	if identity := identityOf(user); identity != nil && what != someIdentity {
		value = uint32(*identity)
	}
	switch what {
	case zero:
		value = 0
	case opposite:
		value ^= flip
	case theSource:
		return source
	case anyValue:
		return b.pick(vector)
	}
	return weighted(b.s, constantBuilders)(b, value)
}

// identityOf is the identity of a row on either side, or nil.
func identityOf(row *isa.Row) *uint64 {
	if twin := row.Commuted(); row.Identity == nil && twin != nil {
		return twin.Identity
	}
	return row.Identity
}

// constantBuilders are the ways to put a word in a VGPR. None offers it.
var constantBuilders = []choice[func(*builder, uint32) prog.Operand]{
	{72, (*builder).vectorConstant},
	{4, func(b *builder, value uint32) prog.Operand {
		return b.Define(isa.VGPR32, opVMov, prog.Imm(int64(value))) // not sign-extended
	}},
	{8, func(b *builder, value uint32) prog.Operand {
		return b.Define(isa.VGPR32, opVReverse, word(bits.Reverse32(value)))
	}},
	{5, func(b *builder, value uint32) prog.Operand {
		return b.Define(isa.VGPR32, opCopy, b.Define(isa.SReg32XM0, opSMov, word(value)))
	}},
	{7, func(b *builder, value uint32) prog.Operand {
		halves, i := [2]prog.Operand{b.vectorConstant(value), b.vectorConstant(uint32(b.inline(isa.I32)))}, b.s.IntN(2)
		return b.join(vectorPair, halves[i], halves[1-i]).Part(isa.Sub(i, 1))
	}},
	{4, func(b *builder, value uint32) prog.Operand {
		// Either half may be read, so that half the time the constant is missed.
		pair, half := b.pick(vectorPair), b.anyHalf()
		return b.Define(b.menu.classes[vectorPair], opInsertSubreg, pair, b.vectorConstant(value), prog.SubIndex(half)).Part(b.anyHalf())
	}},
}

func word(value uint32) prog.Operand { return prog.Imm(int64(int32(value))) }

func (b *builder) vectorConstant(value uint32) prog.Operand {
	return b.Define(isa.VGPR32, opVMov, word(value))
}

// use emits an instance of a row that reads moved.
func (b *builder) use(row *isa.Row, moved prog.Operand) {
	op, longPercent := row.In(isa.E32), longFormPercent
	if row.Sig.Dst.IsFloat() {
		longPercent = floatLongFormPercent
	}
	if op == nil || !b.Target.Is(op.On) || b.chance(longPercent) {
		op = row.In(isa.E64)
	}
	at, other := isa.Src0, isa.Src1
	if row.Sig.Src[1] == row.Sig.Src[0] && b.chance(asSrc1Percent) {
		at, other = other, at
	}
	var room [4]pin
	pins := append(room[:0], pin{at, moved})
	switch partner := row.Sig.Src[other-isa.Src0]; {
	case partner == row.Sig.Src[at-isa.Src0] && b.chance(bothSourcesPercent):
		pins = append(pins, pin{other, moved})
	case partner.Exists() && b.chance(vgprPartnerPercent):
		pins = append(pins, pin{other, b.pick(kindOf(partner, true))})
	}
	if op.Takes(isa.MaskSrc) && b.isSet(b.vcc) && b.chance(vccAsMaskPercent) {
		pins = append(pins, pin{isa.MaskSrc, prog.Use(b.menu.vcc)})
	}
	if op.NumDefs == 2 && b.chance(deadCarryPercent) {
		pins = append(pins, pin{isa.MaskDst, prog.Use(b.NewVReg(b.menu.classes[laneMask])).With(prog.Dead)})
	}
	if in := b.instruction(op, pins...); row.Sig.Dst.IsFloat() && !row.Has(isa.RawFloats) && b.chance(noNaNsPercent) {
		in.Flags |= prog.NoNaNs
	}
}

// addDPPUsers sorts the rows that can read a DPP move. Those with an identity
// are the likeliest, and a few have no DPP form at all.
func (m *menu) addDPPUsers(t isa.Target) {
	rows := func(opcodes []*isa.Opcode, wanted func(*isa.Row) bool) (found []*isa.Row) {
		for _, op := range opcodes {
			if op.Form == isa.E64 && op.Takes(isa.Src0) && op.AcceptsOn(t, op.Index(isa.Src0))&isa.AcceptVGPR != 0 && wanted(op.Row) {
				found = append(found, op.Row)
			}
		}
		return found
	}
	isShort := func(r *isa.Row) bool { return r.In(isa.E32) != nil && t.Is(r.In(isa.E32).On) }
	hasIdentity := func(r *isa.Row) bool { return isShort(r) && identityOf(r) != nil }
	isBinary := func(r *isa.Row) bool { return isShort(r) && r.Family == isa.VOP2 && identityOf(r) == nil }
	hasCarry := func(r *isa.Row) bool { return r.Flag != nil }
	readsWord := func(r *isa.Row) bool { return r.Sig.Src[0].Bits <= 32 }
	mix := func(groups ...choice[[]*isa.Row]) rowMix {
		return slices.DeleteFunc(groups, func(c choice[[]*isa.Row]) bool { return len(c.what) == 0 })
	}
	type group = choice[[]*isa.Row]
	m.integerUsers = mix(
		group{50, rows(m.integer, hasIdentity)}, group{20, rows(m.integer, isBinary)}, group{8, rows(m.integer, hasCarry)},
		group{8, rows(m.integer, isShort)}, group{6, rows(m.integer, readsWord)},
		group{4, rows(m.narrow, isShort)}, group{4, rows(m.compare, readsWord)})
	m.floatUsers = mix(
		group{62, rows(m.float, hasIdentity)}, group{14, rows(m.float, isBinary)}, group{14, rows(m.float, isShort)},
		group{6, rows(m.float, readsWord)}, group{4, rows(m.narrow, isShort)})
	m.wideUsers = rows(m.wide, func(r *isa.Row) bool { return isShort(r) && !readsWord(r) })
}
