package llc

import (
	"context"
	"slices"

	"github.com/gcnsim/gcnsim/isa/prog"
)

// lastOfStage are the passes after whose last run the next stage begins.
var lastOfStage = map[prog.Stage][]string{
	prog.SSA:         {"phi-node-elimination"},
	prog.WithoutPHIs: {"twoaddressinstruction"},
	prog.TwoAddress:  {"virtregrewriter", "regallocfast"},
	prog.Allocated:   {"si-optimize-exec-masking"},
}

// StageOf is the stage of the code on which llc first runs a pass, under the
// flags. A release build does not check that itself. It is SSA for a pass that
// no compilation runs.
func (c *Compiler) StageOf(ctx context.Context, name string, flags ...string) prog.Stage {
	for _, level := range []string{"-O3", "-O0"} {
		names := c.pipelinePasses(ctx, append([]string{level}, flags...)...)
		if first := slices.Index(names, name); first >= 0 {
			return stageBefore(names[first:])
		}
	}
	return prog.SSA
}

// stageBefore gives the first stage that the rest of a pipeline brings to its end.
func stageBefore(rest []string) prog.Stage {
	for stage := range prog.Late {
		if slices.ContainsFunc(rest, func(name string) bool { return slices.Contains(lastOfStage[stage], name) }) {
			return stage
		}
	}
	return prog.Late
}
