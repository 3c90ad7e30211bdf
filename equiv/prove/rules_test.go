package prove_test

import (
	"flag"
	"fmt"
	"iter"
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
var masks = [][2]int{{15, 15}, {10, 15}, {15, 6}}

// What the old operand of the move holds. Any value covers an undefined one too.
const (
	oldAnything = iota
	oldZero
	oldIdentity
	numOlds
)

// A use is an instruction that reads a DPP move.
type use struct {
	op *isa.Opcode
	as isa.Role
	// lenient promises that there is no NaN, and leaves a carry unread.
	lenient bool
}

// A combine is one case of the rules of dpp-combine.
type combine struct {
	use
	control   isa.DPPCtrl
	masks     [2]int
	boundCtrl int
	old       int
}

func (c combine) String() string {
	return fmt.Sprint(c.op.Name, " ", c.as, " ", c.lenient, " ", c.control, c.masks, c.boundCtrl, c.old)
}

func uses(t isa.Target) (found []use) {
	for _, op := range isa.Opcodes() {
		if op.Kind != isa.ALU || !op.Family.IsVALU() || !t.Is(op.On) || op.Form == isa.SDWA || op.Takes(isa.DPPControl) {
			continue
		}
		for _, as := range []isa.Role{isa.Src0, isa.Src1} {
			if !op.Takes(as) || op.AcceptsOn(t, op.Index(as))&isa.AcceptVGPR == 0 {
				continue
			}
			if found = append(found, use{op, as, false}); op.Takes(isa.Dst) && (op.Flag != nil || op.Sig.Dst.IsFloat()) {
				found = append(found, use{op, as, true})
			}
		}
	}
	return found
}

func (u use) identity() *uint64 {
	if twin := u.op.Commuted(); u.as == isa.Src1 && twin != nil {
		return twin.Identity
	}
	return u.op.Identity
}

func combines(t isa.Target) iter.Seq[combine] {
	return func(yield func(combine) bool) {
		for _, u := range uses(t) {
			for _, control := range controls {
				for n := 0; t.Is(control.On()) && n < 2*len(masks)*numOlds; n++ {
					c := combine{u, control, masks[n/2%len(masks)], n % 2, n / 2 / len(masks)}
					if (c.old != oldIdentity || c.identity() != nil && *c.identity() != 0) && !yield(c) {
						return
					}
				}
			}
		}
	}
}

// A one-word operand is an even register here, and a two-word one the next.
const combineTemplate = `bb.0:
liveins: $vgpr0, $vgpr1, $vgpr2, $vgpr3, $vgpr4, $vgpr5, $vgpr6, $vgpr7, $vcc
%%0:vgpr_32 = COPY $vgpr0
%%1:vreg_64_align2 = COPY $vgpr0_vgpr1
%%2:vgpr_32 = COPY $vgpr2
%%3:vreg_64_align2 = COPY $vgpr2_vgpr3
%%4:vgpr_32 = COPY $vgpr4
%%5:vreg_64_align2 = COPY $vgpr4_vgpr5
%%6:vgpr_32 = %[1]s
%%7:vreg_64_align2 = %[2]s
%%8:%[3]s = %[4]s, %[5]d, %[6]d, %[7]d, %[8]d, implicit $exec
%%9:%[9]s = COPY %[10]v
SI_RETURN
`

// function is the move and its use, with the results handed over; nil if the
// opcode has operands of other sizes.
func (c combine) function(t *testing.T, target isa.Target) *prog.Function {
	old := [2]string{"COPY $vgpr6", "COPY $vgpr6_vgpr7"}
	if c.old != oldAnything {
		var value uint64
		if c.old == oldIdentity {
			value = *c.identity()
		}
		old = [2]string{fmt.Sprintf("V_MOV_B32_e32 %d, implicit $exec", int32(value)), fmt.Sprintf("V_MOV_B64_PSEUDO %d, implicit $exec", int64(value))}
	}
	class, move := "vgpr_32", "V_MOV_B32_dpp %6, %0"
	if c.op.Slots[c.op.Index(c.as)].Type.Bits > 32 {
		class, move = "vreg_64_align2", "V_MOV_B64_DPP_PSEUDO %7, %1"
	}
	f := passtest.Read(t, target, fmt.Sprintf(combineTemplate,
		old[0], old[1], class, move, c.control, c.masks[0], c.masks[1], c.boundCtrl, fmt.Sprintf("sreg_%d", target.Lanes), target.VCC()))
	code := f.Blocks[0].Instrs
	register := func(n int) prog.Operand { return prog.Use(code[n].Ops[0].Reg) }
	var operands, results []prog.Operand
	for i, slot := range c.op.Slots {
		o, wide := prog.Imm(slot.Default), slot.Type.Words(target)-1
		switch {
		case slot.Accepts&(isa.AcceptVGPR|isa.AcceptSGPR) == 0:
		case wide > 1 || !slot.Type.IsMask && slot.Accepts&isa.AcceptVGPR == 0:
			return nil
		case slot.Role == c.as:
			o = register(8)
		case slot.Type.IsMask:
			o = register(9)
		case slot.Role <= isa.Src1:
			o = register(2 + wide)
		default:
			o = register(4 + wide)
		}
		if i < c.op.NumDefs {
			if o = prog.Use(f.NewVReg(f.VRegs[o.Reg.Index])); i == 0 || !c.lenient {
				results = append(results, o)
			}
		}
		operands = append(operands, o)
	}
	user, exit := prog.NewInstr(target, c.op, operands...), code[len(code)-1]
	if c.lenient && c.op.Sig.Dst.IsFloat() {
		user.Flags |= prog.NoNaNs
	}
	if !c.lenient && slices.Contains(c.op.Defs, isa.VCC) {
		results = append(results, prog.Use(target.VCC()))
	}
	for _, o := range results {
		exit.Ops = append(exit.Ops, o.With(prog.Implicit))
	}
	f.Blocks[0].Instrs = append(code[:len(code)-1], user, exit)
	return f
}

func TestRulesOfDPPCombine(t *testing.T) {
	const oneIn = 250
	b, rewrite := newBench(t), dppcombine.Builtin.New("", "")
	random := draw.Seeded(*sampleSeed, 0)
	proved, opcodes := map[combine]bool{}, map[*isa.Opcode]bool{}
	// Each case is proved on the first target that takes it.
	for _, name := range []string{"gfx900", "gfx1100", "gfx90a", "gfx803", "gfx1030", "gfx1200", "gfx950"} {
		target := passtest.Target(t, name)
		for c := range combines(target) {
			if proved[c] || !*everything && random.IntN(oneIn) != 0 {
				continue
			}
			before := c.function(t, target)
			if before == nil {
				continue
			}
			after := rewritten(t, rewrite, before)
			if exit := len(after.Blocks[0].Instrs) - 1; !after.Blocks[0].Instrs[exit-1].Op.Takes(isa.DPPControl) {
				continue
			}
			if result := b.testAndProve(before, after); result.Verdict != equiv.Proved {
				t.Errorf("%s %v: %v: %s", name, c, result.Verdict, result.Reason)
			}
			proved[c], opcodes[c.op] = true, true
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
