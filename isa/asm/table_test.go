package asm_test

import (
	"bytes"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/gcnsim/gcnsim/internal/tooltest"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/asm"
	"github.com/gcnsim/gcnsim/isa/mir"
	"github.com/gcnsim/gcnsim/isa/prog"
)

var (
	encodable = regexp.MustCompile(`^(S|V|DS|FLAT|GLOBAL|SCRATCH|BUFFER)_`)
	pseudo    = regexp.MustCompile(`PSEUDO|TBUFFER|INDIRECT|INACTIVE|BALLOT|_(term|soft|exact|agpr|mode|const|sideeffects|indirect|lds_direct|dpp8)|GETPC_B64_pseudo|S_CBRANCH|S_BRANCH|FMAC_F16_t16_e64_dpp|V_MOVRELD|V_NOP|V_MOV_B16_fake16|V_FMA_MIX_F16_t16|^[DFGSB].*_t16`)
	// Opcodes that differ only in these have one spelling.
	sameSpelling = regexp.MustCompile(`_(fake16|t16|opsel|return|ec|ci)`)
)

// instance gives each operand of op a value of its own.
func instance(t isa.Target, op *isa.Opcode) prog.Instr {
	operands := make([]prog.Operand, len(op.Slots))
	for i, slot := range op.Slots {
		accepts, words := op.AcceptsOn(t, i), max(slot.Type.Words(t), 1)
		switch {
		case op.NumDefs > 0 && (slot.Tied || slot.Role == isa.Old):
			operands[i] = operands[0]
		case slot.Role == isa.Src0 && op.Takes(isa.SecondDst):
			operands[i] = operands[1]
		case slot.Role == isa.Src2 && strings.HasPrefix(op.Name, "V_DIV_SCALE"):
			operands[i] = operands[op.Index(isa.Src0)]
		case slot.Role == isa.Src1 && op.Kind == isa.WriteLane, slot.Role == isa.SOffset && op.Family == isa.SMEM:
			operands[i] = prog.Use(isa.M0)
		case accepts&isa.AcceptVGPR != 0:
			operands[i] = prog.Use(isa.V(4*i, words))
			if op.Has(isa.True16) && slot.Type.Bits == 16 {
				operands[i].Reg.Part = isa.Lo16
			}
		case accepts&isa.AcceptAGPR != 0:
			operands[i] = prog.Use(isa.A(4*i, words))
		case slot.Type.IsMask:
			operands[i] = prog.Use(t.VCC())
		case accepts&isa.AcceptSGPR != 0:
			operands[i] = prog.Use(isa.S(16*(i%6), words))
		default:
			operands[i] = prog.Imm(fieldValue(t, op, slot))
		}
	}
	in := prog.NewInstr(t, op, operands...)
	if tuple := prog.Use(isa.V(0, 8)).With(prog.Implicit); strings.HasPrefix(op.Name, "V_MOVRELS") {
		in.Ops = append(in.Ops, tuple)
	}
	return in
}

func fieldValue(t isa.Target, op *isa.Opcode, slot isa.Slot) int64 {
	switch slot.Role {
	case isa.DPPControl:
		if t.Is(isa.CDNA2Up) {
			return int64(isa.RowShare + 3)
		}
		return int64(isa.RowShr + 3)
	case isa.CachePolicy:
		if op.Kind == isa.Atomic {
			return int64(op.NumDefs)
		}
	case isa.Offset:
		if op.Family != isa.FLAT || t.Is(isa.GFX9Up) {
			return 8
		}
	case isa.Mods1:
		if op.Kind == isa.ALU && op.Sig.Src[1].IsFloat() && !op.Has(isa.RawFloats) {
			return slot.Default | isa.ModNeg
		}
	case isa.Src0, isa.Src1, isa.Src2, isa.Offset1, isa.BankMask, isa.Src0Sel:
		return 1
	case isa.BoundCtrl, isa.FetchInactive:
		return 1
	}
	return slot.Default
}

