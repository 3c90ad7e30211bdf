package micro

import (
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// Probes work on a stretch of global memory that no pointer leads to. Each
// visit of a probe has a place there for every lane of every register: it
// stores those that it uses, and loads those that it defines. A visit with no
// lane active does not count, since a compiler is free to skip it.

// MaxProbeVisits is the visit of one probe at which a run ends. That makes the
// start of an endless loop comparable.
const MaxProbeVisits = 24

// The lowest bits of the fields of an address in that stretch.
const (
	probeLaneBit    = 2
	probeWordBit    = 8
	probeOperandBit = 13
	probeVisitBit   = 28
	probeNumberBit  = 33
	probeTagBit     = 48
	probeTag        = 0x2b0b
)

// A ProbeRecord is one word that a probe has shown.
type ProbeRecord struct {
	Number, Visit int          // visits count from 0
	Register      prog.Operand // no register for the record that a lane was active
	Word, Lane    int
}

// ProbeRecordAt says what a global address holds, if one of p's probes writes it.
func (p *Program) ProbeRecordAt(address uint64) (_ ProbeRecord, ok bool) {
	if address>>probeTagBit != probeTag {
		return ProbeRecord{}, false
	}
	field := func(from, to int) int { return int(address >> from & (1<<(to-from) - 1)) }
	record := ProbeRecord{
		Number: field(probeNumberBit, probeTagBit), Visit: field(probeVisitBit, probeNumberBit),
		Word: field(probeWordBit, probeOperandBit), Lane: field(probeLaneBit, probeWordBit),
	}
	if i, registers := field(probeOperandBit, probeVisitBit)-1, p.lowerer.probes[record.Number].registers; 0 <= i && i < len(registers) {
		record.Register = registers[i]
	}
	return record, true
}

// A probeState is shared by the copies that a pass makes of a probe.
type probeState struct {
	next      Reg // the address of its next visit
	registers []prog.Operand
}

// IsProbeUpkeep reports whether an op of a probe moves none of its registers' values.
func IsProbeUpkeep(op *Op) bool {
	return op.Kind != Load && (op.Kind != Store || op.Src[2] == VectorLaneID)
}

func (l *lowerer) prepareProbes() {
	for _, in := range l.Instrs {
		number, registers, ok := in.Probe()
		if _, known := l.probes[number]; !ok || known {
			continue
		}
		if l.probes == nil {
			l.probes = map[int]probeState{}
		}
		next := l.allocate(Scalar, 2)
		l.index, l.probes[number], l.TouchesMemory = -1, probeState{next.Reg, registers}, true
		l.moveWords(next, Place{Scalar, 2, l.probeAddress(number, 0)})
	}
}

func (l *lowerer) probeAddress(number int, visit uint64) Reg {
	return l.constant(Scalar, 2, probeTag<<probeTagBit|uint64(number)<<probeNumberBit|visit<<probeVisitBit)
}

// nop lowers an instruction that does nothing, unless it is a probe.
func (l *lowerer) nop() {
	number, registers, ok := l.in.Probe()
	if !ok {
		return
	}
	twice := l.compute(Vector, fnAdd[1], VectorLaneID, VectorLaneID)
	at := address{base: l.probes[number].next, lo: l.compute(Vector, fnAdd[1], twice, twice), lanes: l.lanes}
	l.probeAccess(Store, at, Place{Vector, 1, VectorLaneID})
	for _, wantsDefs := range [...]bool{false, true} {
		for i := range registers {
			at.offset = int64(i+1) << probeOperandBit
			switch o := &registers[i]; {
			case o.IsDef() != wantsDefs:
			case wantsDefs:
				l.supply(o, at)
			default:
				l.show(o, at)
			}
		}
	}
	isActive := l.test(Scalar, fnDiffers[l.target.MaskWords()], l.lanes, ScalarZero)
	step := l.choose(Scalar, 2, isActive, l.constant(Scalar, 2, 1<<probeVisitBit), ScalarZero)
	l.apply(Scalar, fnAdd[2], ScalarZero, at.base, step).Dst = at.base
	past := l.newLabel()
	l.jumpTo(past, JumpIfNotZero, Place{Scalar, 1, l.test(Scalar, fnDiffers[2], at.base, l.probeAddress(number, MaxProbeVisits))})
	l.exit(nil)
	l.bind(past)
}

func (l *lowerer) show(o *prog.Operand, at address) {
	switch {
	case o.Has(prog.Undef):
		// It still records, or what memory held before would count as its value.
		words := l.f.Words(*o)
		l.probeAccess(Store, at, Place{Vector, uint8(words), l.readTuple(Vector, o, words)})
	case l.isHalf(o):
		l.probeAccess(Store, at, Place{Vector, 1, l.read(Vector, o, 1)})
	default:
		// A scalar is recorded in each lane, so it does not matter if a pass moves it to a VGPR.
		place := l.place(o)
		if place.File == Scalar {
			place = Place{Vector, place.Words, l.convert(Vector, place)}
		}
		l.probeAccess(Store, at, place)
	}
}

func (l *lowerer) supply(o *prog.Operand, at address) {
	value := Place{File: Scalar, Words: uint8(l.f.Words(*o))}
	if l.f.IsVector(*o) {
		value.File = Vector
	}
	value.Reg = l.temp(value.File, int(value.Words))
	l.probeAccess(Load, at, value)
	switch {
	case l.isHalf(o):
		l.write(o, Place{value.File, 1, l.compute(value.File, fnLowHalf, value.Reg)})
	case o.Reg == isa.SCC:
		l.write(o, Place{Scalar, 1, l.compute(Scalar, fnAnd[1], value.Reg, l.constant(Scalar, 1, 1))})
	default:
		l.move(l.place(o), value)
	}
}

// probeAccess loads or stores a register, word by word.
func (l *lowerer) probeAccess(kind Kind, at address, value Place) {
	access := &Access{Space: isa.Global, Bytes: 4, Scalar: value.File == Scalar, Base: at.base, Extra: VectorZero}
	if access.Scalar {
		at.lo, at.lanes = VectorZero, AllLanes
	}
	for word := range Reg(value.Words) {
		op := l.emit(Op{Kind: kind, Src: [3]Reg{at.lo, VectorZero, VectorZero}, Imm: at.offset + int64(word)<<probeWordBit, Lanes: at.lanes, Access: access})
		if kind == Load {
			op.Dst = value.Reg + word
		} else {
			op.Src[2] = value.Reg + word
		}
	}
}
