package main

import (
	"fmt"
	"io"
	"math/bits"
	"slices"
	"strings"

	"github.com/gcnsim/gcnsim/exec"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/mir"
	"github.com/gcnsim/gcnsim/sim"
)

// A tracer prints each instruction that runs.
type tracer struct {
	io.Writer
	showsWaves bool
	current    string // the wave of the last event
}

// formatInstr spells an instruction as MIR does, without the implicit operands
// that its opcode always has.
func formatInstr(site sim.Site) string {
	in := *site.Instr
	if explicit := in.Explicit(); len(in.Ops) == len(explicit)+len(in.Op.Defs)+len(in.Op.Uses) {
		in.Ops = explicit
	}
	in.MemRefs, in.Notes = "", ""
	return printable(mir.FormatInstr(site.Function, &in))
}

func (t *tracer) event(e *sim.Event) {
	if wave := fmt.Sprintf("work-group %d,%d,%d, wave %d", e.Group[0], e.Group[1], e.Group[2], e.Wave); t.showsWaves && wave != t.current {
		t.current = wave
		fmt.Fprintf(t, "%s:\n", wave)
	}
	fmt.Fprintf(t, "%4d  exec=%0*x  %s\n", e.Instr.Pos.Line, e.Function.Target.Lanes/4, e.Exec, formatInstr(e.Site))
	for _, change := range e.Changes {
		fmt.Fprintf(t, "        %s\n", describeChange(change))
	}
}

func describeChange(c sim.Change) string {
	name := registerName(c.Operand.Reg.Slice(c.Word, 1))
	if o := c.Operand; o.IsVirtual() {
		if name = o.Reg.String(); c.Word > 0 || !o.Sub.IsWhole() {
			name += fmt.Sprint(".sub", c.Word+int(o.Sub.Offset))
		}
	}
	word := element{bits: 32, style: hexStyle}
	switch {
	case c.Operand.Reg == isa.SCC:
		return name + " = " + element{bits: 1}.format(c.Values[0])
	case len(c.Values) == 1:
		return name + " = " + word.format(c.Values[0])
	}
	var texts []string
	for n := range exec.EachLane(c.Lanes) {
		texts = append(texts, word.format(c.Values[n]))
	}
	if len(slices.Compact(slices.Clone(texts))) == 1 {
		texts = texts[:1]
	}
	return fmt.Sprintf("%s, lanes %s = %s", name, laneRanges(c.Lanes), strings.Join(texts, " "))
}

// laneRanges spells a mask as "0-3,8".
func laneRanges(mask uint64) string {
	var ranges []string
	for mask != 0 {
		first := bits.TrailingZeros64(mask)
		last := first + bits.TrailingZeros64(^(mask >> first)) - 1
		text := fmt.Sprint(first)
		if last > first {
			text += fmt.Sprint("-", last)
		}
		ranges, mask = append(ranges, text), mask&(^uint64(0)<<(last+1))
	}
	return strings.Join(ranges, ",")
}
