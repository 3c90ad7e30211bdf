package prove_test

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gcnsim/gcnsim/corpus/draw"
	"github.com/gcnsim/gcnsim/equiv"
	"github.com/gcnsim/gcnsim/internal/passtest"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/mir"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/passes/dppcombine"
	"github.com/gcnsim/gcnsim/passes/execmask"
)

var (
	everything = flag.Bool("prove.all", false, "prove every rule instead of a sample, and try more programs")
	sampleSeed = flag.Uint64("prove.seed", 1, "the seed of the sample")
)

// controls has one DPP control of each class.
var controls = []isa.DPPCtrl{
	isa.QuadPerm + 0x39, isa.RowShl + 3, isa.RowShr + 1, isa.RowRor + 5, isa.WaveShl, isa.WaveRol, isa.WaveShr, isa.WaveRor,
	isa.RowMirror, isa.RowHalfMirror, isa.RowBcast15, isa.RowBcast31, isa.RowShare + 2, isa.RowXMask + 6,
}

// masks are row_mask and bank_mask: both full, and each in part.
var masks = [][2]int64{{15, 15}, {10, 15}, {15, 6}}

// A combine is one case of the rules of dpp-combine: a move, and an opcode that reads it.
type combine struct {
	op        *isa.Opcode
	as        isa.Role
	control   isa.DPPCtrl
	masks     [2]int64
	boundCtrl int64
}

func (c combine) String() string {
	return fmt.Sprint(c.op.Name, " ", c.as, " ", c.control, " masks ", c.masks, " bound_ctrl ", c.boundCtrl)
}

func combines(t isa.Target) (found []combine) {
	for _, op := range isa.Opcodes() {
		if op.Kind != isa.ALU || !op.Family.IsVALU() || !t.Is(op.On) || op.Form == isa.SDWA || op.Takes(isa.DPPControl) {
			continue
		}
		for _, as := range []isa.Role{isa.Src0, isa.Src1} {
			if !op.Takes(as) || op.AcceptsOn(t, op.Index(as))&isa.AcceptVGPR == 0 {
				continue
			}
			for n := range len(controls) * len(masks) * 2 {
				if c := (combine{op, as, controls[n/2/len(masks)], masks[n/2%len(masks)], int64(n % 2)}); t.Is(c.control.On()) {
					found = append(found, c)
				}
			}
		}
	}
	return found
}

// olds are the constants that let the pass do what it cannot for any old operand.
func (c combine) olds() []*uint64 {
	identity := c.op.Identity
	if twin := c.op.Commuted(); c.as == isa.Src1 && twin != nil {
		identity = twin.Identity
	}
	if identity == nil || *identity == 0 {
		return []*uint64{new(uint64)}
	}
	return []*uint64{new(uint64), identity}
}

var (
	opCopy, opReturn = isa.Op("COPY"), isa.Op("SI_RETURN")

	// By the number of words.
	vectorClasses = [...]*isa.Class{1: isa.VGPR32, 2: isa.LookupClass("vreg_64_align2")}
	maskClasses   = [...]*isa.Class{1: isa.LookupClass("sreg_32"), 2: isa.LookupClass("sreg_64")}
	constantMoves = [...]*isa.Opcode{1: isa.Op("V_MOV_B32_e32"), 2: isa.Op("V_MOV_B64_PSEUDO")}
	dppMoves      = [...]*isa.Opcode{1: isa.Op("V_MOV_B32_dpp"), 2: isa.Op("V_MOV_B64_DPP_PSEUDO")}
)

// A combineBuilder gives each operand a live-in of its own.
type combineBuilder struct{ prog.Builder }

func (b *combineBuilder) anyVector(words int) prog.Operand {
	return b.Define(vectorClasses[words], opCopy, prog.Use(isa.V(2*len(b.VRegs), words)))
}

// move has any old operand, if that is nil.
func (b *combineBuilder) move(c combine, words int, old *uint64) prog.Operand {
	var kept prog.Operand
	if unused := 64 - 32*words; old == nil {
		kept = b.anyVector(words)
	} else {
		kept = b.Define(vectorClasses[words], constantMoves[words], prog.Imm(int64(*old)<<unused>>unused))
	}
	return b.Define(vectorClasses[words], dppMoves[words], kept, b.anyVector(words),
		prog.Imm(int64(c.control)), prog.Imm(c.masks[0]), prog.Imm(c.masks[1]), prog.Imm(c.boundCtrl))
}

