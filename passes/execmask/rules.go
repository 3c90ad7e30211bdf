package execmask

import (
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/flow"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// rules are the judgements on which the pass's soundness rests.
type rules struct {
	// saveExecFor does what a logical operation does, with EXEC as its first or
	// its second source; nil if the target has no such instruction.
	saveExecFor func(t isa.Target, operation *isa.Opcode, execIsFirst bool) *isa.Opcode
	// findOperation is the place of the operation whose result reaches EXEC, or -1.
	findOperation func(*joiner, sequence) int
	writesExec    func(*prog.Instr) bool
	needsOldExec  func(*prog.Function, *prog.Instr) bool
	liveOut       func(l *flow.Liveness, block int) flow.PhysSet
}

var soundRules = rules{
	saveExecFor: func(t isa.Target, operation *isa.Opcode, execIsFirst bool) *isa.Opcode {
		op := saveExecForms[operation].execSecond
		if execIsFirst {
			op = saveExecForms[operation].execFirst
		}
		if !t.Is(op.On) {
			return nil
		}
		return op
	},
	findOperation: (*joiner).lastWriteOfMask,
	writesExec:    flow.MayWriteExec,
	needsOldExec:  flow.DependsOnExec,
	liveOut:       func(l *flow.Liveness, block int) flow.PhysSet { return l.Out(block).Phys },
}

// forms are the SAVEEXEC instructions for the two orders of an operation's sources.
type forms struct{ execSecond, execFirst *isa.Opcode }

// saveExecForms rests on SAVEEXEC taking EXEC as the second source. ANDN2 and
// ORN2 invert the second, so with EXEC first they become ANDN1 and ORN1.
var saveExecForms = func() map[*isa.Opcode]forms {
	swapped := map[string]string{
		"AND": "AND", "OR": "OR", "XOR": "XOR", "NAND": "NAND", "NOR": "NOR", "XNOR": "XNOR",
		"ANDN2": "ANDN1", "ORN2": "ORN1",
	}
	table := map[*isa.Opcode]forms{}
	for _, size := range []string{"_B32", "_B64"} {
		for name, twin := range swapped {
			table[isa.Op("S_"+name+size)] = forms{isa.Op("S_" + name + "_SAVEEXEC" + size), isa.Op("S_" + twin + "_SAVEEXEC" + size)}
		}
	}
	return table
}()
