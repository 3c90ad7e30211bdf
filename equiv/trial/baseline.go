package trial

import (
	"context"
	"fmt"

	"github.com/gcnsim/gcnsim/equiv/change"
	"github.com/gcnsim/gcnsim/equiv/input"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/passes"
	"github.com/gcnsim/gcnsim/passes/llc"
)

// MarkInherited runs the baseline, if there is one, on the failing cases of one
// pipeline, and marks those that it gets wrong as well.
func (r *Runner) MarkInherited(ctx context.Context, cases []Case) error {
	var failing []*Case
	var functions []*prog.Function
	for i := range cases {
		if c := &cases[i]; c.Verdict.IsFinding() && c.Pipeline.Baseline != nil {
			failing, functions = append(failing, c), append(functions, c.Before)
		}
	}
	if len(failing) == 0 {
		return nil
	}
	baseline := build(failing[0].Pipeline.Spec, failing[0].Pipeline.Baseline)
	results, err := baseline.Run(ctx, functions)
	for i, result := range results {
		c := failing[i]
		isSameCode := result.Outcome == passes.Done && c.After != nil && change.Identical(c.After, result.After)
		c.Inherited = isSameCode || r.Judge(baseline, c.Before, result, c.Witnessed()...).Verdict.IsFinding()
	}
	return err
}

// Witnessed lists the input of c's witness, if it has one.
func (c *Case) Witnessed() []*input.Input {
	if c.Witness == nil {
		return nil
	}
	return []*input.Input{c.Witness.Input}
}

// A Build identifies a compiler in a record.
type Build struct {
	Path    string `json:"path"`
	Version int    `json:"llvm"`
	Hash    string `json:"hash"`
}

func (b *Build) String() string {
	return fmt.Sprintf("%s (LLVM %d, hash %s)", b.Path, b.Version, b.Hash)
}

// Builds identifies p's compiler and its baseline. Either may be nil.
func (p Pipeline) Builds() (compiler, baseline *Build, err error) {
	identify := func(c *llc.Compiler) *Build {
		if c == nil || err != nil {
			return nil
		}
		build := &Build{Path: c.Path, Version: c.Version}
		build.Hash, err = c.Hash()
		return build
	}
	compiler, baseline = identify(p.Compiler), identify(p.Baseline)
	return compiler, baseline, err
}
