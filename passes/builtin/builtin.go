// Package builtin lists our own passes.
package builtin

import (
	"slices"

	"github.com/gcnsim/gcnsim/internal/suggest"
	"github.com/gcnsim/gcnsim/passes"
	"github.com/gcnsim/gcnsim/passes/dppcombine"
	"github.com/gcnsim/gcnsim/passes/endcf"
	"github.com/gcnsim/gcnsim/passes/execmask"
	"github.com/gcnsim/gcnsim/passes/foldoperands"
	"github.com/gcnsim/gcnsim/passes/lowercf"
	"github.com/gcnsim/gcnsim/passes/regalloc"
)

// all is in the order of LLVM's pipeline.
var all = []passes.Builtin{
	foldoperands.Builtin,
	dppcombine.Builtin,
	lowercf.Builtin,
	endcf.Builtin,
	regalloc.Builtin,
	execmask.Builtin,
}

// All lists the built-in passes, in the order in which a compiler runs them.
func All() []passes.Builtin { return slices.Clone(all) }

// Lookup finds a pass by our name for it, or by LLVM's.
func Lookup(name string) (passes.Builtin, error) {
	var known []string
	for _, b := range all {
		names := slices.DeleteFunc([]string{b.Name, b.LLVMName}, func(n string) bool { return n == "" })
		if slices.Contains(names, name) {
			return b, nil
		}
		known = append(known, names...)
	}
	return passes.Builtin{}, suggest.Unknown("pass", name, known)
}
