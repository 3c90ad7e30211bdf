package asm

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// A binding is an attempt to fit a statement's operands to one opcode.
type binding struct {
	*assembler
	op       *isa.Opcode
	explicit [isa.NumRoles]prog.Operand // by slot
	end      prog.Pos                   // of the statement

	// Of the attempts that fail, the one that got furthest explains why.
	progress int
	faultPos prog.Pos
	fault    string
}

func (b *binding) reject(pos prog.Pos, format string, args ...any) bool {
	b.faultPos, b.fault = pos, fmt.Sprintf(format, args...)
	return false
}

func (b *binding) arg(role isa.Role) *prog.Operand { return &b.explicit[b.op.Index(role)] }

func (b *binding) bind() bool {
	for i, slot := range b.op.Slots {
		if b.explicit[i] = prog.Imm(slot.Default); slot.Role == isa.DstUnused {
			b.explicit[i].Imm = isa.UnusedPreserve // the assembler's default
		}
	}
	if !b.bindForm() || !b.bindOperands() {
		return false
	}
	for _, m := range b.modifiers {
		if !b.bindModifier(m) {
			return false
		}
	}
	b.fillUnwritten()
	return true
}

func (b *binding) modifierBits(role isa.Role) (value int64, given bool) {
	for _, m := range b.modifiers {
		if m.role == role {
			value, given = value|m.value, true
		}
	}
	return value, given
}

// bindForm checks the modifiers that choose among opcodes.
func (b *binding) bindForm() bool {
	op := b.op
	if _, isDPP := b.modifierBits(isa.DPPControl); isDPP != op.Takes(isa.DPPControl) {
		return b.reject(b.end, "%s", [...]string{"expected a DPP control, such as row_shr:1", "it has no DPP form"}[truth(isDPP)])
	}
	if addressing, _ := b.modifierBits(choosesAddressing); op.Memory != nil && int64(op.Memory.Addressing) != addressing {
		return b.reject(b.end, "it has no such way of addressing")
	}
	// From gfx942, the flat families say it in the mnemonic instead.
	needsLDS := op.Kind == isa.LoadToLDS && (op.Family == isa.MUBUF || !b.Target.Is(isa.CDNA3Up))
	if _, hasLDS := b.modifierBits(choosesLDS); hasLDS != needsLDS {
		return b.reject(b.end, "%s", [...]string{`expected "lds"`, "it cannot load into LDS"}[truth(hasLDS)])
	}
	if policy, _ := b.modifierBits(isa.CachePolicy); op.Kind == isa.Atomic && op.Takes(isa.CachePolicy) && (policy&policyGLC != 0) != op.Takes(isa.Dst) {
		return b.reject(b.end, "an atomic has a result exactly if its cache policy asks for one")
	}
	b.progress++
	return true
}

// writtenOrder lists the roles of the operands that assembly spells. The opcode
// may lack some: an address part is then "off", and a mask is VCC.
func writtenOrder(op *isa.Opcode, order []isa.Role) []isa.Role {
	add := func(role isa.Role, even bool) {
		if even || op.Takes(role) {
			order = append(order, role)
		}
	}
	add(isa.Dst, false)
	switch {
	case op.Memory != nil && op.Family == isa.FLAT:
		add(isa.VAddr, !op.Memory.ByLane)
		add(isa.Data0, false)
		add(isa.SAddr, op.Memory.Space != isa.Flat)
	case op.Memory != nil && op.Family == isa.MUBUF:
		if len(order) == 0 {
			add(isa.Data0, false)
		}
		order = append(order, isa.VAddr, isa.Resource, isa.SOffset)
	case op.Memory != nil && op.Family == isa.SMEM:
		add(isa.Data0, false)
		add(isa.SAddr, false)
		add(isa.Resource, false)
		if add(isa.SOffset, false); !op.Takes(isa.SOffset) {
			add(isa.Offset, false)
		}
	default:
		isVALU := op.Kind == isa.ALU && op.Family.IsVALU()
		add(isa.MaskDst, isVALU && slices.Contains(op.Defs, isa.VCC))
		for _, slot := range op.Slots[op.NumDefs:] {
			if isPositional(op, slot) {
				order = append(order, slot.Role)
			}
		}
		add(isa.MaskSrc, isVALU && op.Cond == isa.CondMask && !op.Has(isa.ImplicitVCC))
		if strings.HasPrefix(op.Name, "S_SETREG") {
			slices.Reverse(order)
		}
	}
	return order
}

