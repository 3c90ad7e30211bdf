package prove

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/gcnsim/gcnsim/equiv/prove/provetest"
	"github.com/gcnsim/gcnsim/equiv/prove/solver"
	"github.com/gcnsim/gcnsim/equiv/prove/term"
	"github.com/gcnsim/gcnsim/exec"
	"github.com/gcnsim/gcnsim/exec/micro"
	"github.com/gcnsim/gcnsim/internal/proptest"
	"github.com/gcnsim/gcnsim/isa/lane"
)

// edges are where arithmetic, or the rules for undefined bits, change course.
var edges = func() []uint64 {
	values := []uint64{0, 1, 2, 31, 32, 63, 0xffff, 1<<32 - 1, ones}
	for _, f := range []lane.Format{lane.Half, lane.Single, lane.Double} {
		for _, x := range []uint64{0, f.Sign() - 1, f.PowerOfTwo(0), f.Mantissa(), f.Quiet(), f.Exponent(), f.Exponent() | 1, f.Exponent() | f.Quiet()} {
			values = append(values, x, x|f.Sign())
		}
	}
	return values
}()

// A trial has the same operands as numbers and as terms.
type trial struct {
	*rapid.T
	*algebra
	values []uint64    // of the variables
	pins   []term.Term // that say so
	made   map[[2]uint64]term.Term
}

func newTrial(t *rapid.T, a *algebra) *trial {
	a.reset()
	return &trial{T: t, algebra: a, made: map[[2]uint64]term.Term{}}
}

// choice is even, unlike rapid's own, which would seldom pair two edges.
func (t *trial) choice() uint64 {
	return exec.Mix(rapid.Uint64().Draw(t.T, "choice") + uint64(len(t.values)))
}

func (t *trial) number(w lane.Width) uint64 {
	if x := t.choice(); x%4 != 0 {
		return edges[x/4%uint64(len(edges))] & w.Mask()
	}
	return t.choice() & w.Mask()
}

func (t *trial) variable(w lane.Width, value uint64) term.Term {
	v := t.Var(w, len(t.values))
	t.values, t.pins = append(t.values, value), append(t.pins, t.Eq(v, t.Const(w, value)))
	return v
}

// disguise gives a term with that value, in one of the forms that simplification tells apart.
func (t *trial) disguise(w lane.Width, value uint64) (made term.Term) {
	key := [2]uint64{uint64(w), value}
	defer func() { t.made[key] = made }()
	switch same, ok := t.made[key]; t.choice() % 6 {
	case 0:
		return t.Const(w, value)
	case 1:
		return t.Select(t.variable(1, 1), t.Const(w, value), t.Const(w, t.number(w)))
	case 2:
		if ok {
			return same
		}
	}
	return t.variable(w, value)
}

func (t *trial) operand(w lane.Width) (lane.Word, word) {
	x := lane.Word{Val: t.number(w)}
	switch t.choice() % 8 {
	case 0, 1:
		x.Undef = t.number(w)
	case 2:
		x.Undef = 1 << (t.choice() % uint64(w))
	case 3:
		x.Undef = [...]uint64{1 << 15, 1 << (w - 1), 1 << (w - 1)}[t.choice()%3] & w.Mask()
	}
	return x, word{t.disguise(w, x.Val), t.disguise(w, x.Undef)}
}

// run gives code's results as terms, each with what the engine makes of it.
func (t *trial) run(code *lane.Code) (terms []term.Term, want []uint64) {
	var numbers lane.Args
	var words [lane.NumParams]word
	for p, w := range code.Params {
		if w != 0 {
			numbers[p], words[p] = t.operand(w)
		}
	}
	value, flag := new(lane.Interpreter).Eval(code, &numbers)
	valueTerms, flagTerms := t.eval(code, &words)
	t.Logf("operands %x", numbers)
	return []term.Term{valueTerms.val, valueTerms.undef, flagTerms.val, flagTerms.undef}, []uint64{value.Val, value.Undef, flag.Val, flag.Undef}
}

