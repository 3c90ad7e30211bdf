package finding

import (
	"regexp"
	"slices"
	"strings"

	"github.com/gcnsim/gcnsim/equiv"
	"github.com/gcnsim/gcnsim/equiv/change"
	"github.com/gcnsim/gcnsim/equiv/shrink"
	"github.com/gcnsim/gcnsim/equiv/trial"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/lane"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// cause describes a shrunk case by what its failure needs. Whatever shrinking
// has left is needed, but for the opcodes that experiment shows to be stand-ins.
func cause(c *trial.Case, parts map[*prog.Instr]part) string {
	what := Symptom(c)
	if c.Verdict == equiv.Differ && c.Witness.Erratum == "" {
		d := describer{Case: c, Change: change.Between(c.Before, c.After), parts: parts}
		what = d.describe()
	}
	if c.Pipeline.Label() == "" {
		return what
	}
	return c.Pipeline.Label() + ": " + what
}

// particulars are the parts of a message that vary between cases of one fault.
var particulars = regexp.MustCompile(`[%$][\w.]+|\b[SV]_\w+|-?\b\w*\d\w*\b|"[^"]*"|'[^']*'`)

// Symptom is as much of the cause as shows before shrinking.
func Symptom(c *trial.Case) string {
	switch w := c.Witness; {
	case w == nil:
		reason, _, _ := strings.Cut(c.Reason, "\n")
		if c.Verdict == equiv.Invalid && c.After == nil {
			reason, _, _ = strings.Cut(reason, ": ") // LLVM's verifier goes on to quote the instruction
		}
		return c.Verdict.String() + ": " + particulars.ReplaceAllString(reason, "_")
	case strings.HasPrefix(w.Erratum, "V_SUB"):
		return "DPP on a reversed subtraction (V_SUBREV), which shuffles src1"
	case w.Erratum != "":
		return "DPP on a reversed shift, which shuffles src1"
	}
	return stem(c.Witness.CulpritOpcode)
}

// variantPart matches the parts of an opcode's name that give its types and
// encoding. 24-bit types stay, since they are operations of their own.
var variantPart = regexp.MustCompile(`^([BIUF](8|16|32|64)|CO|e32|e64|term|t16|fake16|gfx\d+|PSEUDO|dpp|DPP|sdwa|SADDR|OFFEN|OFFSET)$`)

func stem(opcode string) string {
	var kept []string
	for part := range strings.SplitSeq(opcode, "_") {
		if !variantPart.MatchString(part) {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, "_")
}

// isGlue reports whether op only moves values or control about.
func isGlue(op *isa.Opcode) bool {
	switch op.Kind {
	case isa.Copy, isa.Phi, isa.ImplicitDef, isa.RegSequence, isa.Return, isa.EndProgram, isa.Branch:
		return true
	}
	return op.IsMove()
}

type describer struct {
	*trial.Case
	Change *change.Change
	parts  map[*prog.Instr]part
}

func (d *describer) describe() string {
	if reader := d.misreader(); reader != nil {
		// Whatever computed the value will do, and so will whatever that becomes.
		return stem(reader.Op.Name) + " of a float of another size is rewritten"
	}
	text := list(d.operations())
	if text == "" {
		text = "a copy"
	}
	if needs := list(d.circumstances()); needs != "" {
		text += " with " + needs
	}
	if outcome := d.outcome(); outcome != "" {
		text += " " + outcome
	}
	return text
}

// misreader finds a rewritten instruction that reads the float result of another
// as a float of another size, which no pass may take for the same value.
func (d *describer) misreader() *prog.Instr {
	formats := map[isa.Reg]lane.Format{}
	for i, in := range d.Change.Before.Instrs {
		if !d.Change.Before.Touched[i] || in.Op.Kind != isa.ALU || isGlue(in.Op) {
			continue
		}
		for n, typ := range in.Op.Sig.Src {
			if source := in.Arg(isa.Src(n)); source != nil && typ.IsFloat() {
				if format, known := formats[source.Reg]; known && format != typ.Format {
					return in
				}
			}
		}
		if dst := in.Arg(isa.Dst); dst != nil && in.Op.Sig.Dst.IsFloat() {
			formats[dst.Reg] = in.Op.Sig.Dst.Format
		}
	}
	return nil
}

func list(words []string) string {
	slices.Sort(words)
	return strings.Join(slices.Compact(words), ", ")
}

// operations names what is rewritten. In straight-line code, an instruction
// that stays but cannot be replaced has a part in it too.
func (d *describer) operations() (names []string) {
	standIn := false
	for i, in := range d.Change.Before.Instrs {
		touched := d.Change.Before.Touched[i]
		switch part := d.parts[in]; {
		case isGlue(in.Op) || !touched && (len(d.Before.Blocks) > 1 || part != itself || in.Writes(isa.Exec)):
		case part == anyOperation || part == untested && d.absorbs(in.Op):
			standIn = true
		case part == orderedOperation:
			names = append(names, "an operation whose sources cannot swap")
		case in.Op.Memory != nil && d.survives(in.Op):
			standIn = true
		default:
			names = append(names, stem(in.Op.Name))
		}
	}
	if standIn && names == nil {
		return []string{"any operation"}
	}
	return names
}

// absorbs reports whether op stays, perhaps without its tie, while another
// operation is folded into it.
func (d *describer) absorbs(op *isa.Opcode) bool {
	return op.Kind == isa.ALU && d.foldsAway() && (d.survives(op) || op.Has(isa.Accumulates))
}

func (d *describer) foldsAway() bool {
	operations := func(side *change.Side) int { return len(slices.DeleteFunc(side.Opcodes(), isGlue)) }
	return operations(&d.Change.After) < operations(&d.Change.Before)
}

func (d *describer) survives(op *isa.Opcode) bool {
	return slices.ContainsFunc(d.Change.After.Instrs, func(in *prog.Instr) bool { return in.Op == op })
}

// circumstances are the unusual things that shrinking could not remove.
func (d *describer) circumstances() (needs []string) {
	for i, in := range d.Change.Before.Instrs {
		if d.Change.Before.Touched[i] || in.Op.Takes(isa.DPPControl) {
			needs = append(needs, fields(in)...)
		}
	}
	// Control flow brings constants, flags and masks of its own.
	switch control := controlFlow(d.Before); {
	case control == loop:
		return append(needs, control)
	case control != "":
		return slices.Concat(needs, d.obstacles(), []string{control})
	}
	for i, in := range d.Change.Before.Instrs {
		needs = append(needs, values(in)...)
		for _, flag := range []isa.Reg{isa.VCC, isa.SCC} {
			if !d.Change.Before.Touched[i] && in.Reads(flag) && writers(d.Before, flag) != writers(d.After, flag) {
				needs = append(needs, "a live "+flag.String())
			}
		}
	}
	if slices.Contains(needs, unwrittenLanes) {
		// It is beside the point whether their old value came out of a tuple.
		return slices.DeleteFunc(needs, func(need string) bool { return need == subRegister })
	}
	// A tuple of constants and one wide constant come to the same.
	if slices.Contains(needs, wideConstant) || slices.Contains(needs, constant) && slices.Contains(needs, subRegister) {
		needs = append(slices.DeleteFunc(needs, func(need string) bool { return need == constant }), wideConstant)
	}
	return needs
}

func writers(f *prog.Function, r isa.Reg) (n int) {
	for _, in := range f.Instrs {
		if in.Writes(r) {
			n++
		}
	}
	return n
}

// obstacles names what the pass looked past: the instructions that it left
// between those that it rewrote.
func (d *describer) obstacles() (names []string) {
	side := &d.Change.Before
	var passed []string
	for i := slices.Index(side.Touched, true); 0 <= i && i < len(side.Instrs); i++ {
		switch in := side.Instrs[i]; {
		case side.Touched[i]:
			names, passed = append(names, passed...), nil
		case in.IsTerminator() || in.Writes(isa.Exec) || in.Op.Kind == isa.Phi || in.Op.NumDefs == 0:
		case d.Before.IsVector(in.Ops[0]) || in.Op.Family.IsVector():
			passed = append(passed, "a vector instruction in between")
		default:
			passed = append(passed, "a scalar instruction in between")
		}
	}
	return names
}

const loop = "a loop"

func controlFlow(f *prog.Function) string {
	for b := range f.Blocks {
		if slices.ContainsFunc(f.Blocks[b].Succs, func(succ int) bool { return succ <= b }) {
			return loop
		}
	}
	if len(f.Blocks) > 1 {
		return "several blocks"
	}
	for _, in := range f.Instrs {
		if in.Writes(isa.Exec) {
			return "a write to EXEC"
		}
	}
	return ""
}

const unwrittenLanes = "lanes that DPP does not write"

var fieldNames = map[isa.Role]string{
	isa.Clamp: "clamp", isa.OMod: "omod", isa.Mods0: "a source modifier", isa.Mods1: "a source modifier", isa.Mods2: "a source modifier",
	isa.NegLo: "a source modifier", isa.NegHi: "a source modifier", isa.OpSel: "op_sel", isa.OpSelHi: "op_sel",
	isa.RowMask: unwrittenLanes, isa.BankMask: unwrittenLanes, isa.BoundCtrl: unwrittenLanes, isa.FetchInactive: "fi",
	isa.DstSel: "dst_sel", isa.Src0Sel: "src_sel", isa.Src1Sel: "src_sel",
}

func fields(in *prog.Instr) (names []string) {
	for i, slot := range in.Op.Slots {
		if name := fieldNames[slot.Role]; name != "" && in.Ops[i].Imm != shrink.PlainField(slot) {
			names = append(names, name)
		}
	}
	return names
}

const constant, wideConstant, subRegister = "a constant", "a wide constant", "a sub-register"

func values(in *prog.Instr) (names []string) {
	if source := in.Arg(isa.Src0); source != nil && source.IsImm() && in.Op.Sig.NumSources() == 1 {
		names = append(names, map[bool]string{false: constant, true: wideConstant}[in.Op.Sig.Dst.Bits == 64])
	}
	for _, o := range in.Explicit() {
		if o.IsUse() && !o.Sub.IsWhole() {
			names = append(names, subRegister)
		}
	}
	return names
}

// outcome says what the pass brought in, or that it only took away.
func (d *describer) outcome() string {
	var known, added []string
	for _, op := range d.Change.Before.Opcodes() {
		if d.absorbs(op) {
			return foldedAway
		}
		known = append(known, stem(op.Name), stem(op.Twin))
	}
	for _, op := range d.Change.After.Opcodes() {
		if !isGlue(op) && !slices.Contains(known, stem(op.Name)) {
			added = append(added, stem(op.Name))
		}
	}
	switch {
	case added != nil:
		return "becomes " + list(added)
	case d.foldsAway():
		return foldedAway
	}
	return "is rewritten"
}

const foldedAway = "is folded away"
