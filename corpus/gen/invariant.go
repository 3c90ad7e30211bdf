package gen

import (
	"github.com/gcnsim/gcnsim/corpus/draw"
	"github.com/gcnsim/gcnsim/corpus/internal/palette"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// LLVM's passes rely on some things that its verifier does not check.

// pinCopiesInLoops makes a copy of a scalar into VGPRs depend on EXEC, if it is
// in a loop. That is how LLVM marks the value that a lane had when it left.
func pinCopiesInLoops(f *prog.Function) {
	header := len(f.Blocks)
	for b := len(f.Blocks) - 1; b >= 0; b-- {
		for _, succ := range f.Blocks[b].Succs {
			if succ <= b {
				header = min(header, succ)
			}
		}
		for i := range f.Blocks[b].Instrs {
			in := &f.Blocks[b].Instrs[i]
			if b >= header && palette.IsLooseBroadcast(f, in) {
				in.Ops = append(in.Ops[:2:2], prog.Use(isa.Exec).With(prog.Implicit))
			}
		}
	}
}

// withBallots reads each carry only in the lanes that computed it. LLVM moves
// such an instruction to where other lanes are active, and relies on the
// remaining bits only of a comparison.
func withBallots(generate Generator) Generator {
	return func(s draw.Source, t isa.Target) *prog.Function {
		b := prog.Builder{Function: generate(s, t)}
		for b.Block = range b.Blocks {
			code := b.Blocks[b.Block].Instrs
			b.Blocks[b.Block].Instrs = make([]prog.Instr, 0, len(code))
			for _, in := range code {
				b.Blocks[b.Block].Instrs = append(b.Blocks[b.Block].Instrs, in)
				if mask := palette.LaneFlags(&in); mask != nil && mask.IsVirtual() && !mask.Has(prog.Dead) {
					ballot, noMods := prog.Use(mask.Reg), prog.Imm(0)
					set := prog.Imm(int64(draw.Between(s, 1, 63))) // so that two ballots seldom merge
					mask.Reg = b.NewVReg(t.MaskClass())
					b.Emit(opVIsUnequal, ballot, prog.Imm(0), b.Define(isa.VGPR32, opVSelectByMask, noMods, prog.Imm(0), noMods, set, prog.Use(mask.Reg)))
				}
			}
		}
		return b.Function
	}
}
