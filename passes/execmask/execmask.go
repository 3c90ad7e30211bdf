// Package execmask joins, after register allocation, what lowering wrote as
// three instructions so that spill code could sit between them:
//
//	saved = COPY $exec
//	mask  = S_AND_B64 source, saved
//	$exec = S_MOV_B64_term mask
//
// becomes, where the operation stood,
//
//	saved = S_AND_SAVEEXEC_B64 source
//
// So saved is written later than before, EXEC earlier, and mask not at all.
// Each condition in this package guards one of those three changes.
package execmask

import (
	"errors"
	"slices"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/flow"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/passes"
)

// Builtin is the pass.
var Builtin = passes.Builtin{
	Name:     "optimize-exec-masking",
	LLVMName: "si-optimize-exec-masking",
	Summary:  "join copy, operation and copy into one SAVEEXEC instruction",
	Faults:   faults.List(),
	New: func(_, fault string) passes.Rewrite {
		return faults.Apply(fault, soundRules).rewrite
	},
}

// reach is how far apart two steps of a sequence may stand. It keeps the pass linear.
const reach = 32

func (r rules) rewrite(f *prog.Function) error {
	if !passes.IsAllocated(f) {
		return errors.New("the function still has virtual registers: run regalloc-fast first")
	}
	if err := passes.RequireLowered(f); err != nil {
		return err
	}
	liveness := flow.NewLiveness(f, flow.NewGraph(f))
	for b := range f.Blocks {
		block := &f.Blocks[b]
		j := joiner{rules: &r, f: f, code: block.Instrs}
		j.joinAll(r.liveOut(liveness, b))
		block.Instrs = slices.DeleteFunc(block.Instrs, func(in prog.Instr) bool { return in.Op == nil })
	}
	return nil
}

// A joiner works on one block. It leaves zero instructions where it deletes.
type joiner struct {
	*rules
	f    *prog.Function
	code []prog.Instr
}

// A sequence is the places of the three instructions.
type sequence struct {
	save, operation, set int
	saved, mask          isa.Reg
}

func (j *joiner) joinAll(liveOut flow.PhysSet) {
	live := flow.Set{Phys: liveOut}
	for i := len(j.code) - 1; i >= 0; i-- {
		if j.code[i].Op == nil {
			continue
		}
		if mask, ok := j.copyToExec(&j.code[i]); ok && !live.Has(mask) && j.join(i, mask) {
			continue
		}
		live.StepBack(&j.code[i])
		if flow.IsOpaque(&j.code[i]) {
			live.Phys = everything
		}
	}
}

var everything = func() (all flow.PhysSet) {
	for i := range all {
		all[i] = ^uint64(0)
	}
	return all
}()

// join replaces the sequence that ends at set, if there is one.
func (j *joiner) join(set int, mask isa.Reg) bool {
	s := sequence{set: set, mask: mask}
	if s.operation = j.findOperation(j, s); s.operation < 0 {
		return false
	}
	operation := &j.code[s.operation]
	for _, savedAt := range [...]int{2, 1} {
		s.saved = operation.Ops[savedAt].Reg
		source := operation.Ops[3-savedAt]
		joined := j.saveExecFor(j.f.Target, operation.Op, savedAt == 1)
		if joined == nil || !s.saved.IsPhysical() || s.saved.Overlaps(mask) || s.saved.Overlaps(source.Reg) {
			continue
		}
		if s.save = j.findSave(s); s.save >= 0 && j.mayMoveSetUp(s) {
			j.replace(s, joined, source)
			return true
		}
	}
	return false
}

// before yields the instructions within reach before index i, nearest first.
func (j *joiner) before(i int) func(yield func(int, *prog.Instr) bool) {
	return func(yield func(int, *prog.Instr) bool) {
		for k := i - 1; k >= max(0, i-reach); k-- {
			if j.code[k].Op != nil && !yield(k, &j.code[k]) {
				return
			}
		}
	}
}

// lastWriteOfMask is the place of the operation that gives EXEC its new value, or -1.
func (j *joiner) lastWriteOfMask(s sequence) int {
	for i, in := range j.before(s.set) {
		if in.Writes(s.mask) {
			if isOperation(in, s.mask) {
				return i
			}
			break
		}
	}
	return -1
}

func isOperation(in *prog.Instr, mask isa.Reg) bool {
	const resultSourcesAndSCC = 4
	return saveExecForms[in.Op] != forms{} && len(in.Ops) == resultSourcesAndSCC && in.Ops[0].Reg == mask
}

// findSave is the place of the copy of EXEC, if it can move down to the
// operation; otherwise -1.
func (j *joiner) findSave(s sequence) int {
	for i, in := range j.before(s.operation) {
		if j.isCopy(in) && in.Ops[0].Reg == s.saved && in.Ops[1].Reg == j.f.Target.Exec() && !s.saved.Overlaps(isa.Exec) {
			return i
		}
		if in.Reads(s.saved) || in.Writes(s.saved) || j.writesExec(in) {
			break
		}
	}
	return -1
}

// mayMoveSetUp reports whether EXEC can take its new value at the operation,
// and stand in for the mask from there on.
func (j *joiner) mayMoveSetUp(s sequence) bool {
	for i, in := range j.before(s.set) {
		if i == s.operation {
			break
		}
		if j.writesExec(in) || j.needsOldExec(j.f, in) || in.Op.Kind == isa.Branch || in.Reads(s.mask) && !canReadExecFor(in, s.mask) {
			return false
		}
	}
	return true
}

func canReadExecFor(in *prog.Instr, mask isa.Reg) bool {
	isAwkward := func(o prog.Operand) bool {
		return o.IsUse() && o.Reg.Overlaps(mask) && (o.Has(prog.Implicit) || !mask.Contains(o.Reg))
	}
	return (in.Op.Family.IsSALU() || in.Op.Kind == isa.Copy) && flow.TiedSource(in) < 0 && !slices.ContainsFunc(in.Ops, isAwkward)
}

func (j *joiner) replace(s sequence, joined *isa.Opcode, source prog.Operand) {
	for _, in := range j.code[s.operation+1 : s.set] {
		for i, o := range in.Ops {
			if o.IsUse() && o.Reg.Overlaps(s.mask) {
				in.Ops[i] = prog.Use(isa.Exec.Slice(int(o.Reg.Index-s.mask.Index), int(o.Reg.Words)))
			}
		}
	}
	operation := &j.code[s.operation]
	scc := operation.Ops[len(operation.Ops)-1]
	in := prog.NewInstr(j.f.Target, joined, j.code[s.save].Ops[0], source.Without(prog.Killed))
	in.Ops[slices.IndexFunc(in.Ops, func(o prog.Operand) bool { return o.Reg == isa.SCC && o.Has(prog.Implicit) })] = scc
	in.Pos = operation.Pos
	j.code[s.save], *operation, j.code[s.set] = prog.Instr{}, in, prog.Instr{}
}

func (j *joiner) copyToExec(in *prog.Instr) (mask isa.Reg, ok bool) {
	if !j.isCopy(in) || in.Ops[0].Reg != j.f.Target.Exec() {
		return isa.Reg{}, false
	}
	mask = in.Ops[1].Reg
	return mask, mask.IsPhysical() && !flow.IsReserved(mask)
}

// isCopy excludes copies whose extra operands keep other registers alive.
func (j *joiner) isCopy(in *prog.Instr) bool {
	return (in.Op.Kind == isa.Copy || in.Op.IsMove()) &&
		!slices.ContainsFunc(in.Ops[2:], func(o prog.Operand) bool { return !isa.Exec.Contains(o.Reg) })
}
