// Package shrink cuts a function down while something stays true of it. Its
// candidates are well formed, and a value whose definition goes becomes an
// input, so that they stay defined too.
package shrink

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/gcnsim/gcnsim/equiv"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/flow"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// An Oracle gives the index of the first candidate that still fails, or -1.
// It gets many at a time, because asking llc once costs as much as a hundred.
type Oracle func(ctx context.Context, candidates []*prog.Function) (int, error)

// An edit changes a copy of the function that it was made for. It reports
// whether the result is worth trying.
type edit func(f *prog.Function) bool

// A step is one family of edits, at a granularity of that many instructions.
type step func(f *prog.Function, grain int) iter.Seq[edit]

const (
	// maxPieces is how many places of a large function one round tries.
	maxPieces = 64
	// The effort allowed, in instructions copied, is linear in the function's size.
	baseEffort, effortPerInstr = 2_000_000, 400
	// Of a round's candidates, only this many instructions are held at once.
	maxHeldInstrs = 200_000
	batchSize     = 128
)

// Function makes f as small as the oracle allows.
func Function(ctx context.Context, f *prog.Function, oracle Oracle) (*prog.Function, error) {
	return run(ctx, f, oracle, cutTail, dropOutputs, deleteRanges, simplifyControlFlow, bypass, plainOperands)
}

// Opcodes replaces each operation that the failure does not depend on by the
// plainest of its kind, so that failures with one cause come to look alike.
func Opcodes(ctx context.Context, f *prog.Function, oracle Oracle) (*prog.Function, error) {
	return run(ctx, f, oracle, plainOpcodes, plainReaders, plainSources, narrowMoves, dropOutputs, deleteRanges, simplifyControlFlow, bypass, plainOperands)
}

type shrinker struct {
	original, best *prog.Function
	steps          []step
	tried          map[uint64]bool
	effort         int
}

func run(ctx context.Context, f *prog.Function, oracle Oracle, steps ...step) (*prog.Function, error) {
	s := shrinker{original: f, best: f, steps: steps, tried: map[uint64]bool{}, effort: baseEffort + effortPerInstr*f.NumInstrs()}
	for pieces := maxPieces; s.effort > 0; {
		size := s.best.NumInstrs()
		grain := max(1, size/min(pieces, max(2, pieces*maxHeldInstrs/(4*maxPieces*(size+1)))))
		improved, err := s.round(ctx, oracle, grain)
		switch {
		case err != nil:
			return nil, err
		case improved:
			pieces = maxPieces
		case grain == 1:
			return s.best, nil
		default:
			pieces *= 2
		}
	}
	return s.best, nil
}

type candidate struct {
	*prog.Function
	cost int
	hash uint64
}

// round takes the smallest candidate that still fails.
func (s *shrinker) round(ctx context.Context, oracle Oracle, grain int) (improved bool, err error) {
	candidates := s.candidates(grain)
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(a.cost, b.cost) })
	for batch := range slices.Chunk(candidates, batchSize) {
		var functions []*prog.Function
		for _, c := range batch {
			functions = append(functions, c.Function)
		}
		index, err := oracle(ctx, functions)
		if err != nil {
			return false, err
		}
		for i, c := range batch {
			if i == index {
				s.best = c.Function
				return true, nil
			}
			s.tried[c.hash] = true
		}
	}
	return false, nil
}

// candidates applies every edit, with and without the dead code that it leaves:
// a failure may need an instruction only to be in the way.
func (s *shrinker) candidates(grain int) (candidates []candidate) {
	limit, size, listed := cost(s.best), s.best.NumInstrs(), map[uint64]bool{}
	pinned := flow.AreCopiesPinned(s.original)
	offer := func(f *prog.Function) {
		if tidy(f); pinned {
			flow.PinAllocatedCopies(f)
		}
		c := candidate{f, cost(f), f.Hash()}
		if c.cost >= limit || s.tried[c.hash] || listed[c.hash] {
			return
		}
		if _, malformed := equiv.NewProblem(s.original, f); !malformed {
			listed[c.hash], candidates = true, append(candidates, c)
		}
	}
	for _, step := range s.steps {
		for apply := range step(s.best, grain) {
			if s.effort -= size; s.effort < 0 {
				return candidates
			}
			if f := s.best.Clone(); apply(f) && defineDangling(f, s.best) {
				lean := f.Clone()
				removeDeadCode(lean)
				offer(lean)
				offer(f)
			}
		}
	}
	return candidates
}

// cost orders functions by how hard they are to read. Every accepted step
// lowers it, so shrinking ends.
func cost(f *prog.Function) int {
	const perBlock, perCopy, perMove, perPlainOp, perOp = 20, 40, 50, 60, 80
	total := perBlock * len(f.Blocks)
	if f.Mode != isa.DefaultMode {
		total++
	}
	for _, in := range f.Instrs {
		switch {
		case in.Op.Kind == isa.Copy:
			total += perCopy
		case in.Op.IsMove() && in.Op.Form <= isa.E32:
			total += perMove
		case isWideDPPMove(in.Op):
			total += 3 * perOp // more than one half, with its sub-registers
		case isPlain(in.Op):
			total += perPlainOp
		default:
			total += perOp
		}
		if total += len(in.Ops); in.Flags != 0 {
			total++
		}
		for i, slot := range in.Op.Slots {
			switch o := in.Ops[i]; {
			case slot.Accepts == isa.AcceptField && o.Imm != PlainField(slot):
				total++
			case o.IsUse() && !o.Sub.IsWhole():
				total += perPlainOp // more than a register of its own
			}
		}
	}
	return total
}

// A place is the position of an instruction.
type place struct{ block, index int }

func (p place) in(f *prog.Function) *prog.Instr { return &f.Blocks[p.block].Instrs[p.index] }

// places lists the instructions in layout order.
func places(f *prog.Function) []place {
	all := make([]place, 0, f.NumInstrs())
	for b := range f.Blocks {
		for i := range f.Blocks[b].Instrs {
			all = append(all, place{b, i})
		}
	}
	return all
}

// perInstr makes a step of the edits that one instruction suggests.
func perInstr(suggest func(f *prog.Function, at place) []edit) step {
	return func(f *prog.Function, grain int) iter.Seq[edit] {
		return func(yield func(edit) bool) {
			for piece := range slices.Chunk(places(f), grain) {
				for _, e := range suggest(f, piece[len(piece)-1]) {
					if !yield(e) {
						return
					}
				}
			}
		}
	}
}
