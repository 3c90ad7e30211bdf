package fuzz

import (
	"fmt"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/gcnsim/gcnsim/equiv/change"
	"github.com/gcnsim/gcnsim/equiv/trial"
	"github.com/gcnsim/gcnsim/exec"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// A Feature is a hash of one thing that a pass did, or of the situation in which
// it did it. The compiler is not instrumented, so these stand in for coverage.
type Feature uint32

// numFeatures bounds a strand's memory.
const numFeatures = 1 << 18

// The families of features.
const (
	rewriteOfOpcode = iota
	operandOfOpcode
	operandOfForm
	dppSituation
	execSituation
	removalOfOpcode
	neighbour // what follows a rewrite
)

// An observer finds the features of one case after another.
type observer struct {
	change change.Change
	// all has no repeats. atCulprit are those of the instructions that may be
	// the first to go wrong.
	all, atCulprit []Feature
	// outline is the culprit's rewrite without its opcodes, of which one bug has hundreds.
	outline string

	before, after *prog.Function
	culprit       string
}

// observe is good until the next call.
func (o *observer) observe(c *trial.Case) {
	o.all, o.atCulprit, o.before, o.after, o.culprit = o.all[:0], o.atCulprit[:0], c.Before, c.After, ""
	if c.Witness != nil && c.Witness.CulpritChanged {
		o.culprit = c.Witness.CulpritOpcode
	}
	o.outline = ""
	o.change.Find(c.Before, c.After)
	before, after := &o.change.Before, &o.change.After
	var place situation
	for i, j := 0, 0; i < len(before.Instrs) || j < len(after.Instrs); i, j = i+1, j+1 {
		removed, added := touchedFrom(before, i), touchedFrom(after, j)
		o.hunk(removed, added, place)
		if i, j = i+len(removed), j+len(added); len(removed) > 0 && i < len(before.Instrs) {
			next := before.Instrs[i].Op
			o.add(neighbour, uint64(removed[0].Op.Family), uint64(removed[0].Op.Kind), uint64(next.Family), uint64(next.Kind), hashOpcode(place.lastWrite))
		}
		for _, in := range after.Instrs[min(j-len(added), len(after.Instrs)):min(j+1, len(after.Instrs))] {
			place.pass(in)
		}
	}
	slices.Sort(o.all)
	o.all = slices.Compact(o.all)
}

func touchedFrom(side *change.Side, start int) []*prog.Instr {
	start = min(start, len(side.Instrs))
	end := start
	for end < len(side.Instrs) && side.Touched[end] {
		end++
	}
	return side.Instrs[start:end]
}

// A situation is what has happened to EXEC above some place in a function.
type situation struct {
	lastWrite *isa.Opcode
	branches  int
}

func (s *situation) pass(in *prog.Instr) {
	if in.Writes(isa.Exec) {
		s.lastWrite = in.Op
	}
	if in.Op.Takes(isa.Destination) {
		const many = 2
		s.branches = min(s.branches+1, many)
	}
}

// hunk takes a stretch of instructions and what replaced it.
func (o *observer) hunk(removed, added []*prog.Instr, place situation) {
	for _, in := range removed {
		o.add(removalOfOpcode, hashOpcode(in.Op), uint64(min(len(added), 1)))
	}
	for i, in := range added {
		first := len(o.all)
		old := forerunner(removed, in, len(added)-i)
		o.rewrite(old, in)
		o.add(execSituation, uint64(in.Op.Family), uint64(in.Op.Kind), hashOpcode(place.lastWrite), uint64(place.branches))
		if in.Op.Takes(isa.DPPControl) {
			o.dpp(in)
		}
		if place.pass(in); in.Op.Name == o.culprit {
			o.atCulprit = append(o.atCulprit, o.all[first:]...)
			o.outline = outline(old, in)
		}
	}
}

func outline(old, in *prog.Instr) string {
	op := in.Op
	selects := op.Takes(isa.DstSel) && in.Field(isa.DstSel) != isa.SelDword
	return fmt.Sprintf("%d bits%s %b", op.Sig.Dst.Bits, op.Form.Suffix(), bit(op.Family.IsVALU())|bit(op.IsMove())<<1|bit(op.Takes(isa.Old))<<2|
		bit(in.Field(isa.Clamp) != 0)<<3|bit(in.Field(isa.OMod) != 0)<<4|bit(selects)<<5|bit(op.Flag != nil)<<6|bit(old != nil && old.Op == op)<<7)
}

// forerunner guesses which removed instruction an added one stands for: a near
// one that does the same, or else the one as far from the end. It may be nil.
func forerunner(removed []*prog.Instr, added *prog.Instr, fromEnd int) *prog.Instr {
	const reach = 8
	aligned := len(removed) - fromEnd
	for distance := range reach {
		for _, i := range [...]int{aligned - distance, aligned + distance} {
			if 0 <= i && i < len(removed) && removed[i].Op.Row == added.Op.Row {
				return removed[i]
			}
		}
	}
	if aligned < 0 {
		return nil
	}
	return removed[aligned]
}

func (o *observer) rewrite(old, in *prog.Instr) {
	var oldOpcode *isa.Opcode
	if old != nil {
		oldOpcode = old.Op
	}
	opcode := hashOpcode(in.Op)
	o.add(rewriteOfOpcode, hashOpcode(oldOpcode), opcode)
	for i, slot := range in.Op.Slots {
		was, is := uint64(0), operandKind(o.after, in.Ops[i], slot)
		if old != nil && old.Op.Takes(slot.Role) {
			index := old.Op.Index(slot.Role)
			was = operandKind(o.before, old.Ops[index], old.Op.Slots[index])
		}
		if was != is && is != 0 {
			o.add(operandOfOpcode, opcode, uint64(slot.Role), is)
		}
		if is != 0 {
			o.add(operandOfForm, uint64(in.Op.Family), uint64(in.Op.Form), uint64(slot.Type.Bits), uint64(slot.Type.Format), uint64(slot.Role), was, is)
		}
	}
}

func (o *observer) dpp(in *prog.Instr) {
	const allFour = 0xf
	control := uint64(max(in.Field(isa.DPPControl), int64(isa.RowShl-1))) >> 4
	o.add(dppSituation, uint64(in.Op.Family), control, bit(in.Field(isa.RowMask) == allFour), bit(in.Field(isa.BankMask) == allFour),
		uint64(in.Field(isa.BoundCtrl)), uint64(in.Field(isa.FetchInactive)))
}

// operandKind sorts operands into a few classes. It is 0 for a field that has
// its default value, and for the DPP control, which dpp covers.
func operandKind(f *prog.Function, o prog.Operand, slot isa.Slot) uint64 {
	const perKind = 8
	var class uint64
	switch {
	case slot.Accepts == isa.AcceptField && (o.Imm == slot.Default || slot.Role == isa.DPPControl):
		return 0
	case slot.Role == isa.RowMask || slot.Role == isa.BankMask:
	case slot.Accepts == isa.AcceptField:
		class = min(uint64(o.Imm), 16)
	case o.IsImm():
		class = bit(f.Target.IsInline(o.Imm, slot.Type)) | bit(o.Imm < 0)<<1 | bit(isa.Fits(o.Imm, 16))<<2 | bit(isa.Fits(o.Imm, 32))<<3
	case o.IsReg():
		class = uint64(f.File(o.Reg))<<4 | bit(o.IsVirtual()) | bit(o.Sub.IsWhole())<<1 | bit(o.Has(prog.Undef))<<2 | bit(o.Reg.IsSpecial())<<3
	}
	return 1 + uint64(o.Kind) + perKind*class
}

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

func hashOpcode(op *isa.Opcode) uint64 {
	if op == nil {
		return 0
	}
	return xxhash.Sum64String(op.Name)
}

func (o *observer) add(parts ...uint64) {
	var hash uint64
	for _, part := range parts {
		hash = exec.Mix(hash + part + 1)
	}
	o.all = append(o.all, Feature(hash%numFeatures))
}
