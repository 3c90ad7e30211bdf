// Package palette has the opcodes and numbers that generators and mutations
// choose from, and what both must know of the rules that LLVM keeps.
package palette

import (
	"regexp"
	"slices"
	"strings"

	"github.com/gcnsim/gcnsim/isa"
)

// Has reports whether op computes results from its operands alone, in a way
// that every supported LLVM accepts on a target.
func Has(t isa.Target, op *isa.Opcode) bool {
	return t.Is(op.On) && isSelfContained(op) && isPortable(t, op)
}

// isSelfContained reports whether op reads and writes only its operands, SCC
// and VCC.
func isSelfContained(op *isa.Opcode) bool {
	isOdd := func(s isa.Slot) bool {
		return s.Type.Bits > 64 || s.Accepts&^isa.AcceptInline == isa.AcceptAGPR
	}
	return op.Kind == isa.ALU && !op.Has(isa.Terminator|isa.SideEffects|isa.WritesExec|isa.WholeWave) &&
		op.Implied != isa.ImpliedDst && len(op.Row.Uses)+len(op.Row.Defs) == 0 && !slices.ContainsFunc(op.Slots, isOdd)
}

// unportable matches pseudos with rules of their own, and opcodes that only
// some of the supported versions of LLVM have, or give other operands. The
// narrow floats leave many values of their fields undefined.
var unportable = regexp.MustCompile(`PSEUDO|INVERSE_BALLOT|_opsel|_NC_U16|PKRTZ|V_DOT.C_I32|S_MULK|(MIN|MAX|MED)3_F16|_F16_gfx9|_(FP8|BF8|FP4)`)

// isPortable reports whether every supported LLVM takes op with any operands
// that its slots allow.
func isPortable(t isa.Target, op *isa.Opcode) bool {
	// From gfx11, the names and classes of 16-bit instructions change between versions.
	isRenamed := t.Is(isa.GFX11Up) && (op.Has(isa.True16) || strings.Contains(op.Name, "16"))
	// Before gfx8, LLVM takes no constant for a 16-bit source.
	lacksConstants := !t.Is(isa.GFX8Up) && op.Family.IsVALU() && op.Sig.Src[0].Bits == 16
	return !isRenamed && !lacksConstants && !op.RepeatsSource() && !unportable.MatchString(op.Name)
}

// ControlGroups lists the DPP controls of a target, grouped so that the 256
// quad_perms count as one.
func ControlGroups(t isa.Target) [][]isa.DPPCtrl {
	var groups [][]isa.DPPCtrl
	for c := range isa.DPPCtrl(isa.NumDPPCtrls) {
		if !t.Is(c.On()) {
			continue
		}
		last := len(groups) - 1
		if last < 0 || c >= isa.RowShl && groups[last][0]&^15 != c&^15 {
			groups, last = append(groups, nil), last+1
		}
		groups[last] = append(groups[last], c)
	}
	return groups
}
