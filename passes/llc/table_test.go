package llc_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gcnsim/gcnsim/internal/passtest"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/mir"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/isa/wellformed"
	"github.com/gcnsim/gcnsim/passes"
)

// untestable are the opcodes that no function of one plain instruction takes through LLVM 22 and back.
var untestable = map[string]string{
	"V_FMAC_F16_t16_e64_dpp": "its 32-bit source is tied to its 16-bit result",
	"V_SET_INACTIVE_B64":     "only older versions have it",
	"INLINEASM":              "it needs its text",
	"S_DELAY_ALU":            "its field comes back as a name",
	"ADJCALLSTACKDOWN":       "it needs its ADJCALLSTACKUP",
	"ADJCALLSTACKUP":         "it needs its ADJCALLSTACKDOWN",
	"V_MOVRELS_B32_e32":      "it needs the tuple that it indexes",
	"V_MOVRELD_B32_e32":      "it needs the tuple that it indexes",
}

// instance is a function that has op once, on undefined physical registers. It
// is nil for an opcode whose operands its slots do not determine.
func instance(t isa.Target, op *isa.Opcode) *prog.Function {
	b := prog.Builder{Function: prog.NewFunction(op.Name, t)}
	b.TracksLiveness = false
	b.NewBlock()
	operands := make([]prog.Operand, len(op.Slots))
	for i, slot := range op.Slots {
		if slot.Accepts == isa.AcceptAnything {
			return nil
		}
		operands[i] = operandFor(&b, op, i)
	}
	b.Emit(op, operands...)
	b.Blocks[0].Succs = b.BranchSuccs(0)
	return b.Function
}

func operandFor(b *prog.Builder, op *isa.Opcode, i int) prog.Operand {
	slot, accepts := op.Slots[i], op.AcceptsOn(b.Target, i)
	words := max(slot.Type.Words(b.Target), 1)
	switch {
	case slot.Role == isa.Frame:
		b.Stack = []prog.StackObject{{Size: 128, Align: 4, Spill: true, HoldsSGPRs: !op.Takes(isa.SOffset)}}
		return prog.InSlot(0)
	case accepts&isa.AcceptBlock != 0:
		return prog.To(1)
	case accepts&isa.AcceptVGPR != 0:
		reg := isa.V(0, words) // the same throughout, which satisfies every tie
		if (op.Has(isa.True16) || op.Kind != isa.ALU) && slot.Type.Bits == 16 {
			reg.Part = isa.Lo16
		}
		return prog.Use(reg)
	case accepts&isa.AcceptAGPR != 0:
		return prog.Use(isa.A(0, words))
	case slot.Role == isa.DPPControl && b.Target.Is(isa.CDNA2Up):
		return prog.Imm(int64(isa.RowShare)) // all that 64-bit operations take
	case slot.Role == isa.SOffset && op.Family == isa.SMEM && op.Kind == isa.Store:
		return prog.Use(isa.M0)
	case slot.Type.IsMask:
		return prog.Use(b.Target.VCC())
	case accepts&isa.AcceptInline != 0 && (slot.Role != isa.Src0 || op.Kind != isa.WriteLane):
		return prog.Imm(1)
	case accepts&isa.AcceptSGPR != 0:
		return prog.Use(isa.S(0, words))
	case slot.Role == isa.CachePolicy && op.Kind == isa.Atomic && op.NumDefs > 0:
		return prog.Imm(1) // glc asks for the old value
	}
	return prog.Imm(slot.Default)
}

// TestLLVMTakesEveryOpcode checks the table's layouts, and the dialects' changes
// to them. An older LLVM may lack an opcode, but not disagree about it.
func TestLLVMTakesEveryOpcode(t *testing.T) {
	versions := map[string][]int{"tahiti": {22}, "gfx803": {14, 19, 22}, "gfx900": {14, 19, 22}, "gfx950": {22}, "gfx1030": {22}, "gfx1200": {22}}
	for cpu, list := range versions {
		target, err := passtest.Target(t, cpu).WithLanes(isa.MaxLanes)
		if err != nil {
			t.Fatal(err)
		}
		var functions []*prog.Function
		for _, op := range isa.Opcodes() {
			if f := instance(target, op); f != nil && target.Is(op.On) && untestable[op.Name] == "" {
				functions = append(functions, f)
			}
		}
		for _, version := range list {
			t.Run(fmt.Sprint(cpu, "/", version), func(t *testing.T) {
				for i, result := range run(t, open(t, fmt.Sprint("llc-", version)).Pass(nil), functions...) {
					checkInstance(t, functions[i], result, version)
				}
			})
		}
	}
}

func checkInstance(t *testing.T, f *prog.Function, result passes.Result, version int) {
	switch op := f.Blocks[0].Instrs[0].Op; {
	case version < mir.Newest && strings.Contains(result.Reason, "rejects the input: unknown "):
	case version == 14 && op.Kind == isa.LoadToLDS: // it gives them a result, and never selects them
	case result.Outcome != passes.Done:
		t.Errorf("%s: %s", f.Name, result.Reason)
	case mir.Body(f) != strings.ReplaceAll(mir.Body(result.After), "early-clobber ", "") && version == mir.Newest:
		t.Errorf("%sreads back as\n%s", mir.Body(f), mir.Body(result.After))
	case result.After.Blocks[0].Instrs[0].Op != op && op.Kind != isa.ReadLane && op.Kind != isa.WriteLane: // spills have stand-ins
		t.Errorf("%s reads back as %s", f.Name, result.After.Blocks[0].Instrs[0].Op)
	case len(wellformed.Check(f)) > 0:
		t.Errorf("llc takes %s, but: %v", f.Name, wellformed.Check(f))
	}
}