func isPositional(op *isa.Opcode, slot isa.Slot) bool {
	switch slot.Role {
	case isa.Src0, isa.Src1, isa.Src2, isa.VAddr, isa.Data0, isa.Data1:
		return !slot.Tied
	case isa.Old:
		return !op.Takes(isa.Dst)
	case isa.SAddr, isa.SOffset, isa.Offset:
		return op.Family == isa.SMEM
	case isa.Imm, isa.Imm1:
		return !op.Family.IsVector()
	}
	return false
}

// mayOmit reports whether an operand can be left off the end.
func (b *binding) mayOmit(role isa.Role) bool {
	return role == isa.Offset || role == isa.Imm && b.op.Kind == isa.EndProgram || role == isa.MaskSrc && !b.op.Takes(role)
}

func (b *binding) bindOperands() bool {
	var room [8]isa.Role
	order, rest := writtenOrder(b.op, room[:0]), b.operands
	for _, role := range order {
		switch {
		case len(rest) == 0 && b.mayOmit(role):
			continue
		case len(rest) == 0:
			return b.reject(b.end, "too few operands: expected %d", len(order))
		case role == isa.MaskDst && b.op.Family == isa.VOPC && !b.op.Takes(role) && len(rest) < len(order):
			continue // a comparison may leave out VCC
		case !b.bindOperand(role, &rest[0]):
			return false
		}
		rest = rest[1:]
		b.progress++
	}
	if len(rest) > 0 {
		return b.reject(rest[0].pos, "too many operands: expected %d", len(order))
	}
	b.progress++
	return true
}

func (b *binding) bindOperand(role isa.Role, o *operand) bool {
	i := b.op.Index(role)
	switch {
	case o.kind == isUnresolved:
		return b.reject(o.pos, "%q is no register, and nothing defines it", o.symbol.Global)
	case i < 0 && (role == isa.MaskDst || role == isa.MaskSrc):
		return o.kind == isRegister && o.reg == b.Target.VCC() && o.mods == 0 || b.reject(o.pos, "expected VCC, in a wave of %d", b.Target.Lanes)
	case i < 0:
		return o.kind == isOff || b.reject(o.pos, `expected "off"`)
	case role == isa.Offset && o.kind == isRegister && o.reg == isa.Null:
		return true
	case o.mods != 0 && !b.bindSigns(role, o):
		return false
	}
	slot, accepts := b.op.Slots[i], b.op.AcceptsOn(b.Target, i)
	var ok bool
	switch {
	case o.kind == isRegister:
		b.explicit[i], ok = b.register(slot, accepts, o.reg)
	case o.kind == isSymbol && accepts&isa.AcceptLiteral != 0:
		b.explicit[i], ok = b.symbol(o.symbol), true
	case o.kind == isSymbol || o.kind == isOff:
	case accepts&isa.AcceptField != 0 && o.kind == isInteger:
		b.explicit[i], ok = prog.Imm(o.value), isa.Fits(o.value, cmp.Or(int(slot.Type.Bits), 32))
	default:
		value, fits := o.constant(b.Target, slot.Type)
		ok = fits && (accepts&(isa.AcceptLiteral|isa.AcceptField) != 0 || accepts&isa.AcceptInline != 0 && b.Target.IsInline(value, slot.Type))
		b.explicit[i] = prog.Imm(value)
	}
	return ok || b.reject(o.pos, "expected %s", describe(accepts, slot.Type.Words(b.Target)))
}

func (b *binding) bindSigns(role isa.Role, o *operand) bool {
	source := int(role) - int(isa.Src0)
	if source < 0 || source > 2 || !b.op.Takes(isa.Mods(source)) {
		return b.reject(o.pos, "this operand takes no modifiers")
	}
	b.arg(isa.Mods(source)).Imm |= o.mods
	return true
}

