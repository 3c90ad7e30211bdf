package main

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/gcnsim/gcnsim/isa"
)

// An instruction gathers the rows that differ only in encoding, addressing,
// relation or size of tuple.
type instruction struct {
	name, section string
	forms         map[string]bool
	on            isa.Arch
	checks        string
}

var (
	addressing = regexp.MustCompile(`_(SADDR|SVS|ST|OFFSET|OFFEN|IDXEN|BOTHEN|ADDR64|SGPR_IMM|IMM|SGPR)(_|$)`)
	modes      = strings.NewReplacer("_VBUFFER", "", "_RTN", "")
	sized      = regexp.MustCompile(`^(SI_SPILL_(?:S|V|A|AV))\d+(_SAVE|_RESTORE)$|^(.*INDIRECT.*_V)\d+$`)
)

// split gives the instruction that an opcode is a form of, and that form.
func split(op *isa.Opcode) (name, form string) {
	name = stem(op.Row)
	if op.Memory != nil {
		name = modes.Replace(name)
		if match := addressing.FindStringSubmatch(name); match != nil {
			return addressing.ReplaceAllString(name, "$2"), strings.ToLower(match[1])
		}
	}
	if !strings.Contains(name, "_CLASS_") {
		name = comparison.ReplaceAllString(name, "${1}_*_$3")
	}
	return sized.ReplaceAllString(name, "$1$3*$2"), strings.TrimPrefix(op.Form.Suffix(), "_")
}

var sectionOrder = []string{"Scalar ALU", "Vector ALU", "Comparisons", "Memory", "Between lanes and registers", "Control and pseudo-instructions", "No effect on values"}

func sectionOf(op *isa.Opcode) string {
	switch {
	case op.Kind == isa.Nop:
		return sectionOrder[6]
	case op.Memory != nil:
		return sectionOrder[3]
	case op.Kind == isa.ALU && strings.Contains(op.Name, "CMP"):
		return sectionOrder[2]
	case op.Kind == isa.ALU && strings.HasPrefix(op.Name, "S_"):
		return sectionOrder[0]
	case op.Kind == isa.ALU || op.Kind == isa.Paired:
		return sectionOrder[1]
	case op.Family.IsVector() || op.Kind >= isa.WholeWaveResult:
		return sectionOrder[4]
	}
	return sectionOrder[5]
}

func instructions(checks checks) []*instruction {
	byName := map[string]*instruction{}
	for _, op := range isa.Opcodes() {
		name, form := split(op)
		if byName[name] == nil {
			byName[name] = &instruction{name: name, section: sectionOf(op), forms: map[string]bool{}}
		}
		in := byName[name]
		in.on, in.checks = in.on|op.On, in.checks+checks[op.Row.Name]
		if form != "" {
			in.forms[form] = true
		}
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b *instruction) int { return cmp.Compare(a.name, b.name) })
}

func (in *instruction) oracles() string {
	return strings.Map(func(letter rune) rune {
		if strings.ContainsRune(in.checks, letter) {
			return letter
		}
		return -1
	}, letters)
}

// familyNames is in the order of the bits of isa.Arch.
var familyNames = strings.Fields("6 7 8 900 906 908 90a 942 950 1010 1030 11 12")

// targets spells a set of families as runs.
func targets(on isa.Arch) string {
	if on == isa.AnyArch {
		return "all"
	}
	var runs []string
	for first := 0; first < len(familyNames); first++ {
		if on>>first&1 == 0 {
			continue
		}
		last := first
		for on>>(last+1)&1 != 0 {
			last++
		}
		runs, first = append(runs, strings.Join(slices.Compact([]string{familyNames[first], familyNames[last]}), "–")), last
	}
	return strings.Join(runs, ", ")
}

// A line of the page lists the instructions that have all else in common.
type line struct {
	Names string
	common
}

type common struct{ Forms, Targets, Oracles string }

type section struct {
	Title string
	Lines []line
}

func sections(all []*instruction) []section {
	list := make([]section, len(sectionOrder))
	for _, in := range all {
		s := &list[slices.Index(sectionOrder, in.section)]
		shared := common{strings.Join(slices.Sorted(maps.Keys(in.forms)), " "), targets(in.on), in.oracles()}
		i := slices.IndexFunc(s.Lines, func(l line) bool { return l.common == shared })
		if i < 0 {
			i, s.Lines = len(s.Lines), append(s.Lines, line{common: shared})
		}
		s.Title, s.Lines[i].Names = in.section, s.Lines[i].Names+" "+in.name
	}
	return list
}

// counts says how many instructions each oracle covers.
func counts(all []*instruction) map[string]int {
	n := map[string]int{"All": len(all), "Opcodes": len(isa.Opcodes())}
	for _, in := range all {
		for _, letter := range in.oracles() {
			n[string(letter)]++
		}
		if strings.Trim(in.oracles(), "M") != "" {
			n["Outside"]++
		}
	}
	return n
}
