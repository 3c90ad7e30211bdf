package bisect

import (
	"context"
	"fmt"
	mathbits "math/bits"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/gcnsim/gcnsim/equiv"
	"github.com/gcnsim/gcnsim/equiv/input"
	"github.com/gcnsim/gcnsim/exec"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/llvmir"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/sim"
)

// The host's value of a function of integers comes from opt's constant folder.
// Unlike a run under lli, that says so where the value is poison.

// A question is a function's IR, made fit for folding, and inputs to fold it on.
type question struct {
	definition string // from the parameters on
	result     string
	params     []prog.Param
	inputs     []*input.Input
	answers    [][isa.MaxLanes]answer // by input and lane
}

type answer struct {
	value   uint64
	isKnown bool
}

// hostResults are the questions that one run of opt answers for a whole file.
type hostResults struct {
	once      sync.Once
	questions map[string]*question
}

// hostInputs are the numbers of the inputs that the host is asked about. They differ in style.
var hostInputs = []int{0, 2, 6}

// askHost checks a function on some inputs, and on a witness's if there is one.
// It reports whether the host had any answer.
func (w *worker) askHost(ctx context.Context, f *prog.Function, suspected *equiv.Witness) (wrong *equiv.Witness, answered bool) {
	w.host.once.Do(func() { w.host.questions = w.askAboutAll(ctx) })
	q := w.host.questions[f.Name]
	if q == nil {
		return nil, false
	}
	if suspected != nil {
		if wrong, _ = w.askAgain(ctx, *q, suspected.Input).check(ctx, f); wrong != nil {
			return wrong, true
		}
	}
	return q.check(ctx, f)
}

func (w *worker) askAgain(ctx context.Context, q question, in *input.Input) *question {
	q.inputs = []*input.Input{in}
	w.fold(ctx, []*question{&q})
	return &q
}

// isWellDefined reports whether a witness against instruction selection is surely
// no input on which the IR is poison, as shrinking could have made it.
func (w *worker) isWellDefined(ctx context.Context, f *prog.Function, witness *equiv.Witness) bool {
	if leavesOpen(w.ir.Function(f.Name)) == "" {
		return true
	}
	if q := w.host.questions[f.Name]; q != nil {
		return w.askAgain(ctx, *q, witness.Input).answers[0][max(witness.Lane, 0)].isKnown
	}
	value, ok := w.runNatively(ctx, f, witness)
	return ok && value == witness.Expected
}

func (w *worker) askAboutAll(ctx context.Context) map[string]*question {
	questions, source := map[string]*question{}, input.NewSource(w.seed)
	var list []*question
	for _, model := range w.models {
		q := newQuestion(w.ir.Function(model.Name), model)
		if q == nil {
			continue
		}
		source.Start(model)
		for _, n := range hostInputs {
			in := source.Input(n).Clone()
			in.Exec = model.Target.AllLanes()
			q.inputs = append(q.inputs, in)
		}
		questions[model.Name], list = q, append(list, q)
	}
	if len(list) > 0 {
		w.fold(ctx, list)
	}
	return questions
}

var (
	foldable   = slices.Concat(shifts, divisions, []string{"extractelement", "insertelement", "shufflevector"})
	unfoldable = regexp.MustCompile(`\b(undef|range|ptr|float|half|double|bfloat)\b|!`)
	groupRef   = regexp.MustCompile(` #\d+`)
)

// maxFolded bounds the lines of a function that is folded, once for each lane of each input.
const maxFolded = 400

// newQuestion is nil unless the function only computes an integer from integers in VGPRs.
func newQuestion(f *llvmir.Function, model *prog.Function) *question {
	isWord := func(typ string) bool {
		return typ != "" && typ[0] == 'i' && elementBits(typ) > 0 && elementBits(typ) <= 64
	}
	if f == nil || model.ABI.Convention != prog.Callable || !isWord(f.ResultType()) || unfoldable.MatchString(f.Heading()) {
		return nil
	}
	const maxParams = 15 // which surely fit in registers
	var params []string
	for i, words := range f.Params() {
		if !isWord(words[0]) || i == maxParams || slices.Contains(words, "inreg") || len(model.ABI.Params) <= i {
			return nil
		}
		params = append(params, strings.Join(words, " "))
	}
	body, ok := foldableBody(f.Lines())
	if !ok {
		return nil
	}
	return &question{definition: "(" + strings.Join(params, ", ") + ") alwaysinline {\n" + body + "}\n", result: f.ResultType(), params: model.ABI.Params}
}

func foldableBody(lines [][]string) (body string, ok bool) {
	var w writer
	var known knowledge
	mayBePoison, mixesLanes := false, false
	for n, words := range lines {
		in, line := parse(words), groupRef.ReplaceAllString(strings.Join(words, " "), "")
		isFoldable := slices.Contains(totalOpcodes, in.opcode) && in.opcode != "freeze" || slices.Contains(foldable, in.opcode)
		if callee := in.callee(); strings.Contains(line, "@") {
			isFoldable = totalCall.MatchString(callee) || flaggedCall.MatchString(callee)
		}
		if n == maxFolded || unfoldable.MatchString(line) || !isFoldable {
			return "", false
		}
		mayBePoison, mixesLanes = known.step(in) != "" || mayBePoison, mixesLanes || in.opcode == "bitcast"
		if len(in.flags) == 0 {
			w.line("%s", line)
		} else if !w.explicitPoison(in) {
			return "", false
		}
	}
	// Folding a bitcast takes an element that is poison for zero.
	return w.String(), !mayBePoison || !mixesLanes
}

