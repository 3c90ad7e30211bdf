package sim

import (
	"errors"
	"fmt"
	"math/bits"

	"github.com/gcnsim/gcnsim/exec"
	"github.com/gcnsim/gcnsim/exec/micro"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// The kinds of fault, besides ErrOutOfBounds. Test for them with errors.Is.
var (
	ErrUndefined = errors.New("undefined value")
	ErrDeadlock  = errors.New("barrier deadlock")
	ErrTrap      = errors.New("the wave trapped")
	ErrEndless   = errors.New("no end")
)

// A Site is an instruction as one lane of one wave runs it.
type Site struct {
	Function *prog.Function
	Instr    *prog.Instr
	Group    [3]int
	Wave     int // within the work-group
	Lane     int // the first to blame or, where the whole wave is, the first active one
}

func (s Site) String() string {
	return fmt.Sprintf("work-group %d,%d,%d, wave %d, lane %d", s.Group[0], s.Group[1], s.Group[2], s.Wave, s.Lane)
}

// A Fault is something that a wave did and a correct program does not.
type Fault struct {
	Site
	Err error
}

func (f *Fault) Error() string {
	return fmt.Sprintf("%s at line %d, in %v: %v", f.Instr.Op.Name, f.Instr.Pos.Line, f.Site, f.Err)
}

func (f *Fault) Unwrap() error { return f.Err }

func siteOf(w *exec.Wave, stop exec.Stop) Site {
	p, op := w.Program(), stop.Op
	site := Site{Function: p.Function, Lane: int(stop.Lane)}
	if op.Instr >= 0 {
		site.Function, site.Instr = p.FunctionOf(op.Instr), p.Instrs[op.Instr]
	}
	blamed := w.Mask(micro.Exec).Val
	switch {
	case op.Access != nil && op.Access.Scalar:
	case stop.Cause == exec.UndefinedAddress || stop.Cause == exec.MemoryFault:
		return site
	case stop.Cause == exec.UndefinedExec, stop.Cause == exec.UndefinedBranch && op.Cond != micro.Reg(isa.SCC.Index):
		blamed = w.Mask(op.Cond).Undef
	}
	site.Lane = bits.TrailingZeros64(blamed) % isa.MaxLanes
	return site
}

// isAboutUndefined reports whether the precise engine might not stop where the fast one did.
func isAboutUndefined(stop exec.Stop) bool {
	return stop.Cause == exec.UndefinedBranch || stop.Cause == exec.UndefinedExec || stop.Cause == exec.UndefinedAddress
}

// faultAt is the error for a wave that cannot go on.
func faultAt(site Site, stop exec.Stop) error {
	switch stop.Cause {
	case exec.Refused:
		return stop.Err
	case exec.UndefinedBranch:
		return &Fault{site, fmt.Errorf("a branch on an %w", ErrUndefined)}
	case exec.UndefinedExec:
		return &Fault{site, fmt.Errorf("an %w decides which lanes are active", ErrUndefined)}
	case exec.UndefinedAddress:
		return &Fault{site, fmt.Errorf("an %w as an address", ErrUndefined)}
	case exec.MemoryFault:
		return &Fault{site, stop.Err}
	}
	return &Fault{site, ErrTrap}
}

func isTrap(w *exec.Wave, exit exec.Stop) bool {
	in := w.Program().Exits[exit.Op.Imm].Instr
	return in != nil && in.Op.Kind == isa.Trap
}
