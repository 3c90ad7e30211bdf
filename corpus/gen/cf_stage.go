package gen

import (
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

var (
	opPhi     = isa.Op("PHI")
	opIf      = isa.Op("SI_IF")
	opElse    = isa.Op("SI_ELSE")
	opIfBreak = isa.Op("SI_IF_BREAK")
	opLoop    = isa.Op("SI_LOOP")
	opEndCF   = isa.Op("SI_END_CF")

	opSkipIfNoLanes = isa.Op("S_CBRANCH_EXECZ")
	opRepeatIfLanes = isa.Op("S_CBRANCH_EXECNZ")
)

// A variable takes its value from one of two paths.
type variable struct {
	kind  kind
	value prog.Operand
	phi   [5]prog.Operand
}

// A stage is how one stage of compilation spells variables and EXEC masks.
type stage struct {
	variableStyle
	maskStyle
}

type variableStyle interface {
	// open and close give a variable its value at the end of its first and its
	// second path. merge stands at the top of the block where they meet.
	open(k kind, first prog.Operand) *variable
	close(v *variable, second prog.Operand)
	merge(v *variable)
	// update computes a new version of a lane mask, whose old one is not needed.
	update(mask prog.Operand, op *isa.Opcode, sources ...prog.Operand) prog.Operand
}

type maskStyle interface {
	// These end a block, and give the mask that undoes them.
	beginIf(test prog.Operand, hasElse bool) (saved prog.Operand, skip jump)
	beginElse(rejoined prog.Operand) (saved prog.Operand, skip jump)
	// These start a block: between the arms of an if, and after an if or a loop.
	rejoin(saved prog.Operand) prog.Operand
	end(saved prog.Operand)

	addBreak(test, left prog.Operand) prog.Operand
	repeat(left prog.Operand, header int)
}

// phis are the variables of SSA form.
type phis struct{ *builder }

func (s phis) open(k kind, first prog.Operand) *variable {
	v := &variable{kind: k, value: prog.Use(s.NewVReg(s.menu.classes[k]))}
	s.isRead = append(s.isRead, make([]bool, len(s.VRegs)-len(s.isRead))...)
	v.phi[0], v.phi[1], v.phi[2] = v.value.With(prog.Def), first, prog.To(s.Block)
	s.isRead[first.Reg.Index] = true
	return v
}

func (s phis) close(v *variable, second prog.Operand) {
	v.phi[3], v.phi[4] = second, prog.To(s.Block)
	s.isRead[second.Reg.Index] = true
}

// merge shares the operands with v, since a loop closes v later.
func (s phis) merge(v *variable) {
	block := &s.Blocks[s.Block]
	block.Instrs = append(block.Instrs, prog.Instr{Op: opPhi, Ops: v.phi[:]})
}

func (s phis) update(_ prog.Operand, op *isa.Opcode, sources ...prog.Operand) prog.Operand {
	return s.Define(s.Target.MaskClass(), op, sources...)
}

// pseudos leave EXEC to SI_IF and its kin.
type pseudos struct{ *builder }

func (s pseudos) beginIf(test prog.Operand, _ bool) (prog.Operand, jump) {
	return s.split(opIf, test)
}

func (s pseudos) beginElse(saved prog.Operand) (prog.Operand, jump) { return s.split(opElse, saved) }

func (s pseudos) split(op *isa.Opcode, mask prog.Operand) (prog.Operand, jump) {
	saved := prog.Use(s.NewVReg(s.Target.MaskClass()))
	skip := s.jumpOf(s.pseudo(op, saved, mask, prog.To(0)))
	s.Emit(opAlwaysBranch, prog.To(s.Block+1))
	return saved, skip
}

func (pseudos) rejoin(saved prog.Operand) prog.Operand { return saved }

// end sometimes puts an instruction first, which runs after the restore all the same.
func (s pseudos) end(saved prog.Operand) {
	const workFirstPercent = 8
	if s.chance(workFirstPercent) {
		s.value(vector, opVXor, s.fromPool(vector), s.anInput(vector))
	}
	s.pseudo(opEndCF, saved)
}

func (s pseudos) addBreak(test, left prog.Operand) prog.Operand {
	leaving := prog.Use(s.NewVReg(s.Target.MaskClass()))
	s.pseudo(opIfBreak, leaving, test, left)
	return leaving
}

func (s pseudos) repeat(left prog.Operand, header int) {
	s.pseudo(opLoop, left, prog.To(header))
	s.Emit(opAlwaysBranch, prog.To(s.Block+1))
}

// pseudo emits a control-flow pseudo, which leaves SCC undefined.
func (s pseudos) pseudo(op *isa.Opcode, operands ...prog.Operand) *prog.Instr {
	in := s.Emit(op, operands...)
	s.scc = flag{}
	return in
}

// cells are variables in registers with several definitions.
type cells struct{ *builder }

func (s cells) open(k kind, first prog.Operand) *variable {
	return &variable{kind: k, value: s.Define(s.menu.classes[k], opCopy, first)}
}

func (s cells) close(v *variable, second prog.Operand) { s.Emit(opCopy, v.value, second) }

func (cells) merge(*variable) {}

func (s cells) update(mask prog.Operand, op *isa.Opcode, sources ...prog.Operand) prog.Operand {
	s.Emit(op, append([]prog.Operand{mask}, sources...)...)
	return mask
}

// execArithmetic writes EXEC with scalar instructions.
type execArithmetic struct{ *builder }

func (s execArithmetic) beginIf(test prog.Operand, hasElse bool) (prog.Operand, jump) {
	const onlySkippedPercent = 25 // an if without an else may save all of EXEC instead
	saved := s.copyOfExec()
	taken := s.maskOp("S_AND", saved, test)
	if hasElse || s.chance(onlySkippedPercent) {
		saved = s.maskOp("S_XOR", taken, saved)
	}
	s.Emit(s.maskTerminator("S_MOV"), s.execMask(), taken)
	return saved, s.skipIfEmpty()
}

func (s execArithmetic) rejoin(saved prog.Operand) prog.Operand {
	return s.maskOp("S_OR_SAVEEXEC", saved)
}

func (s execArithmetic) beginElse(rejoined prog.Operand) (prog.Operand, jump) {
	saved := s.maskOp("S_AND", s.execMask(), rejoined)
	s.Emit(s.maskTerminator("S_XOR"), s.execMask(), s.execMask(), saved)
	return saved, s.skipIfEmpty()
}

// skipIfEmpty branches around an arm that no lane takes. To LLVM, that edge is
// also what keeps a variable's first value alive for the lanes that skip the arm.
func (s execArithmetic) skipIfEmpty() jump {
	return s.jumpOf(s.Emit(opSkipIfNoLanes, prog.To(0)))
}

func (s execArithmetic) end(saved prog.Operand) { s.combineIntoExec("S_OR", saved) }

func (s execArithmetic) addBreak(test, left prog.Operand) prog.Operand {
	return s.maskOp("S_OR", s.maskOp("S_AND", s.execMask(), test), left)
}

func (s execArithmetic) repeat(left prog.Operand, header int) {
	s.Emit(s.maskTerminator("S_ANDN2"), s.execMask(), s.execMask(), left)
	s.Emit(opRepeatIfLanes, prog.To(header))
}

func (b *builder) execMask() prog.Operand { return prog.Use(b.Target.Exec()) }

// maskOp defines a lane mask, without offering it.
func (b *builder) maskOp(stem string, sources ...prog.Operand) prog.Operand {
	return b.Define(b.Target.MaskClass(), b.Target.MaskOpcode(stem), sources...)
}

func (b *builder) maskTerminator(stem string) *isa.Opcode {
	return b.Target.MaskOpcode(stem).AsTerminator()
}

func (b *builder) copyOfExec() prog.Operand {
	const movePercent = 20
	if b.chance(movePercent) {
		return b.maskOp("S_MOV", b.execMask())
	}
	return b.Define(b.Target.MaskClass(), opCopy, b.execMask())
}

func (b *builder) combineIntoExec(stem string, mask prog.Operand) {
	b.Emit(b.Target.MaskOpcode(stem), b.execMask(), b.execMask(), mask)
}
