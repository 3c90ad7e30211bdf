// Package mutate makes small changes to programs. Most faults of a pass show on
// a pattern that it matches with one thing changed, so the changes are general
// and work on any function, in SSA form or allocated.
//
// A mutant need not behave like its original. It is as well formed, and it
// keeps what LLVM relies on: the masks of structured control flow stay as they
// are, and no lane keeps a value that LLVM takes for dead.
package mutate

import (
	"github.com/gcnsim/gcnsim/corpus/draw"
	"github.com/gcnsim/gcnsim/isa/flow"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/isa/wellformed"
)

// Kinds is a set of mutations.
type Kinds uint32

// The mutations.
const (
	ReadFlag        Kinds = 1 << iota // read SCC or VCC, which keeps it live until there
	AddReader                         // observe a result that already has its uses
	WriteExec                         // switch off some lanes, or half the wave, for a few instructions
	SetField                          // change clamp, omod, one source's modifier, or an SDWA or DPP field
	SwapOperands                      // with or without their modifiers
	MixWidths                         // take the same operation on another type, or on half a pair
	ConstantInTuple                   // read a constant through a sub-register
	OverlapTuples                     // pass a source through tuples that overlap
	WholeAndPart                      // observe a part of a tuple, or the whole of a part
	FeedSelected                      // pass a source through an SDWA or DPP move
	Reencode                          // take another form of the instruction: e32, e64, SDWA or DPP
	RepeatNearly                      // compute a result again, perhaps with one thing changed
	UseAfterLoop                      // observe, or compute again, a value of a loop after it
	FlagEnds                          // set every killed and dead flag that holds
	OtherConstant
	SiblingOpcode
	OtherSource

	// The far mutations reach code that no generator writes. They need SSA form,
	// and use opcodes that only the newest LLVM is sure to have.
	NewProducer  // compute a source by any operation of the target
	NewReader    // observe any operation on a result
	HeldConstant // give a source any bits, built in a register by any means
	Detour       // pass a source through moves, tuples, lanes or a physical register
	AnyField     // set op_sel or dst_unused, or the flags of an instruction
	OtherMode
	Prune // return fewer results, and drop the code that only the others need

	All = NewProducer - 1 // that are not far
	Far = Prune<<1 - NewProducer
)

// A mutation changes the editor's function at or near an instruction. If it
// reports false it has changed no instruction.
type mutation struct {
	kind   Kinds
	weight int
	apply  func(*editor, site) bool
}

var mutations = []mutation{
	{ReadFlag, 12, (*editor).readFlag},
	{AddReader, 8, (*editor).addReader},
	{WriteExec, 5, (*editor).writeExec},
	{SetField, 12, (*editor).setField},
	{SwapOperands, 8, (*editor).swapOperands},
	{MixWidths, 5, (*editor).mixWidths},
	{ConstantInTuple, 5, (*editor).constantInTuple},
	{OverlapTuples, 3, (*editor).overlapTuples},
	{WholeAndPart, 3, (*editor).wholeAndPart},
	{FeedSelected, 3, (*editor).feedSelected},
	{Reencode, 6, (*editor).reencode},
	{RepeatNearly, 6, (*editor).repeatNearly},
	{UseAfterLoop, 4, (*editor).useAfterLoop},
	{FlagEnds, 4, (*editor).flagEnds},
	{OtherConstant, 6, (*editor).otherConstant},
	{SiblingOpcode, 5, (*editor).siblingOpcode},
	{OtherSource, 6, (*editor).otherSource},
	{NewProducer, 30, (*editor).newProducer},
	{NewReader, 20, (*editor).newReader},
	{HeldConstant, 30, (*editor).heldConstant},
	{Detour, 30, (*editor).detour},
	{AnyField, 12, (*editor).anyField},
	{OtherMode, 3, (*editor).otherMode},
	{Prune, 30, (*editor).prune},
}

// The search for a mutation that applies is bounded, whatever the function's size.
const (
	attempts     = 24
	sitesForEach = 48
)

