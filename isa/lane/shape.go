package lane

// A Shape says which sources the definedness of a result follows, for an engine
// that knows of each word only whether all of it is defined.
type Shape uint8

// The shapes.
const (
	MixesAll      Shape = iota
	CarriesUp           // the low word follows only the sources' low words
	Copies              // each word is the same word of A
	SelectsFirst        // A where the condition holds, else B
	SelectsSecond       // the reverse
)

func (c *Code) shape() Shape {
	if c.Value == Absent {
		return MixesAll
	}
	root := &c.Steps[c.Value]
	is := func(step int, p Param) bool { return c.Steps[step].IsParam && c.Steps[step].Value == uint64(p) }
	switch {
	case c.ValueWidth == 64 && c.Params[M] == 0 && root.Prim != nil && !c.lowNeedsHigh(c.Value):
		return CarriesUp
	case c.Flag != Absent:
	case is(c.Value, A):
		return Copies
	case root.Prim != Select || !is(root.Args[0], M):
	case is(root.Args[1], A) && is(root.Args[2], B):
		return SelectsFirst
	case is(root.Args[1], B) && is(root.Args[2], A):
		return SelectsSecond
	}
	return MixesAll
}

// lowNeedsHigh reports whether the low word of a step may depend on the high
// word of a source. Compilers leave that of an addend undefined when they want
// only the low word of a 64-bit multiply-add.
func (c *Code) lowNeedsHigh(index int) bool {
	switch step := &c.Steps[index]; step.Prim {
	case nil:
		return false
	case Add, Sub, Mul:
		return c.lowNeedsHigh(step.Args[0]) || c.lowNeedsHigh(step.Args[1])
	case ZExt, SExt, Shl:
		return c.lowNeedsHigh(step.Args[0]) || step.Prim == Shl && c.Steps[step.Args[1]].Prim != nil
	}
	return true
}
