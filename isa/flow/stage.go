package flow

import (
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// StageOf is the latest stage that f could be at.
func StageOf(f *prog.Function) prog.Stage {
	stage := prog.Late
	if f.HasVirtuals() {
		stage = prog.TwoAddress
	}
	for _, in := range f.Instrs {
		switch in.Op.Kind {
		case isa.Phi:
			return prog.SSA
		case isa.If, isa.Else, isa.IfBreak, isa.Loop, isa.EndCF, isa.RegSequence, isa.InsertSubreg, isa.ExtractSubreg:
			stage = prog.WithoutPHIs
		case isa.ALU:
			if in.IsTerminator() {
				stage = min(stage, prog.Allocated)
			}
		}
		if tied := TiedSource(in); tied >= 0 && !in.Ops[0].SameReg(in.Ops[tied]) {
			stage = prog.WithoutPHIs
		}
	}
	return stage
}