// Once is a copy of f with one mutation. It reports false, and gives f itself,
// if it finds none that applies.
func Once(s draw.Source, f *prog.Function) (*prog.Function, bool) { return All.Once(s, f) }

// Once is the package's Once, limited to the mutations in k.
func (k Kinds) Once(s draw.Source, f *prog.Function) (*prog.Function, bool) {
	problems := countProblems(f)
	if f.Unsupported != "" || problems[wellformed.Structure] > 0 {
		return f, false
	}
	facts := survey(f)
	if !facts.isSSA {
		k &^= Far
	}
	if len(facts.sites) == 0 || k == 0 {
		return f, false
	}
	for range attempts {
		e, m := newEditor(s, f, facts), k.draw(s)
		// The hash leaves out liveness flags.
		if e.try(m) && e.mend() && (m.kind == FlagEnds || e.Hash() != f.Hash()) && isNoWorse(countProblems(e.Function), problems) {
			return e.Function, true
		}
	}
	return f, false
}

func (k Kinds) draw(s draw.Source) (chosen mutation) {
	total := 0
	for _, m := range mutations {
		if k&m.kind == 0 {
			continue
		}
		if total += m.weight; s.IntN(total) >= total-m.weight {
			chosen = m
		}
	}
	return chosen
}

func (e *editor) try(m mutation) bool {
	for range min(sitesForEach, 2*len(e.sites)) {
		if m.apply(e, draw.OneOf(e.s, e.sites...)) {
			return !e.failed
		}
	}
	return false
}

type problemCounts [wellformed.NumRules]int

func countProblems(f *prog.Function) (counts problemCounts) {
	for _, p := range wellformed.Check(f) {
		counts[p.Rule]++
	}
	return counts
}

// isNoWorse lets a mutant keep the rules that its original breaks on purpose.
func isNoWorse(mutant, original problemCounts) bool {
	for rule, n := range mutant {
		if n > original[rule] {
			return false
		}
	}
	return true
}

// mend brings liveness up to date. It reports false if the function now reads
// a register that nothing gives it, or is no longer allocated.
func (e *editor) mend() bool {
	if e.isAllocated && len(e.VRegs) > len(e.definitions) {
		return false
	}
	if e.pinsCopies {
		flow.PinAllocatedCopies(e.Function)
	}
	live := flow.NewLiveness(e.Function, e.graph)
	for r := range live.In(0).Phys.Words {
		if !flow.IsReserved(r) && !e.inputs.Has(r) {
			return false
		}
	}
	e.eachEnd(live, func(o *prog.Operand, flag prog.RegFlags, holds bool) {
		if !holds {
			o.Flags &^= flag
		}
	})
	if e.TracksLiveness && len(e.Blocks) > 1 {
		flow.RecomputeLiveIns(e.Function)
	}
	return true
}

// eachEnd tells, for each register operand, whether it may be flagged dead or killed.
func (e *editor) eachEnd(liveness *flow.Liveness, visit func(o *prog.Operand, flag prog.RegFlags, holds bool)) {
	var live flow.Set
	for b := range e.Blocks {
		liveness.StartAtEnd(b, &live)
		for i := len(e.Blocks[b].Instrs) - 1; i >= 0; i-- {
			in := &e.Blocks[b].Instrs[i]
			for j := range in.Ops {
				switch o := &in.Ops[j]; {
				case !o.IsReg() || flow.IsReserved(o.Reg):
				case o.IsDef():
					visit(o, prog.Dead, !live.Has(o.Reg))
				default:
					visit(o, prog.Killed, !live.Has(o.Reg) || isOverwritten(in, o))
				}
			}
			live.StepBack(in)
		}
	}
}

func isOverwritten(in *prog.Instr, use *prog.Operand) bool {
	for i := range in.Ops {
		if o := &in.Ops[i]; flow.Overwrites(o) && o.Reg == use.Reg {
			return true
		}
	}
	return false
}
