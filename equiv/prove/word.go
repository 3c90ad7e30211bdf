package prove

import (
	"github.com/gcnsim/gcnsim/equiv/prove/term"
	"github.com/gcnsim/gcnsim/isa/lane"
)

// A word is a lane.Word whose value and undefined bits are both terms.
type word struct{ val, undef term.Term }

const ones = ^uint64(0)

// An algebra computes with words as lane.Interpreter does with numbers.
type algebra struct {
	*term.Builder
	steps     []word
	evaluated map[evaluation][2]word // most of "after" repeats "before"
	// weakened maps a word to one that it equals except where it is undefined.
	// That is what flags such as nnan make of the results of "before".
	weakened map[word]word
}

type evaluation struct {
	code *lane.Code
	args [lane.NumParams]word
}

func newAlgebra() *algebra {
	a := &algebra{Builder: term.NewBuilder(maxTerms)}
	a.reset()
	return a
}

func (a *algebra) reset() {
	a.Reset()
	a.evaluated, a.weakened = map[evaluation][2]word{}, map[word]word{}
}

func (a *algebra) defined(val term.Term) word { return word{val, a.Like(val, 0)} }
func (a *algebra) undefined() word            { return word{a.Const(32, 0), a.Const(32, ones)} }
func (a *algebra) isDefined(x word) bool      { return a.Is(x.undef, 0) }

func (a *algebra) lowest(x word) term.Term  { return a.AndNot(x.val, x.undef) }
func (a *algebra) highest(x word) term.Term { return a.Or(x.val, x.undef) }

func (a *algebra) bit(x word, i int) word { return word{a.Bit(x.val, i), a.Bit(x.undef, i)} }

func (a *algebra) given(x word, fact term.Term) word {
	return word{a.Given(x.val, fact), a.Given(x.undef, fact)}
}

func (a *algebra) choose(c term.Term, yes, no word) word {
	return word{a.Select(c, yes.val, no.val), a.Select(c, yes.undef, no.undef)}
}

func (a *algebra) join(high, low word) word {
	return word{a.Concat(high.val, low.val), a.Concat(high.undef, low.undef)}
}

// part is one of the 32-bit words of x, which has one or two.
func (a *algebra) part(x word, i int) word {
	if a.Width(x.val) == 32 {
		return x
	}
	var parts [2]word
	parts[1].val, parts[0].val = a.Halves(x.val)
	parts[1].undef, parts[0].undef = a.Halves(x.undef)
	return parts[i]
}

// violates is set where after does not give all that before defines.
func (a *algebra) violates(before, after word) term.Term {
	for x, ok := before, true; ok; x, ok = a.weakened[x] {
		if x == after {
			return term.False
		}
	}
	wrong := a.Xor(before.val, after.val)
	if after.undef != before.undef {
		wrong = a.Or(wrong, after.undef)
	}
	return a.NonZero(a.AndNot(wrong, before.undef))
}

// eval computes one lane of code. A result that it lacks is zero.
func (a *algebra) eval(code *lane.Code, args *[lane.NumParams]word) (value, flag word) {
	if len(code.Steps) == 1 {
		return a.interpret(code, args)
	}
	key := evaluation{code, *args}
	results, ok := a.evaluated[key]
	if !ok {
		results[0], results[1] = a.interpret(code, args)
		a.evaluated[key] = results
	}
	return results[0], results[1]
}

func (a *algebra) interpret(code *lane.Code, args *[lane.NumParams]word) (value, flag word) {
	a.steps = a.steps[:0]
	for i := range code.Steps {
		var result word
		switch s := &code.Steps[i]; {
		case s.Prim != nil:
			var operands [3]word
			for n := range s.Prim.Operands {
				operands[n] = a.steps[s.Args[n]]
			}
			result = a.apply(s.Prim, s.Width, operands)
		case s.IsParam:
			result = args[s.Value]
		default:
			result = a.defined(a.Const(s.Width, s.Value))
		}
		a.steps = append(a.steps, result)
	}
	if code.Value != lane.Absent {
		value = a.steps[code.Value]
	}
	if code.Flag != lane.Absent {
		flag = a.steps[code.Flag]
	}
	return value, flag
}

// apply is lane.Prim.Apply, for a result of width w.
func (a *algebra) apply(p *lane.Prim, w lane.Width, x [3]word) word {
	val := a.onValues(p, w, x)
	switch {
	case p.IsFloat() || p == lane.PopCount:
		return word{val, a.undefOpaque(p, val, x)}
	case a.isDefined(x[0]) && a.isDefined(x[1]) && a.isDefined(x[2]):
		return a.defined(val)
	}
	result := word{val, a.undefInteger(p, w, x)}
	for i := 0; p == lane.Select && a.Is(x[1].undef, ones) && i < int(w/32); i++ {
		if weak, strong := a.part(result, i), a.part(x[2], i); weak.undef > strong.undef {
			a.weakened[weak] = strong
		}
	}
	return result
}

func (a *algebra) onValues(p *lane.Prim, w lane.Width, x [3]word) term.Term {
	return a.Apply(p, w, [3]term.Term{x[0].val, x[1].val, x[2].val})
}
