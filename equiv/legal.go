package equiv

import (
	"errors"
	"slices"
	"strings"

	"github.com/gcnsim/gcnsim/equiv/input"
	"github.com/gcnsim/gcnsim/exec"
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
	errCutShort    = errors.New("it traps, or reaches code that the IR marks as unreachable")
)

// An auditor is a memory that faults where made-up indices and pointers break
// the promises of the IR, on which a compiler is free to build.
type auditor struct {
	exec.Memory
	m                *machine
	constant, stored map[sim.Location]bool // by dword
}

func (a *auditor) reset() {
	clear(a.constant)
	clear(a.stored)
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

func (a *auditor) audit(access *exec.Access, writes bool) error {
	p, index := &a.m.program, a.m.wave.Next().Instr
	if !p.Function.Compiled {
		return nil
	}
	promises := p.Instrs[index].MemRefs
	isConstant := strings.Contains(promises, "invariant") || strings.Contains(promises, "addrspace 4")
	// Spills and arguments go where the compiler put them, and callees have frames of their own.
	isComputed := promises != "" && !strings.Contains(promises, "stack") && p.FunctionOf(index) == p.Function
	for n := range access.EachLane {
		space, address := access.Address(n)
		switch at := (sim.Location{Space: space, Address: address &^ 3}); {
		case isComputed && !a.isInBounds(space, address, access.Bytes):
			return errOutOfBounds
		case isComputed && address%alignment(promises, access.Bytes) != 0:
			return errMisaligned
		case space != isa.Global:
		case writes && a.constant[at] || isConstant && a.stored[at]:
			return errInvariant
		case writes:
			a.stored[at] = true
		case isConstant:
			a.constant[at] = true
		}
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
