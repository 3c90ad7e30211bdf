package micro

import (
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// phiCells gives each PHI a hidden register. Every predecessor writes its
// incoming value there, whichever edge it then takes, and the PHI reads it.
// For a scalar that selects by the taken edge. For a vector it merges lane by
// lane, because each predecessor writes under its own EXEC.
type phiCells struct {
	cells map[int32]Place // by the PHI's index
	feeds [][]phiFeed     // by predecessor
	block int             // the one being lowered
}

type phiFeed struct {
	phi   int32
	value *prog.Operand
}

func (l *lowerer) preparePhis() {
	for index := l.first; index < l.end; index++ {
		in := l.Instrs[index]
		if in.Op.Kind != isa.Phi {
			continue
		}
		if l.phis.cells == nil {
			l.phis.cells, l.phis.feeds = map[int32]Place{}, make([][]phiFeed, len(l.f.Blocks))
		}
		l.begin(index)
		result := l.place(&in.Ops[0])
		l.phis.cells[l.index] = l.allocate(result.File, int(result.Words))
		for ops := in.Explicit()[1:]; len(ops) >= 2; ops = ops[2:] {
			if ops[1].Kind != prog.BlockRef {
				l.unsupported("a PHI whose operands are not pairs of a value and a block")
				return
			}
			l.phis.feeds[ops[1].Imm] = append(l.phis.feeds[ops[1].Imm], phiFeed{l.index, &ops[0]})
		}
	}
}

// feedPhis writes the current block's values to the scalar cells, or to all
// the others. Scalars are fed at each jump, since a terminator may define them.
func (l *lowerer) feedPhis(file File) {
	if l.phis.feeds == nil {
		return
	}
	current := l.index
	for _, feed := range l.phis.feeds[l.phis.block] {
		if cell := l.phis.cells[feed.phi]; (cell.File == Scalar) == (file == Scalar) {
			l.begin(feed.phi)
			l.copyOperand(cell, feed.value)
		}
	}
	l.begin(current)
}

// readPhis runs those of the count PHIs from index first that are scalar, or
// all the others.
func (l *lowerer) readPhis(first, count int32, file File) {
	for index := first; index < first+count; index++ {
		if cell := l.phis.cells[index]; (cell.File == Scalar) == (file == Scalar) {
			l.begin(index)
			l.move(l.place(&l.in.Ops[0]), cell)
		}
	}
}
