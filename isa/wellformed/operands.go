package wellformed

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// A bus collects the distinct scalar values that one instruction reads.
type bus struct {
	regs              [6]prog.Operand
	numRegs, literals int
	literal           int64
}

func (b *bus) addRegister(o *prog.Operand) {
	for i := range b.numRegs {
		if b.regs[i].Overlaps(*o) {
			return
		}
	}
	if !isa.Null.Contains(o.Reg) && b.numRegs < len(b.regs) {
		b.regs[b.numRegs] = *o
		b.numRegs++
	}
}

func (b *bus) addLiteral(value int64) {
	if b.literals == 0 || uint32(value) != uint32(b.literal) || value>>32 != b.literal>>32 && uint32(value) == 0 {
		b.literals, b.literal = b.literals+1, value
	}
}

func (c *checker) instruction(in *prog.Instr) {
	op, t := in.Op, c.f.Target
	if op.Kind == isa.Unmodelled {
		return
	}
	if !t.Is(op.On) {
		c.report(OpcodeOnTarget, "%s has no such instruction", t.Name)
		return
	}
	if op.Kind == isa.Copy && !t.Is(isa.CDNA) && (in.Ops[0].Reg.File == isa.AGPR || in.Ops[1].Reg.File == isa.AGPR) {
		c.report(OpcodeOnTarget, "%s has no AGPRs", t.Name)
	}
	if n := len(op.Slots); n < len(in.Ops) && in.Ops[n].Flags&prog.Implicit == 0 && !op.Has(isa.Variadic) {
		c.report(Structure, "takes only %d explicit operands", n)
	}
	var scalars bus
	for i := range op.Slots {
		o, slot := &in.Ops[i], &op.Slots[i]
		switch {
		case (o.Flags&prog.Def != 0) != (i < op.NumDefs):
			c.report(OperandKind, "%s is a definition where a use belongs, or the reverse", slot.Role)
		case slot.Accepts == isa.AcceptAnything:
		case o.Kind == prog.Register:
			c.register(in, i, &scalars)
		case o.Kind == prog.Immediate && slot.Accepts == isa.AcceptField:
			c.field(op, slot.Role, o.Imm)
		case o.Kind == prog.Immediate:
			c.immediate(in, i, &scalars)
		case (o.Kind == prog.BlockRef) != (slot.Accepts == isa.AcceptBlock) && o.Kind != prog.Symbolic:
			c.report(OperandKind, "%s is a block where none belongs, or the reverse", slot.Role)
		}
	}
	if scalars.numRegs+scalars.literals > 0 {
		c.constantBus(in, &scalars)
	}
	if op.Kind == isa.RegSequence {
		c.regSequence(in)
	}
}

var fileKinds = [...]isa.Accepts{isa.SGPR: isa.AcceptSGPR, isa.VGPR: isa.AcceptVGPR, isa.AGPR: isa.AcceptAGPR}

func (c *checker) register(in *prog.Instr, i int, scalars *bus) {
	o, slot, t := &in.Ops[i], &in.Op.Slots[i], c.f.Target
	file, words, class := o.Reg.File, int(o.Reg.Words), (*isa.Class)(nil)
	if file == isa.Virtual {
		class = c.f.VRegs[o.Reg.Index]
		file, words = class.File, cmp.Or(int(o.Sub.Words), class.Words)
	}
	if file == isa.NoFile || class != nil && class.IsLaneBool() {
		return
	}
	accepts := in.Op.AcceptsOn(t, i)
	if accepts&fileKinds[file] == 0 && (class == nil || accepts&isa.AcceptAGPR == 0 || !strings.HasPrefix(class.Name, "av_")) {
		c.report(OperandKind, "%s cannot be %s, which is %s", slot.Role, o.Reg, [...]string{isa.SGPR: "an SGPR", isa.VGPR: "a VGPR", isa.AGPR: "an AGPR"}[file])
		return
	}
	if want := slot.Type.Words(t); want != words && want != 0 && !isa.Null.Contains(o.Reg) {
		c.report(OperandSize, "%s has %d bits, not %d", slot.Role, 32*words, 32*want)
	} else if words > 1 && !o.Has(prog.Undef) && !isAligned(t, o, file, words, class) {
		c.report(Alignment, "%s, %s, is not aligned as %s requires", slot.Role, o.Reg, t.Name)
	}
	if slot.Tied && class == nil && in.Ops[0].Reg.IsPhysical() && in.Ops[0].Reg != o.Reg && in.Ops[max(in.Op.NumDefs-1, 0)].Reg != o.Reg {
		c.report(Tied, "%s is %s, but must be the destination, %s", slot.Role, o.Reg, in.Ops[0].Reg)
	}
	if file == isa.SGPR && i >= in.Op.NumDefs && in.Op.Family.IsVALU() && (in.Op.Kind != isa.WriteLane || o.Reg != isa.M0) {
		scalars.addRegister(o)
	}
}

