package lane

import (
	"fmt"
	"sync/atomic"

	"github.com/cespare/xxhash/v2"
)

// A Func is all that one lane of an instruction computes: a value, a flag (a
// carry, a comparison, SCC), or both.
type Func struct {
	value, flag *Expr
	code        atomic.Pointer[Code] // a run uses few of the table's functions, so start-up compiles none
}

// NewFunc pairs a value with a one-bit flag. Either may be nil.
func NewFunc(value, flag *Expr) *Func { return &Func{value: value, flag: flag} }

// Code is f in the form that back ends read. It is the same pointer every time.
func (f *Func) Code() *Code {
	if code := f.code.Load(); code != nil {
		return code
	}
	return f.compileOnce()
}

func (f *Func) compileOnce() *Code {
	f.code.CompareAndSwap(nil, compile(f.value, f.flag))
	return f.code.Load()
}

// Code is a Func as a list of steps, each distinct subexpression once.
type Code struct {
	Steps       []Step
	Value, Flag int              // the steps that give the results, or Absent
	Params      [NumParams]Width // 0 for a parameter that is not read
	ValueWidth  Width            // 0 without a value
	Shape       Shape
	Hash        uint64 // equal for equal Code, in every build
}

// Absent stands for a result that a Func does not have.
const Absent = -1

// A Step computes one node from earlier steps. With a nil Prim it is a
// parameter or a constant.
type Step struct {
	Prim    *Prim
	Args    [3]int
	Width   Width // of the result
	In      Width // of the first operand
	IsParam bool
	Value   uint64 // the constant, or the Param
}

type compiler struct {
	Code
	visited map[*Expr]int
	known   map[Step]int
	digest  *xxhash.Digest
}

func compile(value, flag *Expr) *Code {
	c := compiler{visited: map[*Expr]int{}, known: map[Step]int{}, digest: xxhash.New()}
	c.Value, c.Flag = Absent, Absent
	if value != nil {
		c.ValueWidth = commonWidth(value)
		c.Value = c.add(value.sized(c.ValueWidth))
	}
	if flag != nil {
		c.Flag = c.add(flag.sized(1))
	}
	_, _ = fmt.Fprint(c.digest, c.Value, c.Flag)
	c.Shape, c.Hash = c.shape(), c.digest.Sum64()
	return &c.Code
}

func (c *compiler) add(e *Expr) int {
	if index, ok := c.visited[e]; ok {
		return index
	}
	step := Step{Prim: e.prim, Width: e.width, IsParam: e.isParam, Value: e.value}
	name := ""
	if e.prim != nil {
		name, step.In = e.prim.Name, e.args[0].width
		for i := range e.prim.Operands {
			step.Args[i] = c.add(e.args[i])
		}
	}
	if e.isParam {
		c.Params[e.value] = e.width
	}
	index, ok := c.known[step]
	if !ok {
		index = len(c.Steps)
		c.Steps = append(c.Steps, step)
		c.known[step] = index
		_, _ = fmt.Fprintln(c.digest, name, step.Args, step.Width, step.IsParam, step.Value)
	}
	c.visited[e] = index
	return index
}
