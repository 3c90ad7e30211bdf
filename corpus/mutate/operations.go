package mutate

import (
	"regexp"
	"slices"

	"github.com/gcnsim/gcnsim/corpus/draw"
	"github.com/gcnsim/gcnsim/corpus/internal/palette"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// outOfStage matches what is expanded before the first pass, or made only later.
var outOfStage = regexp.MustCompile(`PSEUDO|INVERSE_BALLOT|^SI_|_opsel`)

// writable lists the operations that give one data register from their operands.
func writable(t isa.Target) (common, rare []*isa.Opcode) {
	isOdd := func(s isa.Slot) bool { return s.Type.Bits > 64 || s.Accepts&isa.AcceptAGPR != 0 || s.Role == isa.Imm }
	kinds := []isa.Kind{isa.ALU, isa.ReadLane, isa.ReadFirstLane, isa.WriteLane}
	for _, op := range isa.Opcodes() {
		switch {
		case !t.Is(op.On) || !slices.Contains(kinds, op.Kind) || outOfStage.MatchString(op.Name):
		case op.Has(isa.Terminator|isa.SideEffects|isa.WritesExec|isa.WholeWave|isa.True16) || op.Implied == isa.ImpliedDst || op.IsDPP8():
		case !op.Takes(isa.Dst) || op.Sig.Dst.IsMask || len(op.Row.Uses) > 0 || slices.ContainsFunc(op.Slots, isOdd):
		case palette.Has(t, op):
			common = append(common, op)
		case !t.Is(isa.GFX11Up) || op.Sig.Dst.Bits != 16 && op.Sig.Src[0].Bits != 16: // those have classes of their own
			rare = append(rare, op)
		}
	}
	return common, rare
}

// anyOperation draws an opcode that is wanted and may stand at a site, or nil.
func (e *editor) anyOperation(at site, wanted func(*isa.Opcode) bool) *isa.Opcode {
	const attempts, rarePercent = 32, 30
	from := vocabularyOf(e.Target).common
	if rare := vocabularyOf(e.Target).rare; len(rare) > 0 && e.chance(rarePercent) {
		from = rare
	}
	for range attempts {
		if op := draw.OneOf(e.s, from...); wanted(op) && e.suitsFlags(at, op) {
			return op
		}
	}
	return nil
}

// suitsFlags reports whether the flags that op reads hold a value, and those
// that it writes hold none that is needed.
func (e *editor) suitsFlags(at site, op *isa.Opcode) bool {
	for _, flag := range [...]isa.Reg{isa.SCC, isa.VCC} {
		reads, writes := slices.Contains(op.Uses, flag), slices.Contains(op.Defs, flag)
		if !reads && !writes {
			continue
		}
		if live := e.isLiveAt(at, prog.ImplicitReg(e.Target, flag)); reads && !live || writes && live {
			return false
		}
	}
	return true
}

func fileOf(slot isa.Slot) isa.File {
	if slot.Accepts&isa.AcceptVGPR != 0 {
		return isa.VGPR
	}
	return isa.SGPR
}

// slotFor is the index of a source of op that can be value, or -1.
func (e *editor) slotFor(op *isa.Opcode, value prog.Operand) int {
	file := map[isa.File]isa.Accepts{isa.VGPR: isa.AcceptVGPR, isa.SGPR: isa.AcceptSGPR}[e.File(value.Reg)]
	return e.pickOperand(&prog.Instr{Op: op}, func(i int, slot isa.Slot) bool {
		return i >= op.NumDefs && slot.Accepts&file != 0 && !slot.Type.IsMask && slot.Type.Words(e.Target) == e.Words(value)
	})
}

// operate adds an instruction that reads value if it can, and gives its result.
func (e *editor) operate(at site, op *isa.Opcode, value prog.Operand) prog.Operand {
	given, operands := e.slotFor(op, value), make([]prog.Operand, len(op.Slots))
	for i, slot := range op.Slots {
		switch {
		case i == given:
			operands[i] = value
		case slot.Type.IsMask && i < op.NumDefs:
			operands[i] = prog.Use(e.NewVReg(e.Target.MaskClass())).With(prog.Dead)
		case i < op.NumDefs:
			operands[i] = e.fresh(fileOf(slot), slot.Type.Words(e.Target))
		default:
			operands[i] = e.anyOperand(at, op, slot)
		}
	}
	if op.RepeatsSource() {
		operands[op.Index(isa.Src1)] = operands[op.Index(isa.Src0)]
	}
	e.add(e.Instr(op, operands...))
	return operands[0]
}

func (e *editor) anyOperand(at site, op *isa.Opcode, slot isa.Slot) prog.Operand {
	const setPercent, constantPercent = 12, 40
	file, words := fileOf(slot), slot.Type.Words(e.Target)
	switch {
	case slot.Accepts == isa.AcceptField && slot.Type.Exists():
		return prog.Imm(palette.Constant(e.s, slot.Type))
	case slot.Accepts == isa.AcceptField:
		if values := e.fieldValues(op, slot); values != nil && !op.RepeatsSource() && (slot.Role == isa.DPPControl || e.chance(setPercent)) {
			return prog.Imm(draw.OneOf(e.s, values...))
		}
		return prog.Imm(slot.Default)
	case slot.Accepts&(isa.AcceptVGPR|isa.AcceptSGPR) == 0:
		return prog.Imm(palette.Constant(e.s, slot.Type))
	case slot.Type.IsMask:
		mask := prog.Use(e.NewVReg(e.Target.MaskClass()))
		e.add(e.Instr(e.Target.MaskOpcode("S_MOV"), mask, prog.Imm(palette.Inline(e.s, isa.I32))))
		return mask
	}
	value, ok := e.earlier(at, func(o prog.Operand) bool { return o.IsVirtual() && e.File(o.Reg) == file && e.Words(o) == words })
	if !ok || e.chance(constantPercent) {
		return e.hold(file, slot.Type)
	}
	return value
}

func (e *editor) newProducer(at site) bool {
	return e.withSource(at, e.isOrdinary, func(source prog.Operand) prog.Operand {
		op := e.anyOperation(at, func(op *isa.Opcode) bool {
			return fileOf(op.Slots[0]) == e.File(source.Reg) && op.Sig.Dst.Words(e.Target) == e.Words(source)
		})
		if e.failed = op == nil; e.failed {
			return source
		}
		return e.everywhereIn(at, source, e.operate(at, op, source))
	})
}

// everywhereIn makes an instruction that read one register twice read another twice.
func (e *editor) everywhereIn(at site, old, value prog.Operand) prog.Operand {
	in := e.at(at)
	for i := range in.Explicit() {
		if o := &in.Ops[i]; o.IsUse() && o.SameReg(old) {
			*o = value
		}
	}
	return value
}

func (e *editor) newReader(at site) bool {
	const copyPercent = 15
	value, ok := e.resultOf(e.at(at))
	if !ok || !e.isOrdinary(value) {
		return false
	}
	at = at.next()
	if e.chance(copyPercent) {
		e.observe(at, e.copied(isa.VGPR, value))
		return true
	}
	op := e.anyOperation(at, func(op *isa.Opcode) bool { return e.slotFor(op, value) >= 0 })
	if op != nil {
		e.observe(at, e.operate(at, op, value))
	}
	return op != nil
}

// isOrdinary reports whether any new register of o's file and size can stand for it.
func (e *editor) isOrdinary(o prog.Operand) bool {
	return o.IsVirtual() && e.Words(o) <= 2 && (e.File(o.Reg) == isa.VGPR || e.File(o.Reg) == isa.SGPR)
}

// anyField sets what setField leaves alone.
func (e *editor) anyField(at site) bool {
	return e.inPlace(at, func(in *prog.Instr) bool {
		op, sources := in.Op, in.Op.Sig.NumSources()
		switch {
		case op.Takes(isa.DstUnused) && in.Field(isa.DstUnused) == isa.UnusedPad:
			in.Arg(isa.DstUnused).Imm = isa.UnusedSext
		case op.Has(isa.HasOpSel|isa.MixesPrecision) && op.Takes(isa.Mods(sources-1)):
			source, bit := e.s.IntN(sources), int64(isa.ModOpSel)
			if (op.Has(isa.MixesPrecision) || source == 0 && op.Sig.Dst.Bits == 16) && e.chance(evenPercent) {
				bit = isa.ModOpSelHi
			}
			in.Arg(isa.Mods(source)).Imm ^= bit
		case op.Sig.Dst.IsFloat():
			in.Flags ^= draw.OneOf(e.s, prog.NoSignedZeros, prog.NoFPExcept, prog.NoNaNs, prog.NoInfs)
		default:
			return false
		}
		return true
	})
}

// otherMode leaves alone a user's function, whose IR states its MODE.
func (e *editor) otherMode(site) bool {
	if e.Header != nil {
		return false
	}
	const doubles = isa.ModeF64DenormalsIn | isa.ModeF64DenormalsOut
	e.Mode ^= draw.OneOf(e.s, isa.ModeIEEE, isa.ModeDX10Clamp, isa.ModeDenormals&^doubles, doubles,
		isa.ModeF32DenormalsIn, isa.ModeF32DenormalsOut, isa.ModeF64DenormalsIn, isa.ModeF64DenormalsOut)
	return true
}
