// Package passes defines what a pass is. Its sub-packages are the built-in
// passes, their shared analyses, and the adapter that makes llc a pass.
package passes

import (
	"context"

	"github.com/gcnsim/gcnsim/isa/prog"
)

// A Pass rewrites programs. It takes them in batches because starting llc
// costs as much as running it on a hundred functions.
type Pass interface {
	Name() string
	// Run gives one Result for each function, which it leaves unchanged. It is
	// safe for concurrent use. An error means that the pass could not be run
	// at all.
	Run(ctx context.Context, functions []*prog.Function) ([]Result, error)
}

// A Result is what a pass made of one function.
type Result struct {
	Outcome Outcome
	After   *prog.Function // nil if the pass gave nothing that can be read
	Hung    bool           // it Crashed by running out of time
	Reason  string         // for any outcome but Done
	// Unmodelled names what the pass is for, if no comparison of values shows that.
	Unmodelled string
}

// An Outcome says how a pass ended.
type Outcome uint8

// The outcomes.
const (
	Done      Outcome = iota
	Refused           // the input is not something that the pass takes
	Malformed         // the pass's own verifier rejected the output
	Crashed           // the pass crashed or hung
)