func (t *trial) checkByEvaluation(code *lane.Code) {
	terms, want := t.run(code)
	v := t.Valuation(t.values)
	for i := range terms {
		if got := v.Of(terms[i]); got != want[i] {
			t.Fatalf("result %d is %#x, and on the engine %#x", i, got, want[i])
		}
	}
}

// forms applies p to parameters, at each width that it takes.
func forms(p *lane.Prim) (codes []*lane.Code) {
	for _, w := range []lane.Width{1, 32, 64} {
		in, out := [3]lane.Width{w, w, w}, []lane.Width{w}
		switch p {
		case lane.Shl, lane.LShr, lane.AShr:
			in[1] = 32
		case lane.Select:
			in[0] = 1
		case lane.Eq, lane.LtU, lane.LtS:
			out = []lane.Width{1}
		case lane.PopCount, lane.LeadingZeros:
			out = []lane.Width{32}
		case lane.ZExt, lane.SExt, lane.Trunc:
			out = slices.DeleteFunc([]lane.Width{1, 32, 64}, func(to lane.Width) bool { return to == w || (to < w) != (p == lane.Trunc) })
		}
		if p.IsFloat() {
			return append(codes, floatForm(p))
		}
		for _, to := range out {
			code := &lane.Code{Value: len(p.Operands), Flag: lane.Absent}
			for i := range p.Operands {
				code.Params[i], code.Steps = in[i], append(code.Steps, lane.Step{IsParam: true, Value: uint64(i), Width: in[i]})
			}
			code.Steps = append(code.Steps, lane.Step{Prim: p, Args: [3]int{0, 1, 2}, Width: to, In: in[0]})
			codes = append(codes, code)
		}
	}
	return codes
}

func floatForm(p *lane.Prim) *lane.Code {
	var operands []*lane.Expr
	for i, format := range p.Operands {
		w := format.Width()
		if p == lane.I64ToF64 {
			w = 64
		}
		operands = append(operands, lane.Arg(lane.Param(i), w))
	}
	return lane.NewFunc(p.Of(operands...), nil).Code()
}

func eachForm(t *testing.T, cases int, property func(*trial, *lane.Code)) {
	a := newAlgebra()
	for _, p := range lane.Prims {
		if !term.Encodes(p) {
			t.Errorf("%s is not encoded", p.Name)
			continue
		}
		t.Run(p.Name, func(t *testing.T) {
			codes := forms(p)
			proptest.Check(t, cases, func(rt *rapid.T) {
				for _, code := range codes {
					property(newTrial(rt, a), code)
				}
			})
		})
	}
}

func TestTermOfEveryPrimitiveEvaluatesAsTheEngine(t *testing.T) {
	eachForm(t, 300, (*trial).checkByEvaluation)
}

func TestTermOfEveryFunctionEvaluatesAsTheEngine(t *testing.T) {
	scalar, vector := micro.Funcs()
	a := newAlgebra()
	proptest.Check(t, 4, func(rt *rapid.T) {
		for i, fn := range slices.Concat(scalar, vector) {
			rt.Log("function", i)
			newTrial(rt, a).checkByEvaluation(fn.Code())
		}
	})
}

// The solver must find the engine's results possible, and no others.
func TestSolverReadsEveryPrimitiveAsTheEngine(t *testing.T) {
	const operandsPerQuery = 12
	s := provetest.Solver(t)
	eachForm(t, 1, func(t *trial, code *lane.Code) {
		var wrong []term.Term
		for range operandsPerQuery {
			terms, want := t.run(code)
			for i := range terms {
				wrong = append(wrong, t.Not(t.Eq(terms[i], t.Like(terms[i], want[i]))))
			}
		}
		facts, anyWrong := slices.Concat(t.pins, t.Valuation(t.values).Lessons(wrong...)), t.Any(wrong...)
		for claim, want := range map[term.Term]solver.Status{t.Not(anyWrong): solver.Satisfiable, anyWrong: solver.Unsatisfiable} {
			q := t.Query(nil, append(facts, claim)...)
			if answer, err := s.Ask(solver.Question{Script: q.Script()}); err != nil || answer.Status != want {
				t.Fatalf("status %v, not %v (%v), for\n%s", answer.Status, want, err, q.Script())
			}
		}
	})
}
