package equiv

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/gcnsim/gcnsim/equiv/input"
	"github.com/gcnsim/gcnsim/exec"
	"github.com/gcnsim/gcnsim/exec/micro"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/lane"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/sim"
)

// The ways in which an input can give a compiled function no meaning.
var (
	errOutOfBounds = errors.New("an access outside every stack object, or outside LDS")
	errMisaligned  = errors.New("an access that lacks the alignment that the IR promises")
	errInvariant   = errors.New("a store to memory that the IR promises to be constant")
	errAliased     = errors.New("two accesses to one place whose metadata may promise that there are none")
	errCutShort    = errors.New("it traps, or reaches code that the IR marks as unreachable")
)

// An auditor is a memory that faults where made-up indices and pointers break
// the promises of the IR, on which a compiler is free to build.
type auditor struct {
	exec.Memory
	m       *machine
	history map[sim.Location]dwordHistory
}

type dwordHistory struct {
	isConstant, isStored bool
	metadata             string // on aliasing, of the first access that had any
	isMixed              bool   // another had other metadata
}

// Load implements exec.Memory.
func (a *auditor) Load(access *exec.Access) error {
	return errors.Join(a.audit(access, false), a.Memory.Load(access))
}

// Store implements exec.Memory.
func (a *auditor) Store(access *exec.Access) error {
	return errors.Join(a.audit(access, true), a.Memory.Store(access))
}

// Update implements exec.Memory.
func (a *auditor) Update(access *exec.Access, next func(n int, old lane.Word) lane.Word) error {
	return errors.Join(a.audit(access, true), a.Memory.Update(access, next))
}

var aliasMetadata = regexp.MustCompile(`!(tbaa|alias\.scope) [^,)]*`)

// maxMetadata is how many kinds one memory operand can have.
const maxMetadata = 2

func (a *auditor) audit(access *exec.Access, writes bool) error {
	p, index := &a.m.program, a.m.wave.Next().Instr
	if !p.Function.Compiled {
		return nil
	}
	promises := p.Instrs[index].MemRefs
	use := dwordHistory{isStored: writes, isConstant: strings.Contains(promises, "invariant") || strings.Contains(promises, "addrspace 4")}
	use.metadata = strings.Join(aliasMetadata.FindAllString(promises, maxMetadata), "")
	// Spills and arguments go where the compiler put them, and callees have frames of their own.
	isComputed := promises != "" && !strings.Contains(promises, "stack") && p.FunctionOf(index) == p.Function
	for n := range access.EachLane {
		space, address := access.Address(n)
		switch {
		case isComputed && !a.isInBounds(space, address, access.Bytes):
			return errOutOfBounds
		case isComputed && address%alignment(promises, access.Bytes) != 0:
			return errMisaligned
		}
		for word := 0; word < access.Words() && space != isa.Private; word++ {
			if err := a.record(sim.Location{Space: space, Address: address&^3 + 4*uint64(word)}, use); err != nil {
				return err
			}
		}
	}
	return nil
}

func (a *auditor) record(at sim.Location, use dwordHistory) error {
	h := a.history[at]
	h.isConstant, h.isStored = h.isConstant || use.isConstant, h.isStored || use.isStored
	h.metadata = cmp.Or(h.metadata, use.metadata)
	h.isMixed = h.isMixed || use.metadata != "" && use.metadata != h.metadata
	a.history[at] = h
	switch {
	case h.isStored && h.isConstant:
		return errInvariant
	case h.isStored && h.isMixed:
		return errAliased
	}
	return nil
}

// alignment goes no further than a dword, beyond which no instruction cares.
func alignment(promises string, bytes int) uint64 {
	switch {
	case bytes == 1 || strings.Contains(promises, " align 1,") || strings.Contains(promises, " align 1)"):
		return 1
	case bytes == 2 || strings.Contains(promises, " align 2,") || strings.Contains(promises, " align 2)"):
		return 2
	}
	return 4
}

func (a *auditor) isInBounds(space isa.Space, address uint64, bytes int) bool {
	const ldsLimit = 160 << 10
	switch {
	case space == isa.Local:
		return address < ldsLimit
	case space != isa.Private || a.m.isCallersObject(sim.Location{Space: space, Address: address}):
		return true
	}
	offset := int(address) - int(a.m.stackBase)
	return slices.ContainsFunc(a.m.program.Objects(), func(o prog.StackObject) bool {
		return !o.Spill && o.Offset <= offset && offset+bytes <= o.Offset+o.Size
	})
}

// isCallersObject reports whether a private location lies behind a pointer that
// the function was given, and so outlasts it.
func (m *machine) isCallersObject(at sim.Location) bool {
	return m.pointsToStack && uint32(at.Address)/input.PrivateBuffers == 1
}

// isCutShort reports whether the run that has just exited did so without a result.
func (m *machine) isCutShort() bool {
	exit := m.exit()
	return m.isBefore && (exit == nil && m.program.Function.Compiled || exit != nil && exit.Op.Kind == isa.Trap)
}

// Objection says why an input is not legal for a compiled function, if it is not.
// It keeps f's stack objects far apart, so that running out of one is noticed.
func (c *Checker) Objection(f *prog.Function, in *input.Input) error {
	const gap = 16 << 10
	spread, end := f.Clone(), gap
	for i := range spread.Stack {
		if o := &spread.Stack[i]; !o.Fixed {
			o.Offset, o.Placed = end, true
			end += (o.Size + 2*gap - 1) / gap * gap
		}
	}
	m := c.precise.before
	if err := c.precise.load(spread, f, micro.Options{}); err != nil {
		return err
	}
	c.preciseLoaded = false
	c.inputs.Start(f)
	if m.run(c.inputs.Adapt(in), chance{}, max(in.Steps, minSteps+stepsPerInstr*len(m.program.Instrs))) == exec.MemoryFault {
		return m.stop.Err
	}
	return nil
}