var fileAccepts = [...]isa.Accepts{isa.SGPR: isa.AcceptSGPR, isa.VGPR: isa.AcceptVGPR, isa.AGPR: isa.AcceptAGPR}

func (b *binding) register(slot isa.Slot, accepts isa.Accepts, r isa.Reg) (o prog.Operand, ok bool) {
	words := slot.Type.Words(b.Target)
	if hasAnySize(r) && words == 1 {
		r = r.Slice(0, 1)
	}
	isHalf := b.op.Has(isa.True16) && slot.Type.Bits == 16 && r.File == isa.VGPR
	if isHalf && r.Part == isa.Whole {
		// Without true16 syntax, op_sel names the half.
		opSel, _ := b.modifierBits(isa.OpSel)
		bit := int(slot.Role) - int(isa.Src0)
		if slot.Role == isa.Dst {
			bit = b.numSources()
		}
		r.Part = isa.Lo16 + isa.Part(opSel>>max(bit, 0)&1)
	}
	return prog.Use(r), accepts&fileAccepts[r.File] != 0 && (words == 0 || int(r.Words) == words) && isHalf == (r.Part != isa.Whole)
}

func describe(accepts isa.Accepts, words int) string {
	var kinds []string
	for bit, name := range []string{"VGPR", "SGPR", "AGPR", "inline constant", "32-bit literal", "number that fits its field"} {
		if accepts>>bit&1 == 0 {
			continue
		}
		if words > 1 && 1<<bit <= isa.AcceptAGPR {
			kinds = append(kinds, fmt.Sprintf("%d %ss", words, name))
		} else {
			kinds = append(kinds, "one "+name)
		}
	}
	return strings.Join(kinds, " or ")
}

func (b *binding) numSources() int {
	n := 0
	for n < 3 && (b.op.Takes(isa.Src(n)) || b.op.Takes(isa.Mods(n))) {
		n++
	}
	return n
}

// sourceBits says which bit of the sources' modifiers a list stands for. MIR
// leaves the list's own field zero.
var sourceBits = map[isa.Role]int64{isa.OpSel: isa.ModOpSel, isa.OpSelHi: isa.ModOpSelHi, isa.NegLo: isa.ModNeg, isa.NegHi: isa.ModAbs}

func (b *binding) bindModifier(m modifier) bool {
	op := b.op
	switch bit, isList := sourceBits[m.role]; {
	case m.role == choosesAddressing && op.Memory != nil, m.role == choosesLDS:
	case m.role == isa.FetchInactive && op.IsDPP8():
		b.arg(isa.DPP8Fetch).Imm = isa.DPP8SkipsInactive + m.value
	case m.name == "dpp8" && !op.IsDPP8(), m.role == isa.DPPControl && !op.AllowsControl(b.Target, isa.DPPCtrl(m.value)),
		m.role >= isa.NumRoles || !op.Takes(m.role):
		return b.reject(m.pos, "it takes no %s", m.name)
	case isList:
		b.bindList(m, bit)
	case m.role == isa.CachePolicy:
		b.arg(m.role).Imm |= m.value
	default:
		b.arg(m.role).Imm = m.value
	}
	b.progress++
	return true
}

func (b *binding) bindList(m modifier, bit int64) {
	sources := b.numSources()
	for i := range sources {
		if b.op.Takes(isa.Mods(i)) {
			mods := b.arg(isa.Mods(i))
			mods.Imm = mods.Imm&^bit | bit*(m.value>>i&1)
		}
	}
	if m.role == isa.OpSel && b.op.Family != isa.VOP3P && m.value>>sources&1 != 0 && b.op.Takes(isa.Mods0) {
		b.arg(isa.Mods0).Imm |= isa.ModOpSelHi
	}
}

// fillUnwritten sets the operands that repeat another.
func (b *binding) fillUnwritten() {
	if !b.op.Takes(isa.Dst) {
		return
	}
	for i, slot := range b.op.Slots {
		switch {
		case slot.Tied || slot.Role == isa.Old:
			b.explicit[i] = *b.arg(isa.Dst)
		case slot.Role == isa.SecondDst:
			b.explicit[i] = *b.arg(isa.Src0)
		}
	}
}
