package mutate

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/gcnsim/gcnsim/corpus/draw"
	"github.com/gcnsim/gcnsim/corpus/internal/palette"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// A vocabulary sorts the opcodes that a mutation may bring in on a target.
type vocabulary struct {
	siblings map[*isa.Opcode][]*isa.Opcode // those with the same operands
	cousins  map[*isa.Opcode][]*isa.Opcode // the same operation on other types
	controls [][]isa.DPPCtrl
	// common and rare are what far mutations may write. No generator writes the rare.
	common, rare []*isa.Opcode
}

var (
	vocabularies sync.Map // from isa.Target
	typeSuffix   = regexp.MustCompile(`_[BIUF]\d+`)
)

func vocabularyOf(t isa.Target) *vocabulary {
	known, ok := vocabularies.Load(t)
	if !ok {
		common, rare := writable(t)
		known, _ = vocabularies.LoadOrStore(t, &vocabulary{
			common: common, rare: rare,
			siblings: groupBy(t, func(op *isa.Opcode) string {
				return fmt.Sprint(op.Form, op.Family.IsSALU(), op.Slots, op.Uses, op.Defs)
			}),
			cousins:  groupBy(t, func(op *isa.Opcode) string { return typeSuffix.ReplaceAllString(op.Name, "") }),
			controls: palette.ControlGroups(t),
		})
	}
	return known.(*vocabulary)
}

func groupBy(t isa.Target, key func(*isa.Opcode) string) map[*isa.Opcode][]*isa.Opcode {
	byKey, groups := map[string][]*isa.Opcode{}, map[*isa.Opcode][]*isa.Opcode{}
	for _, op := range isa.Opcodes() {
		if palette.Has(t, op) {
			k := key(op)
			byKey[k] = append(byKey[k], op)
		}
	}
	for _, group := range byKey {
		for _, op := range group {
			groups[op] = group
		}
	}
	return groups
}

func (e *editor) siblingOpcode(at site) bool { return e.inPlace(at, e.changeOpcode) }

func (e *editor) changeOpcode(in *prog.Instr) bool {
	siblings := vocabularyOf(e.Target).siblings[in.Op]
	if len(siblings) < 2 {
		return false
	}
	changed, ok := e.withOpcode(in, draw.OneOf(e.s, siblings...))
	if ok {
		*in = changed
	}
	return ok
}

func (e *editor) mixWidths(at site) bool {
	in, ok := e.editable(at)
	cousins := vocabularyOf(e.Target).cousins[in.Op]
	if !ok || len(cousins) < 2 {
		return false
	}
	if e.halve(in) {
		return true
	}
	changed, ok := e.withOpcode(in, draw.OneOf(e.s, cousins...))
	if ok {
		*in = changed
	}
	return ok
}

// halve makes a scalar operation that updates a pair update only one of its words.
func (e *editor) halve(in *prog.Instr) bool {
	stem, isWide := strings.CutSuffix(in.Op.Name, "_B64")
	narrow := isa.Lookup(stem + "_B32")
	if !isWide || narrow == nil || e.isSSA || in.Op.Sig != (isa.Signature{Dst: isa.I64, Src: [3]isa.Type{isa.I64, isa.I64}}) || !in.Reads(in.Ops[0].Reg) {
		return false
	}
	half := isa.Sub(e.s.IntN(2), 1)
	for i := range in.Op.Slots {
		if o := &in.Ops[i]; o.IsReg() {
			*o = o.Part(half).Without(prog.Killed | prog.Dead)
		}
	}
	in.Op = narrow
	return true
}

func (e *editor) reencode(at site) bool {
	in, ok := e.editable(at)
	if !ok {
		return false
	}
	changed, ok := e.inForm(in, draw.OneOf(e.s, isa.E32, isa.E64, isa.E64, isa.SDWA, isa.DPP))
	if ok {
		block := &e.Blocks[at.block]
		block.Instrs = slices.Delete(block.Instrs, at.index, at.index+1)
		e.add(changed)
		e.place(at)
	}
	return ok
}

// inForm is in with another encoding. SDWA selects some part, and DPP shuffles.
func (e *editor) inForm(in *prog.Instr, form isa.Form) (prog.Instr, bool) {
	if in.Op.Form == isa.Plain || in.Op.In(form) == nil {
		return prog.Instr{}, false
	}
	changed, ok := e.withOpcode(in, in.Op.In(form))
	switch {
	case ok && form == isa.SDWA:
		changed.Arg(isa.Src0Sel).Imm = int64(draw.Between(e.s, isa.SelByte0, isa.SelWord1))
	case ok && form == isa.DPP:
		changed.Arg(isa.DPPControl).Imm, changed.Arg(isa.BoundCtrl).Imm = e.anyControl(), int64(e.s.IntN(2))
	}
	return changed, ok
}

// withOpcode gives op the operands of in, role by role. It reports false if op
// cannot stand for it.
func (e *editor) withOpcode(in *prog.Instr, op *isa.Opcode) (prog.Instr, bool) {
	hasExtras := len(in.Ops) != len(in.Op.Slots)+len(in.Op.Defs)+len(in.Op.Uses)
	if op == in.Op || hasExtras || !palette.Has(e.Target, op) || op.Cond != in.Op.Cond || (op.Flag == nil) != (in.Op.Flag == nil) {
		return prog.Instr{}, false
	}
	for _, role := range [...]isa.Role{isa.MaskDst, isa.MaskSrc} {
		mustBeVCC := !op.Takes(role) || op.Form == isa.SDWA && e.Target.Is(isa.GFX8)
		if mask := in.Arg(role); mask != nil && mustBeVCC && mask.Reg != e.Target.VCC() {
			return prog.Instr{}, false
		}
	}
	operands := make([]prog.Operand, len(op.Slots))
	for i, slot := range op.Slots {
		var ok bool
		if operands[i], ok = e.operandFor(in, op, slot); !ok {
			return prog.Instr{}, false
		}
	}
	changed := e.Instr(op, operands...)
	changed.Pos = in.Pos
	if op.Row == in.Op.Row {
		changed.Flags = in.Flags
	}
	return changed, true
}

func (e *editor) operandFor(in *prog.Instr, op *isa.Opcode, slot isa.Slot) (prog.Operand, bool) {
	i := in.Op.Index(slot.Role)
	switch {
	case slot.Accepts == isa.AcceptField:
		isShared := slot.Role >= isa.DPPControl || slot.Type.Exists() || op.Row == in.Op.Row && op.Form != isa.SDWA && in.Op.Form != isa.SDWA
		if i >= 0 && isShared && in.Op.Slots[i] == slot && palette.MayModify(op, slot.Role) && (slot.Role != isa.DstSel || !op.Has(isa.Accumulates)) {
			return in.Ops[i], true
		}
		return prog.Imm(slot.Default), true
	case i < 0 && slot.Type.IsMask:
		return prog.Use(e.Target.VCC()), true
	case i < 0 && slot.Role == isa.Old:
		source := in.Arg(isa.Src0)
		return plain(*source), e.IsVector(*source)
	case i < 0:
		return prog.Operand{}, false
	case in.Ops[i].IsReg():
		return in.Ops[i], in.Op.Slots[i].Type.Words(e.Target) == slot.Type.Words(e.Target) && (e.isSSA || !slot.Tied || in.Op.Slots[i].Tied)
	}
	isSmall := in.Ops[i].IsImm() && -16 <= in.Ops[i].Imm && in.Ops[i].Imm <= 64 && !slot.Type.Packed
	return in.Ops[i], op.TakesConstants() && (isSmall || in.Op.Slots[i].Type == slot.Type)
}
