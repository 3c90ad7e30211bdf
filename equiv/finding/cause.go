package finding

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/gcnsim/gcnsim/equiv"
	"github.com/gcnsim/gcnsim/equiv/trial"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// lessons are what experiments on a shrunk case have shown.
type lessons struct {
	parts map[*prog.Instr]part
	repairs
}

func (r *reducer) experiment(ctx context.Context) (lessons, error) {
	parts, err := r.findParts(ctx)
	return lessons{parts, findRepairs(r.runner.Checker, &r.best)}, err
}

// cause describes a shrunk case by the rewrite that went wrong, and by what it
// overlooked. A shrunk program also has traits that only help the fault to show,
// and these vary. So a cause gives the most telling trait and no other.
func cause(c *trial.Case, learnt lessons) string {
	what := Symptom(c)
	if c.Verdict == equiv.Differ && c.Witness.Erratum == "" {
		d := describer{newRewrite(c.Before, c.After), learnt}
		what = d.describe()
	}
	if c.Pipeline.Label() == "" {
		return what
	}
	return c.Pipeline.Label() + ": " + what
}

type describer struct {
	*rewrite
	lessons
}

func (d *describer) describe() string {
	switch {
	case d.swappedSources || d.mergesSwapped() && d.liveFlag() == "":
		return "the sources of an operation are swapped"
	case d.wrongOld:
		return "the lanes that an operation does not write keep the wrong source"
	case d.misplaced != nil:
		return stem(d.misplaced.Name) + " is on the wrong side of a write to EXEC"
	case d.allocates():
		return "allocation brings in " + cmp.Or(list(d.addedNames()), "only copies")
	case d.overwritesRegister(): // what is folded afterwards only follows from that
		return "a physical register is written again after it is read"
	}
	subject, need := d.removedNames(), d.tellingNeed()
	if need == "" && subject == "" {
		subject = d.keptNames()
	}
	if need == "" && subject == "" {
		need = list(d.circumstances())
	}
	text := cmp.Or(subject, d.removedKind())
	if need != "" {
		text += " with " + need
	}
	return text + " " + d.outcome()
}

// tellingNeed is the first that the failure has of the things that passes overlook.
func (d *describer) tellingNeed() string {
	mode := ""
	if d.needsMode {
		mode = "an unusual MODE"
	}
	skipped := ""
	if d.gainedModifiers() != nil {
		skipped = d.unwrittenLanes() // which a modifier does not reach
	}
	return cmp.Or(d.misreadFloat(), list(d.modifiers(d.idleModifiers)), mode, d.loop(), d.obstacle(), d.liveFlag(),
		d.keptHighHalf(), skipped, d.partOfConstant())
}

// removedNames names the operations that are gone, unless others would go the
// same way, or what they turn into says it better.
func (d *describer) removedNames() string {
	if d.gainedModifiers() != nil {
		return ""
	}
	return d.names(d.removed, func(in *prog.Instr) bool {
		setsExec := in.Op.Kind == isa.ALU && in.Writes(isa.Exec) // which any operation can
		return d.parts[in] != anyOperation && !d.buildsConstant(in) && !setsExec && d.twin(in) == nil
	})
}

// keptNames falls back on what stays: a source that the pass looked through, the
// instruction that it changed, or last the way in which a constant was built.
func (d *describer) keptNames() string {
	isNeeded := func(in *prog.Instr) bool {
		crossesLanes := in.Op.Kind != isa.ALU && in.Op.Family.IsVALU() // which has no siblings to try
		return d.parts[in] == itself || crossesLanes && d.successor[in] != nil
	}
	computes := func(in *prog.Instr) bool { return isNeeded(in) && !d.buildsConstant(in) }
	return cmp.Or(d.names(d.feeders, computes), d.names(d.altered(), computes), d.names(slices.Concat(d.removed, d.feeders, d.altered()), isNeeded))
}

// kin gives one name to operations that passes treat alike.
var kin = strings.NewReplacer("MIN", "MIN/MAX", "MAX", "MIN/MAX")

// names leaves out whether an operation is scalar or vector, but not whether it
// works on floats.
func (*describer) names(instrs []*prog.Instr, wanted func(*prog.Instr) bool) string {
	var names []string
	for _, in := range instrs {
		if !wanted(in) {
			continue
		}
		name := kin.Replace(strings.TrimPrefix(strings.TrimPrefix(stem(in.Op.Name), "S_"), "V_"))
		if in.Op.Sig.Dst.IsFloat() {
			name = "float " + name
		}
		names = append(names, name)
	}
	return list(names)
}

// removedKind is the subject where no opcode matters.
func (d *describer) removedKind() string {
	for _, in := range d.removed {
		switch {
		case in.Op.Family == isa.VOPC || in.Op.Family == isa.SOPC:
			return "a comparison"
		case in.Op.Family.IsVALU() && in.Op.Flag != nil:
			return "an operation that carries"
		}
	}
	if len(operations(d.touched)) == 0 && slices.ContainsFunc(d.touched, func(in *prog.Instr) bool { return in.Op.Takes(isa.DPPControl) }) {
		return "a DPP move"
	}
	return "an operation"
}

// outcome says what the pass brought in, or that it only took away.
func (d *describer) outcome() string {
	text := "is rewritten"
	switch gained := d.gainedModifiers(); {
	case gained != nil:
		text = "becomes " + list(gained)
	case len(d.added) > 0:
		text = "becomes " + list(d.addedNames())
	case len(d.removed) > 0:
		text = "is folded away"
	}
	if d.wrongField != "" && len(d.removed) == 0 {
		text += ", and " + d.wrongField + " is set wrongly"
	}
	return text
}

func (d *describer) addedNames() (names []string) {
	for _, in := range d.added {
		names = append(names, stem(in.Op.Name))
	}
	return names
}

func list(words []string) string {
	slices.Sort(words)
	return strings.Join(slices.Compact(words), ", ")
}
