// Package behaviour checks built-in passes with the equivalence checker. It
// stands apart from passtest so that the checker's own tests can import that.
package behaviour

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/gcnsim/gcnsim/corpus/draw"
	"github.com/gcnsim/gcnsim/corpus/gen"
	"github.com/gcnsim/gcnsim/equiv"
	"github.com/gcnsim/gcnsim/equiv/equivtest"
	"github.com/gcnsim/gcnsim/internal/passtest"
	"github.com/gcnsim/gcnsim/passes"
)

func variantsOf(b passes.Builtin) []passes.Pass {
	variants := b.Variants
	if len(variants) == 0 {
		variants = []string{""}
	}
	all := make([]passes.Pass, len(variants))
	for i, variant := range variants {
		all[i] = passes.InProcess(b.Name+" "+variant, b.New(variant, ""))
	}
	return all
}

// IsKept is the rapid property of a pass, in each of its variants.
func IsKept(t *testing.T, b passes.Builtin, generate gen.Generator) {
	t.Helper()
	for _, pass := range variantsOf(b) {
		equivtest.Check(t, pass, generate, passtest.Targets(t)...)
	}
}

// Fuzz is the native fuzz target of a pass. The fuzzer's bytes are the
// generator's choices.
func Fuzz(f *testing.F, b passes.Builtin) {
	checker, variants, targets := equiv.NewChecker(equiv.Options{}), variantsOf(b), passtest.Targets(f)
	const seeds, seedWords = 4, 1024
	for seed := range uint64(seeds) {
		s, choices := draw.Seeded(seed, 0), make([]byte, 8*seedWords)
		for i := range choices {
			choices[i] = byte(s.Uint64())
		}
		f.Add(choices)
	}
	f.Fuzz(rapid.MakeFuzz(func(t *rapid.T) {
		s := equivtest.Source(t)
		equivtest.Compare(t, checker, draw.OneOf(s, variants...), gen.ForPass(b.Name)(s, draw.OneOf(s, targets...)))
	}))
}

// FaultsDiffer checks that each fault of a pass gives a wrong result within
// that many programs on every target, and no malformed code before then.
func FaultsDiffer(t *testing.T, b passes.Builtin, programs uint64) {
	t.Helper()
	checker, generate := equiv.NewChecker(equiv.Options{}), gen.ForPass(b.Name)
	for _, fault := range b.Faults {
		rewrite := b.New("", fault.Name)
		for _, target := range passtest.Targets(t) {
			var result equiv.Result
			for i := uint64(0); i < programs && !result.Verdict.IsFinding(); i++ {
				before := generate(draw.Seeded(1, i), target)
				after := before.Clone()
				if err := rewrite(after); err != nil {
					t.Fatal(err)
				}
				result = checker.Check(before, after)
			}
			if result.Verdict != equiv.Differ {
				t.Errorf("%s on %v: the last verdict is %v %s", fault.Name, target, result.Verdict, result.Reason)
			}
		}
	}
}
