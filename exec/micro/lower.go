package micro

import (
	"fmt"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// A lowerer holds the state of one call of Lower.
type lowerer struct {
	*Program
	weakest  bool
	readings Readings
	f        *prog.Function
	target   isa.Target
	masks    *maskFuncs
	err      *Unsupported // the first; lowering goes on with dummy registers

	in                     *prog.Instr
	index                  int32 // of in
	lanes                  Reg   // in which in runs
	scalarTemp, vectorTemp Reg   // the next free ones
	constants              constantCache

	blocks      []blockStart
	jumps       []int // the ops whose Imm is still a block
	phis        phiCells
	thenLanes   Place // EXEC at the entry of the current block, if it has an SI_ELSE
	slots       []slot
	writtenWide []bool // by virtual register: holds values in inactive lanes on purpose
}

type blockStart struct{ op, instr int32 }

// Lower makes p the lowering of f, which must not change while p is in use.
// The error is an *Unsupported.
func (p *Program) Lower(f *prog.Function, options Options) error {
	if f.Unsupported != "" {
		return &Unsupported{What: f.Unsupported, Pos: f.Pos}
	}
	l := &p.lowerer
	*p = Program{
		Function: f, Ops: p.Ops[:0], Instrs: p.Instrs[:0], Exits: p.Exits[:0], virtual: p.virtual[:0],
		ScalarConstants: p.ScalarConstants[:0], VectorConstants: p.VectorConstants[:0],
		lowerer: lowerer{
			Program: p, weakest: options.Weakest, readings: options.Readings, f: f, target: f.Target, masks: &maskFuncsByWords[f.Target.MaskWords()],
			blocks: l.blocks[:0], jumps: l.jumps[:0],
		},
	}
	l.layOutRegisters(options.AtLeast)
	l.preparePhis()
	for b := 0; b < len(f.Blocks) && l.err == nil; b++ {
		l.block(b)
	}
	if l.err != nil {
		return l.err
	}
	l.index = int32(len(l.Instrs) - 1)
	l.exit(nil)
	l.resolveJumps()
	return nil
}

// begin starts the ops of the instruction with that index.
func (l *lowerer) begin(index int32) {
	l.in, l.index, l.lanes = l.Instrs[index], index, Exec
	l.scalarTemp, l.vectorTemp = firstScalarTemp, firstVectorTemp
	if l.in.Op.Has(isa.WholeWave) {
		l.lanes = AllLanes
	}
}

func (l *lowerer) instruction(index int32) {
	l.begin(index)
	switch op := l.in.Op; op.Kind {
	case isa.ALU:
		l.alu()
	case isa.Paired:
		l.pair()
	case isa.Nop:
	case isa.Copy, isa.ImplicitDef, isa.RegSequence, isa.InsertSubreg, isa.ExtractSubreg, isa.Kill:
		l.copyLike()
	case isa.Branch:
		l.branch()
	case isa.If, isa.Else, isa.IfBreak, isa.Loop, isa.EndCF:
		l.structured()
	case isa.Return, isa.EndProgram:
		l.exit(l.in)
	case isa.ReadLane, isa.ReadFirstLane:
		l.readLane()
	case isa.WriteLane:
		l.writeLane()
	case isa.Load, isa.Store, isa.Atomic:
		l.memory()
	case isa.SpillSave, isa.SpillRestore:
		l.spill()
	case isa.Barrier:
		l.emit(Op{Kind: Barrier})
	default:
		l.unsupported("%s", op.Name)
	}
}

func (l *lowerer) emit(op Op) *Op {
	op.Instr = l.index
	l.Ops = append(l.Ops, op)
	return &l.Ops[len(l.Ops)-1]
}

func (l *lowerer) unsupported(format string, args ...any) {
	if l.err == nil {
		l.err = &Unsupported{What: fmt.Sprintf(format, args...), Pos: l.in.Pos}
	}
}

// refuseIf stops the wave when the mask is not zero: the input has led to
// something that is not modelled.
func (l *lowerer) refuseIf(mask Reg, what string) {
	l.emit(Op{Kind: Refuse, Cond: mask, Imm: int64(len(l.Refusals))})
	l.Refusals = append(l.Refusals, what)
}
