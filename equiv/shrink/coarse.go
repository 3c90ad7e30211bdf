package shrink

import (
	"context"

	"github.com/gcnsim/gcnsim/equiv/change"
	"github.com/gcnsim/gcnsim/equiv/expose"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/flow"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// fineSize is the most instructions for which trying every edit, which takes
// quadratic time, is quicker than cutting by halves.
const fineSize = 80

// A piece is one of so many equal parts.
type piece struct{ index, count int }

func (p piece) bounds(length int) (from, to int) {
	return length * p.index / p.count, length * (p.index + 1) / p.count
}

// A cut is an edit to a whole piece, in one pass over the function.
type cut func(f *prog.Function, p piece) bool

var cuts = []cut{inSpan(skipBranches), inSpan(takeBranches), dropOutputPiece, inSpan(deleteAndShowSources), inSpan(deleteSpan)}

func inSpan(apply func(*prog.Function, span) bool) cut {
	return func(f *prog.Function, p piece) bool {
		all := places(f)
		from, to := p.bounds(len(all))
		return from < to && apply(f, span{all[from], all[to-1]})
	}
}

// cutCoarsely tries halves, then quarters, and so on. The function gets smaller
// by a factor for a fixed number of tries, so the total cost is linear.
func (s *shrinker) cutCoarsely(ctx context.Context) error {
	for count := 2; count <= maxPieces; {
		size := s.best.NumInstrs()
		for index := count - 1; index >= 0; index-- {
			for _, apply := range cuts {
				if s.best.NumInstrs() <= fineSize || s.effort <= 0 {
					return nil
				}
				candidates := s.outcomes(func(f *prog.Function) bool { return apply(f, piece{index, count}) })
				if _, err := s.takeSmallest(ctx, candidates); err != nil {
					return err
				}
			}
		}
		if 4*s.best.NumInstrs() > 3*size {
			count *= 2
		}
	}
	return nil
}

// compact keeps the registers that are gone from costing time in every candidate.
func compact(f *prog.Function) *prog.Function {
	if len(f.VRegs) > 4*max(f.NumInstrs(), fineSize) {
		return change.Compacted(f)
	}
	return f
}

func dropOutputPiece(f *prog.Function, p piece) bool {
	count := numOutputs(f)
	from, to := p.bounds(count)
	setOutputs(f, func(i int) bool { return i < from || i >= to })
	return 0 < to-from && to-from < count
}

// deleteAndShowSources returns the values that flow into a span instead of
// computing on with them, since one of them may be wrong already.
func deleteAndShowSources(f *prog.Function, s span) bool {
	graph := flow.NewGraph(f)
	exit := expose.ExitBlock(f, graph)
	if exit < 0 {
		return false
	}
	masks, showable := keptMasks(f), map[isa.Reg]bool{}
	var sources []isa.Reg
	for _, at := range places(f) {
		in := at.in(f)
		for _, o := range in.Ops {
			switch {
			case o.IsDef() && at.isBefore(s.first):
				showable[o.Reg] = !masks[o.Reg] && expose.IsExposable(f, in, o) && graph.Dominates(at.block, exit)
			case o.IsUse() && s.has(at) && showable[o.Reg]:
				sources, showable[o.Reg] = append(sources, o.Reg), false
			}
		}
	}
	if len(sources) == 0 || !deleteSpan(f, s) {
		return false
	}
	*f = *expose.WithUses(f, sources[:min(len(sources), maxPieces)])
	return true
}
