package micro

import (
	"fmt"
	"slices"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/lane"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// A lowerer holds the state of one call of Lower.
type lowerer struct {
	*Program
	options  Options
	weakest  bool
	readings Readings
	target   isa.Target
	masks    *maskFuncs
	err      *Unsupported // the first; lowering goes on with dummy registers

	in                     *prog.Instr
	index                  int32 // of in
	lanes                  Reg   // in which in runs
	scalarTemp, vectorTemp Reg   // the next free ones
	constants              constantCache

	kinds      kindSet            // of all the instructions; rare features cost nothing without theirs
	blocks     []blockStart       // and, after the functions', the labels that lowering adds
	jumps      []int              // the ops whose Imm is still an index into blocks
	modeWrites isa.Mode           // the bits of MODE that may not be what lowering assumes
	keepsExec  bool               // no instruction writes EXEC, as far as has been looked
	probes     map[int]probeState // by the probe's number
	calls      *linkage           // nil if there are none

	functionState
}

// A functionState is what starts afresh for each function.
type functionState struct {
	body
	phis        phiCells
	thenLanes   Place // EXEC at the entry of the current block, if it has an SI_ELSE
	slots       []slot
	frameBase   Reg
	frameBytes  int
	writtenWide []bool // by virtual register: holds values in inactive lanes on purpose
	wholeWave   []bool // by instruction: computes a whole-wave result, with nothing to switch EXEC
	namesGOT    bool
	indexing    int64 // the operands that S_SET_GPR_IDX_ON has made relative
}

// A body is a function, with where it is in Program.Instrs and lowerer.blocks.
type body struct {
	f          *prog.Function
	first, end int32
	firstBlock int
}

type blockStart struct{ op, instr int32 }

type kindSet uint64

func (s kindSet) has(kind isa.Kind) bool { return s>>kind&1 != 0 }

// Lower makes p the lowering of f, which must not change while p is in use.
// The error is an *Unsupported.
func (p *Program) Lower(f *prog.Function, options Options) error {
	if f.Unsupported != "" {
		return &Unsupported{What: f.Unsupported, Pos: f.Pos}
	}
	l := &p.lowerer
	*p = Program{
		Function: f, Ops: p.Ops[:0], Instrs: p.Instrs[:0], Exits: p.Exits[:0], virtual: p.virtual[:0],
		ScalarConstants: p.ScalarConstants[:0], VectorConstants: p.VectorConstants[:0], Physical: options.AtLeast,
		lowerer: lowerer{
			Program: p, options: options, weakest: options.Weakest, readings: options.Readings,
			target: f.Target, masks: &maskFuncsByWords[f.Target.MaskWords()], blocks: l.blocks[:0], jumps: l.jumps[:0],
		},
	}
	l.body, l.frameBase = l.list(f), FrameBase
	if l.kinds.has(isa.Call) {
		l.listCallees()
	}
	l.layOutRegisters()
	l.findModeWrites()
	if l.kinds.has(isa.Nop) {
		l.prepareProbes()
	}
	if l.calls != nil {
		l.prepareCalls()
	}
	l.function()
	if l.calls != nil {
		l.callees()
	}
	if l.err != nil {
		return l.err
	}
	l.resolveJumps()
	return nil
}

// list appends the instructions and blocks of a function.
func (l *lowerer) list(f *prog.Function) body {
	listed, kinds := body{f: f, first: int32(len(l.Instrs)), firstBlock: len(l.blocks)}, l.kinds
	for b := range f.Blocks {
		block := &f.Blocks[b]
		l.blocks = append(l.blocks, blockStart{instr: int32(len(l.Instrs))})
		for _, r := range block.LiveIns {
			l.Physical.include(r)
		}
		for i := range block.Instrs {
			in := &block.Instrs[i]
			l.Instrs, kinds = append(l.Instrs, in), kinds|1<<(in.Op.Kind&63)
			for o := range in.Ops {
				if r := &in.Ops[o].Reg; r.File >= isa.VGPR {
					l.Physical.include(*r)
				}
			}
		}
	}
	listed.end, l.kinds = int32(len(l.Instrs)), kinds
	return listed
}

// function lowers the current body.
func (l *lowerer) function() {
	for _, class := range l.f.VRegs {
		l.virtual = append(l.virtual, l.placeForClass(class))
	}
	if l.NumVectors > MaxVectorWords {
		l.err = &Unsupported{What: fmt.Sprintf("more words of vector registers than the limit of %d", MaxVectorWords), Pos: l.f.Pos}
		return
	}
	l.namesGOT = slices.ContainsFunc(l.f.Symbols, isGOT)
	if l.kinds.has(isa.WholeWaveResult) {
		l.markWholeWave()
	}
	l.reserveFrame()
	if l.kinds.has(isa.Phi) {
		l.preparePhis()
	}
	for b := 0; b < len(l.f.Blocks) && l.err == nil; b++ {
		l.block(b)
	}
	l.index = l.end - 1
	l.exit(nil)
}

// begin starts the ops of the instruction with that index.
func (l *lowerer) begin(index int32) {
	l.in, l.index, l.lanes = l.Instrs[index], index, Exec
	l.scalarTemp, l.vectorTemp = firstScalarTemp, firstVectorTemp
	if l.in.Op.Has(isa.WholeWave) || l.wholeWave != nil && l.wholeWave[index-l.first] {
		l.lanes = AllLanes
	}
}

func (l *lowerer) instruction(index int32) {
	l.begin(index)
	switch {
	case l.lanes != Exec && namesExec(l.in):
		l.withAllLanesOn()
	case l.in.Op.Kind == isa.ALU && l.modeWrites == 0 && l.indexing == 0:
		l.alu()
	default:
		l.byKind()
	}
}

func (l *lowerer) byKind() {
	switch op := l.in.Op; op.Kind {
	case isa.ALU, isa.Paired:
		l.aluUnderState()
	case isa.Unmodelled:
		l.unmodelled()
	case isa.Nop:
		l.nop()
	case isa.Copy, isa.ImplicitDef, isa.RegSequence, isa.InsertSubreg, isa.ExtractSubreg, isa.SubregToReg, isa.Kill, isa.WholeWaveResult:
		l.copyLike()
	case isa.InlineAsm:
		l.inlineAsm()
	case isa.Branch:
		l.branch()
	case isa.If, isa.Else, isa.IfBreak, isa.Loop, isa.EndCF:
		l.structured()
	case isa.EndProgram:
		l.exit(l.in)
	case isa.Return:
		l.leave()
	case isa.Call:
		l.call()
	case isa.CallFrame:
		l.clobberFlags()
	case isa.GetPC, isa.GlobalAddress:
		l.codeAddress()
	case isa.Trap, isa.Message, isa.Barrier:
		l.signal()
	case isa.InitM0, isa.InitExec, isa.LDSSize:
		l.initialise()
	case isa.SetRegister:
		l.setRegister()
	case isa.GetRegister:
		l.getRegister()
	case isa.ReadLane, isa.ReadFirstLane:
		l.readLane()
	case isa.WriteLane:
		l.writeLane()
	case isa.Swizzle, isa.Permute, isa.BackwardPermute, isa.PermuteRow, isa.PermuteHalves, isa.SwapRows:
		l.permute()
	case isa.EnterWholeWave:
		l.enterWholeWave()
	case isa.SetInactive:
		l.setInactive()
	case isa.WaveReduce:
		l.waveReduce()
	case isa.IndirectRead, isa.IndirectWrite:
		l.indirect()
	case isa.IndexingOn, isa.IndexingOff:
		l.switchIndexing()
	case isa.Load, isa.Store, isa.Atomic:
		l.memory()
	case isa.LoadToLDS:
		l.loadToLDS()
	case isa.Sliding:
		l.slide()
	case isa.ReadClock:
		l.undefine(l.place(l.in.Arg(isa.Dst)))
	case isa.SpillSave, isa.SpillRestore:
		l.spill()
	default:
		l.unsupported("%s", op.Name)
	}
}

// aluUnderState lowers an ALU instruction that earlier ones may have given another meaning.
func (l *lowerer) aluUnderState() {
	if l.followsRounding() {
		l.directedConversion()
		return
	}
	l.requireAssumedMode()
	switch {
	case l.indexing != 0 && l.in.Op.Family.IsVALU():
		l.indexedMove()
	case l.in.Op.Kind == isa.Paired:
		l.pair()
	default:
		l.alu()
	}
}

func (l *lowerer) emit(op Op) *Op {
	op.Instr = l.index
	l.Ops = append(l.Ops, op)
	return &l.Ops[len(l.Ops)-1]
}

// start is emit for the frequent ops, which the caller fills in where they stand.
// Copying an Op that was just put together stalls the processor.
func (l *lowerer) start(kind Kind) *Op {
	l.Ops = append(l.Ops, Op{})
	op := &l.Ops[len(l.Ops)-1]
	op.Kind, op.Instr = kind, l.index
	return op
}

// startALU emits a function of zeros, with no destination yet.
func (l *lowerer) startALU(file File, fn *lane.Func, condition Reg) *Op {
	op, none := l.start(ScalarALU), zero(file)
	if file != Scalar {
		op.Kind, op.Lanes = VectorALU, l.lanes
	}
	op.Fn, op.Cond, op.Src[0], op.Src[1], op.Src[2] = fn.Code(), condition, none, none, none
	return op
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