// function hands over the opcode's results. If lenient, it promises that there
// is no NaN, and leaves a carry unread. It is nil if an operand is of another kind.
func (c combine) function(target isa.Target, old *uint64, lenient bool) *prog.Function {
	b := combineBuilder{prog.Builder{Function: prog.NewFunction("combine", target)}}
	b.TracksLiveness = false
	var operands, results []prog.Operand
	for i, slot := range c.op.Slots {
		o, words := prog.Imm(slot.Default), slot.Type.Words(target)
		switch {
		case slot.Accepts&(isa.AcceptVGPR|isa.AcceptSGPR) == 0:
		case words > 2 || !slot.Type.IsMask && slot.Accepts&isa.AcceptVGPR == 0:
			return nil
		case i < c.op.NumDefs && slot.Type.IsMask:
			o = prog.Use(b.NewVReg(maskClasses[words]))
		case i < c.op.NumDefs:
			o = prog.Use(b.NewVReg(vectorClasses[words]))
		case slot.Role == c.as:
			o = b.move(c, words, old)
		case slot.Type.IsMask:
			o = prog.Use(target.VCC())
		default:
			o = b.anyVector(words)
		}
		if operands = append(operands, o); i < c.op.NumDefs && (i == 0 || !lenient) {
			results = append(results, o.With(prog.Implicit))
		}
	}
	if user := b.Emit(c.op, operands...); lenient && c.op.Sig.Dst.IsFloat() {
		user.Flags |= prog.NoNaNs
	}
	if !lenient && slices.Contains(c.op.Defs, isa.VCC) {
		results = append(results, prog.Use(target.VCC()).With(prog.Implicit))
	}
	exit := b.Emit(opReturn)
	exit.Ops = append(exit.Ops, results...)
	return b.Function
}

// prove proves the most general forms of c that the pass takes, if there are any.
func (c combine) prove(t *testing.T, b bench, target isa.Target) (found bool) {
	rewrite := dppcombine.Builtin.New("", "")
	isTaken := func(old *uint64, lenient bool) bool {
		before := c.function(target, old, lenient)
		if before == nil {
			return false
		}
		after := rewritten(t, rewrite, before)
		if code := after.Blocks[0].Instrs; !code[len(code)-2].Op.Takes(isa.DPPControl) {
			return false
		}
		if result := b.testAndProve(before, after); result.Verdict != equiv.Proved {
			t.Errorf("%s %v: %v: %s", target.Name, c, result.Verdict, result.Reason)
		}
		found = true
		return true
	}
	isTakenSomehow := func(old *uint64) bool { return isTaken(old, false) || c.op.Takes(isa.Dst) && isTaken(old, true) }
	if !isTakenSomehow(nil) {
		for _, old := range c.olds() {
			isTakenSomehow(old)
		}
	}
	return found
}

func TestRulesOfDPPCombine(t *testing.T) {
	const oneIn = 70
	b, random := newBench(t), draw.Seeded(*sampleSeed, 0)
	proved, opcodes := map[combine]bool{}, map[*isa.Opcode]bool{}
	// Each case is proved on the first target that takes it.
	for _, name := range []string{"gfx900", "gfx1100", "gfx90a", "gfx803", "gfx1030", "gfx1200", "gfx950"} {
		target := passtest.Target(t, name)
		for _, c := range combines(target) {
			if !proved[c] && (*everything || random.IntN(oneIn) == 0) && c.prove(t, b, target) {
				proved[c], opcodes[c.op] = true, true
			}
		}
		t.Logf("after %s: %d cases of %d opcodes", name, len(proved), len(opcodes))
	}
	if len(proved) < 100 {
		t.Error("the pass takes too few")
	}
}

func TestSaveExecFolds(t *testing.T) {
	const template = `bb.0:
liveins: $vgpr0, $vgpr1, $vcc
SAVED = COPY EXEC
MASK = S_OPERATION_BSIZE SOURCES, implicit-def $scc
EXEC = S_MOV_BSIZE_term MASK
bb.1:
liveins: $vgpr0, $vgpr1, $scc, SAVED
$vgpr0 = V_MOV_B32_e32 $vgpr1, implicit $exec
$sgpr0 = S_CSELECT_B32 1, 2, implicit $scc
$sgpr2_sgpr3 = S_MOV_B64 $exec
EXEC = S_MOV_BSIZE SAVED
SI_RETURN implicit $vgpr0, implicit $sgpr0, implicit $sgpr2_sgpr3`
	b, rewrite := newBench(t), execmask.Builtin.New("", "")
	for cpu, names := range map[string]*strings.Replacer{
		"gfx900":  strings.NewReplacer("SIZE", "64", "EXEC", "$exec", "VCC", "$vcc", "SAVED", "$sgpr4_sgpr5", "MASK", "$sgpr6_sgpr7"),
		"gfx1030": strings.NewReplacer("SIZE", "32", "EXEC", "$exec_lo", "VCC", "$vcc_lo", "SAVED", "$sgpr4", "MASK", "$sgpr6"),
	} {
		for _, operation := range []string{"AND", "OR", "XOR", "NAND", "NOR", "XNOR", "ANDN2", "ORN2"} {
			for _, sources := range []string{"VCC, SAVED", "SAVED, VCC"} {
				before := passtest.Read(t, passtest.Target(t, cpu), names.Replace(strings.NewReplacer("OPERATION", operation, "SOURCES", sources).Replace(template)))
				after := rewritten(t, rewrite, before)
				if result := b.testAndProve(before, after); result.Verdict != equiv.Proved || !strings.Contains(mir.Body(after), "SAVEEXEC") {
					t.Errorf("%s %s %s: %v: %s\n%s", cpu, operation, sources, result.Verdict, result.Reason, mir.Body(after))
				}
			}
		}
	}
}
