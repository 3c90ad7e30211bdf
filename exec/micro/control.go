package micro

import (
	"fmt"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/lane"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// block lowers one block. Its entry runs the scalar PHIs, then the EXEC
// restores of SI_END_CF and SI_ELSE wherever they stand, then the vector PHIs.
func (l *lowerer) block(b int) {
	block, first := &l.f.Blocks[b], l.blocks[l.firstBlock+b].instr
	l.blocks[l.firstBlock+b].op = int32(len(l.Ops))
	l.phis.block = b
	body, terminators := int32(block.FirstNonPhi()), int32(block.FirstTerminator())
	restores := l.findRestores(block, first)

	l.readPhis(first, body, Scalar)
	restores = l.restoreExec(restores, first)
	l.readPhis(first, body, Vector)
	inPrologue := true
	for i := body; i < int32(len(block.Instrs)); i++ {
		if i == terminators {
			l.feedPhis(Vector)
		}
		if pending := len(restores); pending > 0 {
			if restores = l.restoreExec(restores, first+i); len(restores) < pending {
				l.readPhis(first, body, Vector)
			}
		}
		l.instruction(first + i)
		if i >= terminators {
			l.pseudoBranch(block.Instrs[terminators:i+1], block.Instrs[i+1:])
		}
		// LLVM puts the copies of PHIs after the EXEC writes that open a block.
		if inPrologue = inPrologue && body > 0 && opensBlock(l.in); inPrologue {
			l.readPhis(first, body, Vector)
		}
	}
	if int(terminators) == len(block.Instrs) {
		l.feedPhis(Vector)
	}
	if l.indexing != 0 {
		l.unsupported("GPR indexing that outlasts its block")
	}
	switch {
	case !block.FallsThrough():
	case len(block.Succs) == 0 && b+1 < len(l.f.Blocks):
		// What LLVM thinks unreachable must end alike wherever the layout puts it.
		l.index = first + int32(len(block.Instrs)) - 1
		l.exit(nil)
	default:
		l.feedPhis(Scalar)
	}
}

func opensBlock(in *prog.Instr) bool {
	return in.Op.Kind == isa.ALU && !in.IsTerminator() && in.Writes(isa.Exec)
}

// A restore is the part of SI_END_CF or SI_ELSE that switches lanes back on.
type restore struct {
	instr, before int32 // its own index, and that of the instruction that it runs before
}

// findRestores hoists each restore to the block's entry, unless the block
// itself computes its mask.
func (l *lowerer) findRestores(block *prog.Block, first int32) []restore {
	if !l.kinds.has(isa.EndCF) && !l.kinds.has(isa.Else) {
		return nil
	}
	var restores []restore
	for i := range block.Instrs {
		in := &block.Instrs[i]
		if in.Op.Kind != isa.EndCF && in.Op.Kind != isa.Else {
			continue
		}
		r := restore{instr: first + int32(i), before: first}
		for j := i - 1; j >= 0 && block.Instrs[j].Op.Kind != isa.Phi && r.before == first; j-- {
			if block.Instrs[j].Writes(in.Arg(isa.Src0).Reg) {
				r.before = first + int32(j) + 1
			}
		}
		if r.before != first && in.Op.Kind == isa.EndCF {
			r.before = r.instr
		}
		restores = append(restores, r)
	}
	return restores
}

// restoreExec runs the restores that are due before an instruction, and
// returns the others.
func (l *lowerer) restoreExec(restores []restore, before int32) []restore {
	pending := restores[:0]
	for _, r := range restores {
		if r.before != before {
			pending = append(pending, r)
			continue
		}
		l.begin(r.instr)
		if l.in.Op.Kind == isa.Else {
			l.thenLanes = l.allocate(Scalar, l.target.MaskWords())
			l.move(l.thenLanes, l.maskAt(Exec))
		}
		l.setExec(l.compute(Scalar, l.masks.or, Exec, l.readMask(isa.Src0)))
	}
	return pending
}

func (l *lowerer) setExec(mask Reg) {
	exec := prog.Use(l.target.Exec()).With(prog.Def)
	l.write(&exec, l.maskAt(mask))
}

// structured lowers the control-flow pseudos, but for their restores and their jumps.
func (l *lowerer) structured() {
	l.undefine(Place{Scalar, 1, scc})
	switch l.in.Op.Kind {
	case isa.If:
		condition := l.readMask(isa.Src0)
		skipped := l.compute(Scalar, l.masks.andNot, Exec, condition)
		l.setExec(l.compute(Scalar, l.masks.and, Exec, condition))
		l.write(l.in.Arg(isa.Dst), l.maskAt(skipped))
	case isa.Else:
		done := l.compute(Scalar, l.masks.and, l.thenLanes.Reg, Exec)
		l.setExec(l.compute(Scalar, l.masks.xor, Exec, done))
		l.write(l.in.Arg(isa.Dst), l.maskAt(done))
	case isa.IfBreak:
		leaving := l.compute(Scalar, l.masks.and, l.readMask(isa.Src0), Exec)
		l.write(l.in.Arg(isa.Dst), l.maskAt(l.compute(Scalar, l.masks.or, leaving, l.readMask(isa.Src1))))
	case isa.Loop:
		l.setExec(l.compute(Scalar, l.masks.andNot, Exec, l.readMask(isa.Src0)))
	}
}

// pseudoBranch lowers the jump of an SI_IF, SI_ELSE or SI_LOOP, if it is due
// after the last of the terminators. It waits for the copies that PHIs leave
// behind the pseudo, as the branch that LLVM makes of it does.
func (l *lowerer) pseudoBranch(terminators, rest []prog.Instr) {
	isCopy := func(in *prog.Instr) bool { return in.Op.Kind == isa.ALU }
	if len(rest) > 0 && isCopy(&rest[0]) {
		return
	}
	i := len(terminators) - 1
	for i > 0 && isCopy(&terminators[i]) {
		i--
	}
	switch l.in = &terminators[i]; l.in.Op.Kind {
	case isa.If, isa.Else:
		l.jump(JumpIfZero, l.maskAt(Exec))
	case isa.Loop:
		l.jump(JumpIfNotZero, l.maskAt(Exec))
	}
}

func (l *lowerer) branch() {
	branch := l.in.Op.Branch
	tested := l.maskAt(Reg(branch.Tests.Index))
	if branch.Tests == isa.SCC {
		tested.Words = 1
	}
	if len(l.in.Op.Uses) == 0 {
		tested.Reg = ScalarUndefined // SI_BR_UNDEF, which becomes a branch on an undefined SCC
	}
	for _, o := range l.in.Ops {
		if o.Has(prog.Undef) && o.Reg.Overlaps(branch.Tests) {
			tested.Reg = ScalarUndefined
		}
	}
	switch {
	case !branch.Tests.IsPhysical():
		l.jump(Jump, Place{})
	case branch.Zero:
		l.jump(JumpIfZero, tested)
	default:
		l.jump(JumpIfNotZero, tested)
	}
}

func (l *lowerer) jump(kind Kind, tested Place) {
	target := l.in.Arg(isa.Destination)
	if target.Kind != prog.BlockRef {
		l.unsupported("%s to something that is no block", l.in.Op.Name)
	}
	l.feedPhis(Scalar)
	l.jumpTo(l.firstBlock+int(target.Imm), kind, tested)
}

// jumpTo goes to an entry of l.blocks.
func (l *lowerer) jumpTo(label int, kind Kind, tested Place) {
	l.jumps = append(l.jumps, len(l.Ops))
	l.emit(Op{Kind: kind, Cond: tested.Reg, Words: tested.Words, Imm: int64(label)})
}

func (l *lowerer) newLabel() int {
	l.blocks = append(l.blocks, blockStart{})
	return len(l.blocks) - 1
}

// bind puts a label at the next op, which follows the current instruction.
func (l *lowerer) bind(label int) { l.blocks[label] = blockStart{int32(len(l.Ops)), l.index + 1} }

func (l *lowerer) resolveJumps() {
	for _, index := range l.jumps {
		jump := &l.Ops[index]
		start := l.blocks[jump.Imm]
		jump.Imm, jump.Retires = int64(start.op), jump.Instr+1-start.instr
	}
}

func (l *lowerer) exit(in *prog.Instr) {
	l.emit(Op{Kind: Exit, Imm: int64(len(l.Exits))})
	l.Exits = append(l.Exits, ExitPoint{Instr: in})
}

// signal lowers the instructions that speak to what is outside the wave.
func (l *lowerer) signal() {
	const debugTrap, deallocateVGPRs, workGroupBarrier = 3, 3, -1
	switch op, id := l.in.Op, l.in.Field(isa.Imm); {
	case op.Kind == isa.Barrier && (!op.Takes(isa.Imm) || int16(id) == workGroupBarrier):
		l.emit(Op{Kind: Barrier})
	case op.Name == "S_SENDMSG" && id == deallocateVGPRs && l.target.Is(isa.GFX11Up), op.Kind == isa.Trap && id == debugTrap:
	case op.Kind == isa.Trap && op.Takes(isa.Imm):
		l.exit(l.in)
	case op.Kind == isa.Trap:
		// The pseudos trap only if some lane is active.
		past := l.newLabel()
		l.jumpTo(past, JumpIfZero, l.maskAt(Exec))
		l.exit(l.in)
		l.bind(past)
	default:
		// Only when it is reached: messages follow a trap, which ends the run first.
		l.refuseIf(AllLanes, fmt.Sprint(op.Name, " ", id))
	}
}

// fnFirstLanes has as many lanes on as the seven bits of A from bit B say. C is the size of the wave.
var fnFirstLanes = func() *lane.Func {
	count := a32.LShr(b32).And(lane.K(127))
	return valueFunc(count.Eq(c32).Select(lane.K(-1), lane.Const(64, 1).Shl(count.And(c32.Sub(lane.K(1)))).Sub(lane.K(1))))
}()

// initialise lowers the pseudos that set a register from a constant or an input.
func (l *lowerer) initialise() {
	source, number := l.in.Arg(isa.Src0), uint64(l.in.Field(isa.Imm))
	switch kind := l.in.Op.Kind; {
	case kind == isa.LDSSize:
		l.write(l.in.Arg(isa.Dst), Place{Scalar, 1, l.constant(Scalar, 1, uint64(l.f.ABI.LDSBytes))})
	case kind == isa.InitM0:
		l.move(Place{Scalar, 1, m0}, Place{Scalar, 1, l.read(Scalar, source, 1)})
	case source == nil:
		l.setExec(l.maskConstant(number))
	default:
		l.setExec(l.compute(Scalar, fnFirstLanes, l.read(Scalar, source, 1), l.constant(Scalar, 1, number), l.constant(Scalar, 1, uint64(l.target.Lanes))))
	}
}