func isAligned(t isa.Target, o *prog.Operand, file isa.File, words int, class *isa.Class) bool {
	first := int(o.Sub.Offset)
	if class == nil {
		first = int(o.Reg.Index)
	}
	switch {
	case file != isa.SGPR:
		return !t.Is(isa.CDNA2Up) || first%2 == 0 && (class == nil || strings.HasSuffix(class.Name, "_align2"))
	case words == 2:
		return first%2 == 0
	}
	return first%4 == 0
}

func (c *checker) immediate(in *prog.Instr, i int, scalars *bus) {
	value, slot, t := in.Ops[i].Imm, &in.Op.Slots[i], c.f.Target
	if (slot.Type.Bits == 16 || slot.Type.Bits == 32) && !isa.Fits(value, 32) {
		value = int64(int32(value)) // LLVM folds in 64 bits, and encodes the low word
	}
	switch accepts := in.Op.AcceptsOn(t, i); {
	case accepts&isa.AcceptField != 0:
	case accepts&(isa.AcceptInline|isa.AcceptLiteral) == 0:
		c.report(OperandKind, "%s cannot be an immediate", slot.Role)
	case in.Op.Has(isa.AnyImmediate) || !slot.Type.Exists():
	case accepts&isa.AcceptInline != 0 && (-16 <= value && value <= 64 || t.IsInline(value, slot.Type)):
	case accepts&isa.AcceptInline != 0 && slot.Type == isa.I16 && t.IsInline(value, isa.I32):
	case readsHalf(in, slot.Role) && t.IsInline(value, isa.F16):
	case accepts&isa.AcceptLiteral == 0:
		c.report(Encoding, "%s takes no literal, and %d is no inline constant", slot.Role, value)
	case !isa.IsLiteral(value, slot.Type):
		c.report(Encoding, "%s is %#x, which does not fit a 32-bit literal", slot.Role, uint64(value))
	default:
		scalars.addLiteral(value)
	}
}

// readsHalf reports whether a source of a mix is a half, and takes a half's constants.
func readsHalf(in *prog.Instr, source isa.Role) bool {
	return in.Op.Has(isa.MixesPrecision) && isa.Src0 <= source && source <= isa.Src2 && in.Field(isa.Mods(int(source-isa.Src0)))&isa.ModOpSelHi != 0
}

// fieldLimits are the largest values of the fields whose size is the same everywhere.
var fieldLimits = [isa.NumRoles]int64{
	isa.Clamp: 1, isa.OMod: 3, isa.RowMask: 15, isa.BankMask: 15, isa.BoundCtrl: 1, isa.Offset1: 255,
	isa.DstSel: isa.SelDword, isa.Src0Sel: isa.SelDword, isa.Src1Sel: isa.SelDword, isa.DstUnused: isa.UnusedPreserve,
}

func (c *checker) field(op *isa.Opcode, role isa.Role, value int64) {
	switch limit := fieldLimits[role]; {
	case role == isa.DPPControl && !op.IsDPP8():
		if uint64(value) >= isa.NumDPPCtrls || !op.AllowsControl(c.f.Target, isa.DPPCtrl(value)) {
			c.report(DPPControl, "%s has no %s", c.f.Target.Name, isa.DPPCtrl(value))
		}
	case limit != 0 && uint64(value) > uint64(limit):
		c.report(Encoding, "%s is %d, but goes from 0 to %d", role, value, limit)
	}
}

func (c *checker) constantBus(in *prog.Instr, scalars *bus) {
	if scalars.literals > 1 && in.Op.Family != isa.Pseudo {
		c.report(ConstantBus, "has more than one literal")
	}
	if !in.Op.Family.IsVALU() || in.Op.Has(isa.AnyImmediate) {
		return
	}
	for _, reg := range in.Op.Uses {
		if reg == isa.VCC || reg == isa.M0 {
			scalars.addRegister(&prog.Operand{Kind: prog.Register, Reg: reg})
		}
	}
	if used, limit := scalars.numRegs+scalars.literals, c.f.Target.ConstantBusLimit(in.Op); used > limit {
		c.report(ConstantBus, "reads %d scalars and literals, and the limit is %d", used, limit)
	}
}

func (c *checker) regSequence(in *prog.Instr) {
	pieces := in.Explicit()[1:]
	for piece := range slices.Chunk(pieces, 2) {
		if len(piece) < 2 || !piece[0].IsReg() || piece[1].Kind != prog.SubRegIndex && !piece[1].IsImm() {
			c.report(OperandKind, "its operands are not pairs of a register and a sub-register index")
			return
		}
	}
}
