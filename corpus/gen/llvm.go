package gen

import (
	"github.com/gcnsim/gcnsim/corpus/mutate"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// LLVM's passes match more than ours of the same purpose, and llc costs far
// more than a mutation, so they have generators of their own.

// LLVM moves and merges vector instructions within a block as if EXEC did not
// change there, and its SSA form gives it no reason to think otherwise.
const keepingExec = mutate.All &^ mutate.WriteExec

// What instruction selection leaves is not yet legal, and its rules are too
// narrow for a general mutation to keep.
const none mutate.Kinds = 0

type source = choice[Generator]

var llvmGenerators = map[string]mutating{
	"gcn-dpp-combine":        mutated(mutate.All, source{1, DPP}, source{1, fewShuffles}),
	"si-fold-operands":       mutated(mutate.All, source{1, Foldable}, source{5, simplifiableShapes.inSSA}),
	"peephole-opt":           mutated(keepingExec, source{1, peepholeShapes.inSSA}),
	"si-peephole-sdwa":       mutated(mutate.All, source{1, selectionShapes.inSSA}),
	"si-load-store-opt":      mutated(mutate.All, source{1, neighbouringAccesses}),
	"si-fix-sgpr-copies":     mutated(none, source{1, misplacedShapes.inSSA}),
	"si-i1-copies":           mutated(keepingExec&^mutate.FlagEnds, source{1, booleans}),
	"machine-cse":            mutated(keepingExec, source{1, withBallots(merging.generate)}),
	"machine-sink":           mutated(keepingExec, source{1, withBallots(sinking.generate)}),
	"early-machinelicm":      mutated(keepingExec, source{1, withBallots(hoisting.generate)}),
	"twoaddressinstruction":  mutated(keepingExec, source{1, tiedShapes.inSSA}),
	"si-shrink-instructions": mutated(mutate.All, source{2, longShapes.inSSA}, source{3, shrinkableShapes.allocated}),

	"si-lower-control-flow":           mutated(mutate.All, source{1, ControlFlowWithoutPHIs}),
	"si-optimize-exec-masking-pre-ra": mutated(mutate.All, source{1, LoweredControlFlow}, source{1, maskShapes.inLoweredForm}),
	"si-optimize-exec-masking":        mutated(mutate.All, source{1, AllocatedControlFlow}, source{4, execShapes.allocated}),
	"si-pre-emit-peephole":            mutated(mutate.All, source{1, branchShapes.allocated}),
	"postrapseudos":                   mutated(mutate.All, source{1, pseudoShapes.allocated}),
}

// byStage serves the passes that have no generator of their own.
var byStage = [...]mutating{
	prog.SSA:         mutated(keepingExec, source{2, Mix}, source{1, withBallots(merging.generate)}, source{1, withBallots(sinking.generate)}),
	prog.WithoutPHIs: mutated(keepingExec, source{1, ControlFlowWithoutPHIs}),
	prog.TwoAddress:  mutated(keepingExec, source{1, TwoAddressControlFlow}),
	prog.Allocated:   mutated(mutate.All, source{1, allocatedMix}),
	prog.Late:        mutated(mutate.All, source{1, lateMix}),
}

// ForStage is ForPass for a pass that takes code of that stage. It also gives the
// mutations that keep a program within what the pass assumes.
func ForStage(name string, stage prog.Stage) (Generator, mutate.Kinds) {
	if generate, ok := generators[name]; ok {
		return generate, mutate.All
	}
	m, ok := llvmGenerators[name]
	if !ok {
		m = byStage[stage]
	}
	return m.generate, m.kinds
}
