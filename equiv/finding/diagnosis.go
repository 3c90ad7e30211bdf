package finding

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/aymanbagabas/go-udiff"

	"github.com/gcnsim/gcnsim/equiv"
	"github.com/gcnsim/gcnsim/equiv/input"
	"github.com/gcnsim/gcnsim/exec"
	"github.com/gcnsim/gcnsim/isa/mir"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// Diagnosis tells the whole finding in plain text.
func (f *Finding) Diagnosis() string {
	var out strings.Builder
	fmt.Fprintf(&out, "%v: %s\n", f.Verdict, strings.Replace(f.Cause, f.Verdict.String()+": ", "", 1)) // a cause may hold the verdict
	fmt.Fprintf(&out, "in %s for %s", f.Before.Name, f.Before.Target.Name)
	if f.File != "" {
		fmt.Fprintf(&out, ", from %s", f.File)
	}
	if f.Count > 1 {
		fmt.Fprintf(&out, ", and %d more like it", f.Count-1)
	}
	fmt.Fprintf(&out, "\n\n%s\n", f.listing())
	if f.Witness != nil {
		writeWitness(&out, f.Witness, f.Before)
	} else {
		fmt.Fprintf(&out, "%s\n", f.Reason)
	}
	if len(f.Replay) > 0 {
		out.WriteString(replayLine(f.Replay))
	}
	return out.String()
}

const replayLabel = "replay:   "

func replayLine(args []string) string {
	return replayLabel + shellescape.QuoteCommand(append([]string{"gcnsim"}, args...)) + "\n"
}

// diffContext shows a shrunk function whole, and a long one in excerpts.
const diffContext = 12

func (f *Finding) listing() string {
	before := mir.Body(f.Before)
	if f.After == nil {
		return before
	}
	after := mir.Body(f.After)
	diff, err := udiff.ToUnified("before", "after", before, udiff.Lines(before, after), diffContext)
	if err != nil || diff == "" {
		return after
	}
	return diff
}

func writeWitness(out *strings.Builder, w *equiv.Witness, f *prog.Function) {
	target := f.Target
	fmt.Fprintf(out, "input:    exec = %#x\n", w.Input.Exec)
	if launch := w.Input.Launch; launch != nil {
		writeLaunch(out, launch, f.ABI.Params)
	}
	if len(w.Input.Stack) > 0 {
		fmt.Fprintf(out, "          on the stack: %#x\n", []uint32(w.Input.Stack))
	}
	for _, r := range w.Input.Registers {
		fmt.Fprintf(out, "          %v = %s\n", r.Reg, describe(r, target.Lanes))
	}
	fmt.Fprintf(out, "wrong:    %s\n", w.Summary())
	if w.Lanes != 0 {
		writeGrid(out, uint64(w.Lanes), w.Input.Exec, target.Lanes)
	}
	if w.Ending == "" {
		fmt.Fprintf(out, "expected: %#08x\nactual:   %#08x", uint64(w.Expected), uint64(w.Actual))
		if w.Undefined {
			fmt.Fprint(out, " or anything else: it comes from a register that nothing wrote")
		}
		fmt.Fprintln(out)
	}
	if w.Culprit != "" {
		fmt.Fprintf(out, "first at: %s\n", w.Culprit)
	}
	if w.Erratum != "" {
		fmt.Fprint(out, "note:     This rests on an erratum that is reported from hardware and is in no manual:\n",
			"          on integer REV opcodes, DPP shuffles src1 and not src0.\n")
	}
}

func writeLaunch(out *strings.Builder, l *input.Launch, params []prog.Param) {
	fmt.Fprintf(out, "          waves %v of work-group %d, of size %v in a grid of %v\n", l.Waves, l.Group, l.WorkGroup, l.Grid)
	segment := l.Arguments.Bytes()
	for i, p := range params {
		if end := p.Offset + (p.Bits+7)/8; p.Bits > 0 && end <= len(segment) {
			value := slices.Clone(segment[p.Offset:end])
			slices.Reverse(value)
			fmt.Fprintf(out, "          %%%s = %#x\n", cmp.Or(p.Name, fmt.Sprint(i)), new(big.Int).SetBytes(value))
		}
	}
}

// describe gives a register's value, in short if its lanes follow a pattern.
func describe(r input.Register, lanes int) string {
	if r.Lanes == nil {
		return fmt.Sprintf("%#x", r.Scalar)
	}
	values := r.Lanes[:lanes]
	var uniform, rising exec.Vec
	for n := range uniform {
		uniform[n], rising[n] = values[0], values[0]+uint32(n)
	}
	switch {
	case slices.Equal(values, uniform[:lanes]):
		return fmt.Sprintf("%#x", values[0])
	case slices.Equal(values, rising[:lanes]):
		return strings.TrimPrefix(fmt.Sprintf("%d + lane", values[0]), "0 + ")
	}
	return strings.ReplaceAll(fmt.Sprintf("%#x", values), " ", ",")
}

// writeGrid draws the wave as rows of 16 lanes in banks of 4, as DPP sees it.
func writeGrid(out *strings.Builder, wrong, active uint64, lanes int) {
	for row := 0; row < lanes; row += 16 {
		fmt.Fprintf(out, "          %2d", row)
		for n := row; n < row+16; n++ {
			if n%4 == 0 {
				out.WriteByte(' ')
			}
			out.WriteByte("-.XX"[wrong>>n&1<<1|active>>n&1])
		}
		if row == 0 {
			fmt.Fprint(out, "   X wrong, . right, - off at entry")
		}
		fmt.Fprintln(out)
	}
}
