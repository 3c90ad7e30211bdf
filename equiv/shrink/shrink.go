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
	baseEffort, effortPerInstr = 1_000_000, 150
	// Of a round's candidates, only this many instructions are held at once.
	maxHeldInstrs = 50_000
	batchSize     = 128
)

// Function makes f as small as the oracle allows.
func Function(ctx context.Context, f *prog.Function, oracle Oracle) (*prog.Function, error) {
	s := newShrinker(f, oracle)
	if err := s.cutCoarsely(ctx); err != nil {
		return nil, err
	}
	return s.refine(ctx, cutTail, dropOutputs, deleteRanges, simplifyControlFlow, bypass, plainOperands)
}

// Opcodes replaces each operation that the failure does not depend on by the
// plainest of its kind, so that failures with one cause come to look alike.
func Opcodes(ctx context.Context, f *prog.Function, oracle Oracle) (*prog.Function, error) {
	return newShrinker(f, oracle).refine(ctx,
		plainOpcodes, plainReaders, plainSources, narrowMoves, dropOutputs, deleteRanges, simplifyControlFlow, bypass, plainOperands)
}

type shrinker struct {
	oracle   Oracle
	best     *prog.Function
	isPinned bool
	tried    map[uint64]bool
	effort   int
}

func newShrinker(f *prog.Function, oracle Oracle) *shrinker {
	return &shrinker{oracle: oracle, best: f, isPinned: flow.AreCopiesPinned(f), tried: map[uint64]bool{}, effort: baseEffort + effortPerInstr*f.NumInstrs()}
}

// refine takes single edits until none helps.
func (s *shrinker) refine(ctx context.Context, steps ...step) (*prog.Function, error) {
	for pieces := maxPieces; s.effort > 0; {
		grain := max(1, s.best.NumInstrs()/pieces)
		improved, err := s.round(ctx, steps, grain)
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

// round takes the best of the edits, or of as many at a time as it can hold.
func (s *shrinker) round(ctx context.Context, steps []step, grain int) (improved bool, err error) {
	var held []candidate
	most := maxHeldInstrs / (s.best.NumInstrs() + 1)
	for _, step := range steps {
		for apply := range step(s.best, grain) {
			if held = append(held, s.outcomes(apply)...); len(held) <= most && s.effort > 0 {
				continue
			}
			if improved, err = s.takeSmallest(ctx, held); improved || err != nil || s.effort <= 0 {
				return improved, err
			}
			held = nil
		}
	}
	return s.takeSmallest(ctx, held)
}

type candidate struct {
	*prog.Function
	cost int
}

// outcomes applies an edit, with and without the dead code that it leaves: a
// failure may need an instruction only to be in the way.
func (s *shrinker) outcomes(apply edit) []candidate {
	s.effort -= s.best.NumInstrs() + len(s.best.Blocks)
	f := s.best.Clone()
	if !apply(f) || !defineDangling(f, s.best) {
		return nil
	}
	lean := f.Clone()
	if flow.RemoveDeadCode(lean); lean.NumInstrs() == f.NumInstrs() {
		return []candidate{s.weigh(f)}
	}
	return []candidate{s.weigh(lean), s.weigh(f)}
}

func (s *shrinker) weigh(f *prog.Function) candidate {
	if s.isPinned {
		flow.PinAllocatedCopies(f)
	}
	return candidate{f, cost(f)}
}

// takeSmallest makes the smallest candidate that still fails the best.
func (s *shrinker) takeSmallest(ctx context.Context, candidates []candidate) (improved bool, err error) {
	limit := cost(s.best)
	candidates = slices.DeleteFunc(candidates, func(c candidate) bool { return c.cost >= limit })
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(a.cost, b.cost) })
	for len(candidates) > 0 {
		var batch []*prog.Function
		var hashes []uint64
		for ; len(candidates) > 0 && len(batch) < batchSize; candidates = candidates[1:] {
			f := compact(candidates[0].Function)
			if hash := f.Hash(); !s.tried[hash] && !slices.Contains(hashes, hash) {
				if tidy(f); s.isWellFormed(f) {
					batch, hashes = append(batch, f), append(hashes, hash)
				} else {
					s.tried[hash] = true
				}
			}
		}
		index, err := s.oracle(ctx, batch)
		if err != nil {
			return false, err
		}
		for i, hash := range hashes {
			if i == index {
				s.best = batch[i]
				return true, nil
			}
			s.tried[hash] = true
		}
	}
	return false, ctx.Err()
}

// isWellFormed lets a candidate break only the rules that its parent does.
func (s *shrinker) isWellFormed(f *prog.Function) bool {
	_, malformed := equiv.NewProblem(s.best, f)
	return !malformed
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

func (p place) isBefore(other place) bool {
	return p.block < other.block || p.block == other.block && p.index < other.index
}

// A span is a stretch of instructions in layout order.
type span struct{ first, last place }

func (s span) has(p place) bool { return !p.isBefore(s.first) && !s.last.isBefore(p) }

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