// integer spells a constant with its type.
func integer(bits int, value uint64) string {
	return fmt.Sprintf("i%d %d", bits, int64(value<<(64-bits))>>(64-bits))
}

// arguments spells the values that one lane of an input gives the parameters.
func (q *question) arguments(in *input.Input, lane int) string {
	var list []string
	next := 0
	for _, p := range q.params {
		var value uint64
		for shift := 0; shift < p.Bits; shift, next = shift+32, next+1 {
			if i := slices.IndexFunc(in.Registers, func(r input.Register) bool { return r.Reg == isa.V(next, 1) }); i >= 0 {
				value |= uint64(in.Registers[i].Lanes[lane]) << shift
			}
		}
		list = append(list, integer(p.Bits, value))
	}
	return strings.Join(list, ", ")
}

var (
	declaration = regexp.MustCompile(`(?m)^declare .*@llvm\.[^(]*\([^)]*\)`)
	folded      = regexp.MustCompile(`store volatile i\d+ (-?\d+|true|false), .*inttoptr \(i64 (\d+) to`)
)

// intrinsics declares those of the file that the host has too, as older versions need.
func (c *compilation) intrinsics() (text string) {
	for _, line := range declaration.FindAllString(c.ir.Text, -1) {
		if name := line[strings.IndexByte(line, '@'):]; totalCall.MatchString(name) || flaggedCall.MatchString(name) {
			text += line + "\n"
		}
	}
	return text
}

// fold fills in the answers that opt has. It has none if it is missing or fails.
func (c *compilation) fold(ctx context.Context, questions []*question) {
	var text strings.Builder
	text.WriteString(c.intrinsics())
	places := map[string]*answer{}
	for n, q := range questions {
		fmt.Fprintf(&text, "define internal %s @f%d%s", q.result, n, q.definition)
		q.answers = make([][isa.MaxLanes]answer, len(q.inputs))
		for i, in := range q.inputs {
			fmt.Fprintf(&text, "define void @calls%d.%d() {\n", n, i)
			for lane := range exec.EachLane(in.Exec) {
				place := strconv.Itoa(len(places) + 1)
				places[place] = &q.answers[i][lane]
				fmt.Fprintf(&text, "%%r%d = call %s @f%d(%s)\n", lane, q.result, n, q.arguments(in, lane))
				fmt.Fprintf(&text, "store volatile %[1]s %%r%d, %[1]s* inttoptr (i64 %[3]s to %[1]s*)\n", q.result, lane, place)
			}
			text.WriteString("ret void\n}\n")
		}
	}
	out, err := c.compiler.Tool(ctx, "opt", text.String(), "-S", "-passes=always-inline,function(instsimplify)")
	for _, match := range folded.FindAllStringSubmatch(out, -1) {
		value, _ := strconv.ParseInt(strings.NewReplacer("true", "1", "false", "0").Replace(match[1]), 10, 64)
		if place := places[match[2]]; place != nil && err == nil {
			*place = answer{uint64(value), true}
		}
	}
}

// check runs machine code on the question's inputs, and reports whether anything was compared.
func (q *question) check(ctx context.Context, f *prog.Function) (wrong *equiv.Witness, compared bool) {
	bits := elementBits(q.result)
	mask := ^uint64(0) >> (64 - bits)
	for i, in := range q.inputs {
		wave := sim.Wave{Function: f, Exec: in.Exec, MaxSteps: 1 << 16}
		for _, r := range in.Registers {
			setting := sim.Setting{Reg: r.Reg, Values: []uint64{uint64(r.Scalar)}}
			if r.Lanes != nil {
				setting.Values = nil
				for _, value := range r.Lanes[:f.Target.Lanes] {
					setting.Values = append(setting.Values, uint64(value))
				}
			}
			wave.Set = append(wave.Set, setting)
		}
		state, err := wave.Run(ctx)
		if err != nil {
			continue
		}
		results, _ := state.Register(isa.V(0, (bits+31)/32))
		for lane, result := range results {
			want := q.answers[i][lane]
			if !want.isKnown || result.Undef&mask != 0 {
				continue
			}
			if compared = true; (want.value^result.Val)&mask == 0 {
				continue
			}
			if wrong == nil {
				word := min(mathbits.TrailingZeros64(want.value^result.Val)/32, 1)
				shown := func(x uint64) input.Hex { return input.Hex(uint32(x & mask >> (32 * word))) }
				wrong = &equiv.Witness{Input: in, Output: isa.V(word, 1).String(), Lane: lane, Expected: shown(want.value), Actual: shown(result.Val)}
			}
			wrong.Lanes |= 1 << lane
		}
		if wrong != nil {
			break
		}
	}
	return wrong, compared
}
