package term

import (
	"errors"
	"testing"

	"pgregory.net/rapid"

	"github.com/gcnsim/gcnsim/exec"
	"github.com/gcnsim/gcnsim/internal/proptest"
	"github.com/gcnsim/gcnsim/isa/lane"
)

// A known is a term, with the value that plain arithmetic gives it.
type known struct {
	Term
	value uint64
}

// A forest grows terms at random from few variables, so that they share much.
type forest struct {
	*Builder
	seed      uint64
	variables []uint64
	byWidth   map[lane.Width][]known
}

var (
	widths    = []lane.Width{1, 1, 32, 32, 64}
	constants = []uint64{0, 1, ones, 31, 32, 1 << 31, 1<<31 - 1, 1 << 63, 1<<63 - 1}
	binaries  = []*lane.Prim{
		lane.Add, lane.Sub, lane.Mul, lane.And, lane.And, lane.Or, lane.Or, lane.Xor, lane.Xor, lane.MinU, lane.MaxU, lane.MinS, lane.MaxS,
	}
)

func (f *forest) random() uint64 {
	f.seed++
	return exec.Mix(f.seed)
}

func oneOf[T any](f *forest, choices []T) T { return choices[f.random()%uint64(len(choices))] }

func newForest(t *rapid.T) *forest {
	f := &forest{Builder: NewBuilder(1 << 20), seed: exec.Mix(rapid.Uint64().Draw(t, "seed")), byWidth: map[lane.Width][]known{}}
	for _, w := range append(widths, 1, 1) {
		value := oneOf(f, []uint64{f.random(), oneOf(f, constants)}) & w.Mask()
		f.byWidth[w] = append(f.byWidth[w], known{f.Var(w, len(f.variables)), value})
		f.variables = append(f.variables, value)
	}
	return f
}

func (f *forest) pick(w lane.Width) known {
	pool := f.byWidth[w]
	switch f.random() % 4 {
	case 0:
		value := oneOf(f, constants) & w.Mask()
		return known{f.Const(w, value), value}
	case 1:
		return oneOf(f, pool)
	}
	return oneOf(f, pool[max(0, len(pool)-3):])
}

func (f *forest) apply(p *lane.Prim, w lane.Width, operands ...known) known {
	var terms [3]Term
	var words [3]lane.Word
	for i, x := range operands {
		terms[i], words[i].Val = x.Term, x.value
	}
	return known{f.Apply(p, w, terms), p.Apply(f.Width(terms[0]), words[0], words[1], words[2]).Val & w.Mask()}
}

func (f *forest) grow() known {
	w := oneOf(f, widths)
	x, y := f.pick(w), f.pick(w)
	switch f.random() % 14 {
	case 0, 1, 2:
		return f.apply(lane.Select, w, f.pick(1), x, y)
	case 3:
		return f.apply(oneOf(f, []*lane.Prim{lane.Eq, lane.LtU, lane.LtS}), 1, x, y)
	case 4:
		return f.apply(oneOf(f, []*lane.Prim{lane.Shl, lane.LShr, lane.AShr}), w, x, f.pick(32))
	case 5:
		if to := oneOf(f, widths); to < w {
			return f.apply(lane.Trunc, to, x)
		} else if to > w {
			return f.apply(oneOf(f, []*lane.Prim{lane.ZExt, lane.SExt}), to, x)
		}
	case 6:
		i := f.random() % uint64(w)
		return known{f.Bit(x.Term, int(i)), x.value >> i & 1}
	case 7:
		fact := f.pick(1)
		if fact.value == 0 {
			fact.Term = f.Not(fact.Term)
		}
		return known{f.Given(x.Term, fact.Term), x.value}
	case 8:
		return f.gathered(w)
	}
	return f.apply(oneOf(f, binaries), w, x, y)
}

func (f *forest) gathered(w lane.Width) (x known) {
	bits := make([]Term, max(w, 32))
	for i := range bits {
		if bit := f.pick(1); w > 1 || i%16 == 0 {
			bits[i], x.value = bit.Term, x.value|bit.value<<i
		}
	}
	if w == 1 {
		return known{f.Any(append(make([]Term, 20), bits...)...), min(x.value, 1)}
	}
	return known{f.Gather(bits), x.value}
}

func TestSimplificationKeepsValues(t *testing.T) {
	scratch := NewBuilder(1 << 20)
	proptest.Check(t, 1500, func(t *rapid.T) {
		f := newForest(t)
		v := f.Valuation(f.variables)
		var x known
		for step := range 40 {
			if x = f.grow(); v.Of(x.Term) != x.value {
				t.Fatalf("step %d is %#x, not %#x", step, v.Of(x.Term), x.value)
			}
			f.byWidth[f.Width(x.Term)] = append(f.byWidth[f.Width(x.Term)], x)
		}
		// This has a solution, and so must whatever stands in for it.
		holds, other := f.Eq(x.Term, f.Like(x.Term, x.value)), f.pick(32)
		for _, cut := range []Cut{nil, f.Shared([]Term{x.Term}, []Term{other.Term}, 0)} {
			if f.Query(cut, holds).ByCases(scratch) == nil {
				t.Fatalf("no case is left of a query with a solution, under the cut %v", cut)
			}
		}
	})
}

func TestQueriesAreEqualJustIfTheyHaveOneShape(t *testing.T) {
	b := NewBuilder(100)
	key := func(p *lane.Prim, x, y int, k uint64) Key {
		return b.Query(nil, b.Eq(b.Binary(p, b.Var(32, x), b.Var(32, y)), b.Const(32, k))).Key()
	}
	first := key(lane.Add, 0, 1, 7)
	if first != key(lane.Add, 2, 3, 7) {
		t.Error("other variables give another key")
	}
	if first == key(lane.Sub, 0, 1, 7) || first == key(lane.Add, 0, 0, 7) || first == key(lane.Add, 0, 1, 8) {
		t.Error("another question has the same key")
	}
}

func TestBoundedStopsGrowth(t *testing.T) {
	b := NewBuilder(100)
	err := Bounded(func() error {
		for n := range 200 {
			b.Var(32, n)
		}
		return nil
	})
	if !errors.Is(err, ErrTooLarge) {
		t.Errorf("got %v", err)
	}
}
