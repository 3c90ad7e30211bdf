package gate

import (
	"context"
	"slices"

	"github.com/gcnsim/gcnsim/corpus/draw"
	"github.com/gcnsim/gcnsim/equiv"
	"github.com/gcnsim/gcnsim/equiv/change"
	"github.com/gcnsim/gcnsim/equiv/trial"
	"github.com/gcnsim/gcnsim/equiv/verify"
	"github.com/gcnsim/gcnsim/internal/ordered"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// damageSample is how many right outputs are damaged, in each way.
const damageSample = 100

// A Damage counts how often the checker caught one kind of deliberate mistake.
// Some are harmless, so it never catches all.
type Damage struct {
	Kind    string `json:"kind"`
	Tried   int    `json:"tried"`
	Noticed int    `json:"noticed"`
}

// A harm spoils one instruction of f, and reports whether it could. One that
// leaves the instruction without an opcode deletes it.
type harm func(s draw.Source, f *prog.Function, in *prog.Instr) bool

var harms = [...]struct {
	kind  string
	apply harm
}{
	{"flipped bit", flipBit},
	{"swapped operands", swapOperands},
	{"dropped instruction", dropInstr},
}

// flipBit changes a DPP mask, or else a constant.
func flipBit(s draw.Source, f *prog.Function, in *prog.Instr) bool {
	if in.Op.Takes(isa.RowMask) {
		in.Arg(isa.RowMask).Imm ^= 1 << s.IntN(f.Target.Lanes/16)
		return true
	}
	for role := isa.Src0; role <= isa.Src2; role++ {
		if o := in.Arg(role); o != nil && o.IsImm() {
			o.Imm ^= 1 << s.IntN(4)
			return true
		}
	}
	return false
}

func swapOperands(_ draw.Source, _ *prog.Function, in *prog.Instr) bool {
	a, b := in.Arg(isa.Src0), in.Arg(isa.Src1)
	if a == nil || b == nil || *a == *b || in.Op.Twin == isa.Self {
		return false
	}
	*a, *b = *b, *a
	return true
}

var opImplicitDef = isa.Op("IMPLICIT_DEF")

// dropInstr leaves a virtual result declared, so that the function stays well formed.
func dropInstr(_ draw.Source, f *prog.Function, in *prog.Instr) bool {
	switch {
	case in.Op == opImplicitDef:
		return false
	case in.Op.NumDefs > 0 && in.Ops[0].IsVirtual():
		*in = prog.NewInstr(f.Target, opImplicitDef, in.Ops[0])
	default:
		in.Op = nil
	}
	return true
}

// sites lists the instructions that the pass wrote or, if it only deleted, all.
func sites(c *trial.Case) (indices []int) {
	after := change.Between(c.Before, c.After).After
	for i, touched := range after.Touched {
		if touched || after.Count == 0 {
			indices = append(indices, i)
		}
	}
	return indices
}

// damaged is the output of c with one harm done, or nil. It is well formed,
// since catching a malformed one says nothing of the inputs.
func damaged(s draw.Source, c *trial.Case, apply harm) *prog.Function {
	indices := sites(c)
	start := s.IntN(len(indices))
	for _, site := range slices.Concat(indices[start:], indices[:start]) {
		f := c.After.Clone()
		b := 0
		for ; site >= len(f.Blocks[b].Instrs); b++ {
			site -= len(f.Blocks[b].Instrs)
		}
		block := &f.Blocks[b]
		if !apply(s, f, &block.Instrs[site]) {
			continue
		}
		block.Instrs = slices.DeleteFunc(block.Instrs, func(in prog.Instr) bool { return in.Op == nil })
		if _, malformed := equiv.NewProblem(c.After, f); !malformed {
			return f
		}
	}
	return nil
}

// tryDamage spoils outputs that agree, and counts how many then differ.
func tryDamage(ctx context.Context, options verify.Options, sample []trial.Case) ([]Damage, error) {
	type counts [len(harms)]Damage
	newWorker := func() func(context.Context, trial.Case) (counts, error) {
		checker := equiv.NewChecker(options.Options.Options)
		return func(ctx context.Context, c trial.Case) (one counts, err error) {
			s := draw.Seeded(options.Seed, c.Before.Hash())
			for i, h := range harms {
				if f := damaged(s, &c, h.apply); f != nil {
					if one[i].Tried = 1; checker.Check(c.Before, f).Verdict == equiv.Differ {
						one[i].Noticed = 1
					}
				}
			}
			return one, ctx.Err()
		}
	}
	var total counts
	for i, h := range harms {
		total[i].Kind = h.kind
	}
	err := ordered.Map(ctx, options.NumJobs(), slices.Values(sample), newWorker, func(one counts) error {
		for i := range total {
			total[i].Tried += one[i].Tried
			total[i].Noticed += one[i].Noticed
		}
		return nil
	})
	return total[:], err
}
