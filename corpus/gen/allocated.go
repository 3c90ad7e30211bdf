package gen

import (
	"github.com/gcnsim/gcnsim/corpus/draw"
	"github.com/gcnsim/gcnsim/corpus/mutate"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// Allocated code draws every operand from a few physical registers, so that
// results overwrite sources and tuples overlap.
var bankSizes = [...]int{isa.SGPR: 12, isa.VGPR: 8, isa.AGPR: 8}

// allocated makes code of the patterns on physical registers. All are live on
// entry, and some are returned.
func (all shapes) allocated(s draw.Source, t isa.Target) *prog.Function {
	const flaggedPercent = 70
	b := &builder{s: s, menu: menuFor(t), allocated: true}
	b.Function = prog.NewFunction("generated", t)
	b.Mode = drawMode(s, unusualModePercent)
	all.emit(b)
	b.returnBank()
	for _, in := range b.Instrs {
		for i := range in.Ops {
			in.Ops[i].Flags &^= prog.Dead
		}
	}
	f := b.withLiveIns()
	if b.chance(flaggedPercent) {
		f, _ = mutate.FlagEnds.Once(s, f)
	}
	return f
}

// returnBank returns most of the vector registers that are written, and some of
// the scalar ones: a pass may do more where a mask is dead.
func (b *builder) returnBank() {
	const vectorPercent = 92
	scalarPercent := draw.OneOf(b.s, 25, 60, 100)
	var results []prog.Operand
	give := func(r isa.Reg, percent int) {
		for _, in := range b.Instrs {
			if in.Writes(r) {
				if b.chance(percent) {
					results = append(results, prog.Use(r))
				}
				return
			}
		}
	}
	for i := range bankSizes[isa.VGPR] {
		give(isa.V(i, 1), vectorPercent)
		give(isa.A(i, 1), vectorPercent)
	}
	for i := 0; i < bankSizes[isa.SGPR]; i += 2 {
		give(isa.S(i, 2), scalarPercent)
	}
	give(b.Target.VCC(), scalarPercent/2)
	b.Emit(opReturn, results...)
}

// anyRegister is a run of the bank's registers, aligned as the target needs.
func (b *builder) anyRegister(file isa.File, words int) prog.Operand {
	const widestAlignment = 4
	step := 1
	switch {
	case file == isa.SGPR:
		step = min(words+words/3, widestAlignment)
	case words > 1 && b.Target.Is(isa.CDNA2Up):
		step = 2
	}
	index := step * b.s.IntN((bankSizes[file]-words)/step+1)
	return prog.Use(isa.Reg{File: file, Index: int32(index), Words: uint8(words)})
}

// newResult is a register for an instruction to write.
func (b *builder) newResult(class *isa.Class) prog.Operand {
	if b.allocated {
		return b.fromBank(class)
	}
	return prog.Use(b.NewVReg(class))
}

func (b *builder) fromBank(class *isa.Class) prog.Operand {
	const vccPercent = 35
	if class == b.menu.classes[laneMask] && b.chance(vccPercent) {
		return prog.Use(b.menu.vcc)
	}
	return b.anyRegister(class.File, class.Words)
}

// tie gives a tied source the register of the result.
func tie(op *isa.Opcode, operands []prog.Operand) {
	for i, slot := range op.Slots {
		if slot.Tied {
			operands[i] = operands[0]
		}
	}
}

// meddle sometimes emits an instruction that reads or writes one of the
// registers or EXEC, or a word of it. It stands between the parts of a pattern.
func (b *builder) meddle(registers ...prog.Operand) {
	const meddlePercent, wordPercent, execPercent = 22, 40, 12
	if !b.chance(meddlePercent) {
		return
	}
	r := draw.OneOf(b.s, registers...)
	if b.chance(execPercent) {
		r = b.execMask()
	}
	if !r.IsReg() || r.Reg.File == isa.AGPR {
		b.steps(1)
		return
	}
	if words := b.Words(r); words > 2 || words > 1 && (b.IsVector(r) || b.chance(wordPercent)) {
		r = r.Part(isa.Sub(b.s.IntN(words), 1))
	}
	k, logic := scalar, `S_(AND|XOR)_B32`
	switch {
	case b.IsVector(r):
		k, logic = vector, `V_XOR_B32_e32`
	case b.Words(r) == 2:
		k, logic = scalarPair, `S_(AND|XOR)_B64`
	}
	switch b.s.IntN(5) {
	case 0:
		b.value(k, b.named(logic), r, b.pick(k))
	case 1:
		b.value(vector, opVXor, r.Part(b.lowWordOf(r)), b.pick(vector))
	case 2:
		b.Emit(b.named(logic), r, r, b.pick(k))
	case 3:
		b.Emit([...]*isa.Opcode{vector: opVMov, scalar: opSMov, scalarPair: opSMov64}[k], r, b.pick(k))
	default:
		b.steps(1)
	}
}

func (b *builder) lowWordOf(r prog.Operand) isa.SubReg {
	if b.Words(r) > 1 {
		return lowHalf
	}
	return isa.SubReg{}
}

// markLanes changes a VGPR in every active lane.
func (b *builder) markLanes() {
	v := b.pick(vector)
	b.Emit(opVXor, v, prog.Imm(int64(draw.Between(b.s, 1, 63))), v)
}