// TestReadsBackEveryOpcode has LLVM print the whole table, for each generation.
func TestReadsBackEveryOpcode(t *testing.T) {
	llc := tooltest.Path(t, "llc-22")
	// Each leaves out the pseudos that LLVM 22 cannot encode for it.
	for _, c := range []struct{ cpu, features, without string }{
		{"hawaii", "", `_t16`},
		{"gfx803", "", `WBINVL1_SC`},
		{"gfx900", "", `WBINVL1_SC|V_MAD_.16_gfx9|V_(FMA|DIV_FIXUP)_F16_e64`},
		{"gfx950", "", `WBINVL1_SC|V_DOT.C.*_dpp`},
		{"gfx1030", "", `WB_VOL|V_(ALIGN.*_B32|.*REV_.16|M(IN|AX|UL_LO)_[UI]16)_e64`},
		{"gfx1100", "+real-true16", `_fake16|V_ALIGN.*_B32_e64`},
		{"gfx1100", "-real-true16", `_t16|V_ALIGN.*_B32_e64`},
		{"gfx1200", "-real-true16", `_t16|V_ALIGN.*_B32_e64|S_BARRIER$|_SGPR(_ec)?$|S_INST_PREFETCH|S_WAITCNT_.*CNT|FCMPSWAP|^BUFFER_[^V]*$`},
	} {
		without := regexp.MustCompile(c.without)
		t.Run(c.cpu+c.features, func(t *testing.T) {
			target, _ := isa.LookupTarget(c.cpu)
			f := prog.NewFunction("f", target)
			f.TracksLiveness, f.Blocks = false, nil
			for _, op := range isa.Opcodes() {
				if target.Is(op.On) && encodable.MatchString(op.Name) && !pseudo.MatchString(op.Name) && !without.MatchString(op.Name) {
					f.Blocks = append(f.Blocks, prog.Block{Instrs: []prog.Instr{instance(target, op)}})
				}
			}
			text, err := mir.Print(&prog.Module{Functions: []*prog.Function{f}}, 0)
			if err != nil {
				t.Fatal(err)
			}
			command := exec.Command(llc, "-x=mir", "-start-after=branch-relaxation", "-mattr="+c.features, "-o", "-")
			command.Stdin = bytes.NewReader(text)
			printed, err := command.CombinedOutput()
			if err != nil {
				t.Fatalf("%v:\n%s", err, bytes.Join(complaint.FindAll(printed, 20), []byte("\n")))
			}
			checkPrinted(t, f, string(printed))
		})
	}
}

var (
	instructionLine = regexp.MustCompile(`(?m)^[ \t]+[a-z].*`)
	complaint       = regexp.MustCompile(`(?m)^(\*\*\*|- instruction|.*error|LLVM ERROR).*`)
)

func checkPrinted(t *testing.T, f *prog.Function, printed string) {
	lines := instructionLine.FindAllString(printed, -1)
	if len(lines) != len(f.Blocks) {
		t.Fatalf("llc prints %d lines for %d instructions", len(lines), len(f.Blocks))
	}
	for i, line := range lines {
		m, err := asm.Read("table.s", []byte(".type f,@function\nf: s_nop 0\n"+line), asm.Options{Target: f.Target, Lanes: f.Target.Lanes})
		if err != nil {
			t.Errorf("%s: %v", line, err)
			continue
		}
		want, got := &f.Blocks[i].Instrs[0], &m.Functions[0].Blocks[0].Instrs[1]
		same := sameSpelling.ReplaceAllString(want.Op.Name, "") == sameSpelling.ReplaceAllString(got.Op.Name, "")
		for _, slot := range want.Op.Slots {
			same = same && (!got.Op.Takes(slot.Role) || *got.Arg(slot.Role) == *want.Arg(slot.Role))
		}
		if !same {
			t.Errorf("%s\nreads as %s\n  and not %s", line, mir.FormatInstr(m.Functions[0], got), mir.FormatInstr(f, want))
		}
	}
}
