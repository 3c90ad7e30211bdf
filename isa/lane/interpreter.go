package lane

import "slices"

// Args are the inputs of one lane, indexed by Param.
type Args [NumParams]Word

// An Interpreter evaluates Code bit by bit. The zero value is ready for use.
type Interpreter struct {
	results []Word // for each step, a word for each lane
}

// Eval computes one lane. A result that c lacks is zero.
func (in *Interpreter) Eval(c *Code, args *Args) (value, flag Word) {
	values, flags := in.EvalLanes(c, []Args{*args})
	return values[0], flags[0]
}

// EvalLanes is Eval for many lanes, a step at a time. The results are good
// until the next call.
func (in *Interpreter) EvalLanes(c *Code, args []Args) (values, flags []Word) {
	size := (len(c.Steps) + 1) * len(args)
	in.results = slices.Grow(in.results[:0], size)[:size]
	resultsOf := func(step int) []Word { return in.results[(step-Absent)*len(args):][:len(args)] }
	clear(resultsOf(Absent))
	for i := range c.Steps {
		s, out := &c.Steps[i], resultsOf(i)
		mask := s.Width.Mask()
		switch {
		case s.Prim != nil:
			operands := [3]int{Absent, Absent, Absent}
			copy(operands[:], s.Args[:len(s.Prim.Operands)])
			x, y, z := resultsOf(operands[0]), resultsOf(operands[1]), resultsOf(operands[2])
			for n := range out {
				r := s.Prim.Apply(s.In, x[n], y[n], z[n])
				out[n] = Word{r.Val & mask, r.Undef & mask}
			}
		case s.IsParam:
			for n := range out {
				out[n] = Word{args[n][s.Value].Val & mask, args[n][s.Value].Undef & mask}
			}
		default:
			for n := range out {
				out[n] = Word{Val: s.Value}
			}
		}
	}
	return resultsOf(c.Value), resultsOf(c.Flag)
}
