package micro

import (
	"slices"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/lane"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// An indexed is some consecutive registers, of which an index chooses one. It
// is lowered to a select for each.
type indexed struct {
	file  File
	first Reg
	count int // of words
	zero  int // the word that index 0 chooses
	index Reg // in file; it counts words
}

var (
	fnSignedByte = valueFunc(a32.Shl(lane.K(24)).AShr(lane.K(24)))
	// fnIsOutside tests whether A + B is C or more.
	fnIsOutside = flagFunc(a32.Add(b32).LtU(c32).Not())
	// fnStartIndexing puts the index A and the mode B in M0, which is C.
	fnStartIndexing = valueFunc(a32.And(lane.K(0xff)).Or(b32.Shl(lane.K(12))).Or(c32.AndNot(lane.K(0xf0ff))))
)

// The modes of S_SET_GPR_IDX_ON that are modelled.
const (
	indexesSrc0 = 1
	indexesDst  = 8
)

func (l *lowerer) switchIndexing() {
	if l.indexing = l.in.Field(isa.Imm) & 15; l.in.Op.Kind == isa.IndexingOn {
		l.apply(Scalar, fnStartIndexing, ScalarZero, l.read(Scalar, l.in.Arg(isa.Src0), 1), l.constant(Scalar, 1, uint64(l.indexing)), m0).Dst = m0
	}
}

// indexedMove lowers a vector instruction while indexing is on.
func (l *lowerer) indexedMove() {
	op, dst, source := l.in.Op, l.in.Arg(isa.Dst), l.in.Arg(isa.Src0)
	switch isMove := op.IsMove() && op.Sig.Dst == isa.I32 && (op.Form == isa.E32 || op.Form == isa.E64); {
	case isMove && l.indexing == indexesDst:
		l.writeIndexed(l.around(dst), Place{Vector, 1, l.read(Vector, source, 1)})
	case isMove && l.indexing == indexesSrc0 && l.f.IsVector(*source):
		l.write(dst, l.readIndexed(l.around(source), 1))
	default:
		l.unsupported("%s under GPR indexing mode %d", op.Name, l.indexing)
	}
}

func (l *lowerer) indirect() {
	op := l.in.Op
	var registers indexed
	switch {
	case op.Takes(isa.Imm) || op.Takes(isa.Offset):
		registers = l.namedTuple()
	case op.Kind == isa.IndirectRead:
		registers = l.around(l.in.Arg(isa.Src0))
	default:
		registers = l.around(l.in.Arg(isa.Old))
	}
	if op.Kind == isa.IndirectRead {
		l.write(l.in.Arg(isa.Dst), l.readIndexed(registers, l.slotWords(isa.Dst)))
	} else {
		words := l.slotWords(isa.Data0)
		value := Place{registers.file, uint8(words), l.compute(registers.file, fnMove[words], l.read(registers.file, l.in.Arg(isa.Data0), words))}
		if dst := l.in.Arg(isa.Dst); dst != nil {
			updated := l.sized(l.place(dst), registers.count)
			l.move(updated, Place{registers.file, updated.Words, registers.first})
			registers.first = updated.Reg
		}
		l.writeIndexed(registers, value)
	}
	l.clobberFlags()
}

// namedTuple is what a pseudo addresses.
func (l *lowerer) namedTuple() indexed {
	tuple, index := l.in.Arg(isa.Src0), prog.Use(isa.M0)
	r := indexed{file: Vector, count: l.slotWords(isa.Src0), zero: int(l.in.Field(isa.Offset))}
	if !slices.Contains(l.in.Op.Uses, isa.Exec) {
		r.file = Scalar
	}
	if o := l.in.Arg(isa.Src1); o != nil {
		index = *o
	}
	// The index is copied, since the result may take its register.
	r.first, r.index = l.readTuple(r.file, tuple, r.count), l.compute(r.file, fnMove[1], l.read(r.file, &index, 1))
	if sub := l.in.Arg(isa.Imm); sub != nil && *sub != prog.Imm(0) {
		r.zero = int(l.subIndex(sub).Offset)
	}
	return r
}

// around is what M0 can reach from a register: the tuple that the instruction
// lists it in or, as in assembly, the whole file.
func (l *lowerer) around(o *prog.Operand) indexed {
	base := l.place(o)
	r := indexed{file: base.File, first: firstVGPR, count: l.Physical.VGPRs, index: m0}
	if base.File == Scalar {
		r.first, r.count = 0, isa.NumSGPRs
	}
	if l.indexing != 0 && base.File == Vector {
		r.index = l.compute(Scalar, fnSignedByte, m0)
	}
	largest := uint8(0)
	for _, listed := range l.in.Ops[len(l.in.Op.Slots):] {
		if tuple, ok := l.Locate(listed); ok && listed.Reg.Overlaps(o.Reg) && tuple.Words > largest {
			r.first, r.count, largest = tuple.Reg, int(tuple.Words), tuple.Words
		}
	}
	if largest == 0 && (o.IsVirtual() || o.Reg.File == isa.AGPR) {
		l.unsupported("%s that does not list its tuple", l.in.Op.Name)
	}
	r.zero, r.index = int(base.Reg-r.first), l.convert(r.file, Place{Scalar, 1, r.index})
	return r
}

// eachElement yields the elements of r, with the condition that the index chooses another.
func (l *lowerer) eachElement(r indexed, words int, yield func(element, isAnother Reg)) {
	scalarTemp, vectorTemp := l.scalarTemp, l.vectorTemp
	for i := (r.zero%words + words) % words; i+words <= r.count; i += words {
		l.scalarTemp, l.vectorTemp = scalarTemp, vectorTemp
		yield(r.first+Reg(i), l.test(r.file, fnDiffers[1], r.index, l.constant(r.file, 1, uint64(i-r.zero))))
	}
}

// readIndexed is undefined where the index is out of range.
func (l *lowerer) readIndexed(r indexed, words int) Place {
	result := Place{r.file, uint8(words), l.temp(r.file, words)}
	l.undefine(result)
	l.eachElement(r, words, func(element, isAnother Reg) {
		l.apply(r.file, fnSelect[words], isAnother, result.Reg, element).Dst = result.Reg
	})
	return result
}

// writeIndexed stops the wave, as for an undefined mask, if the index is out of
// range: the write could then change any register.
func (l *lowerer) writeIndexed(r indexed, value Place) {
	words := int(value.Words)
	outside := l.test(r.file, fnIsOutside, r.index, l.constant(r.file, 1, uint64(r.zero)), l.constant(r.file, 1, uint64(r.count-words+1)))
	if r.file == Scalar {
		outside = l.choose(Scalar, 2, outside, AllLanes, ScalarZero)
	}
	l.lanesWhere(l.compute(Scalar, l.masks.and, outside, ScalarUndefined))
	l.eachElement(r, words, func(element, isAnother Reg) {
		l.apply(r.file, fnSelect[words], isAnother, element, value.Reg).Dst = element
	})
}
