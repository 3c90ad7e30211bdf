// Package input makes the states that both sides of a comparison start from.
// They favour partial EXEC masks, small numbers, boundary values and the
// program's own constants, since evenly random values miss most faults.
package input

import (
	"github.com/gcnsim/gcnsim/exec"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/lane"
	"github.com/gcnsim/gcnsim/sim"
)

// An Input is an initial state. All that it leaves out is undefined.
type Input struct {
	Exec      uint64
	Registers []Register
	Memory    Memory
	Stack     Words   // the arguments that are passed there, the same in each lane; shared
	Launch    *Launch // of a kernel whose signature is known; it decides EXEC and the preloaded registers
	Steps     int     // how long the function may run, where the usual limit is too low
}

// A Register is one live-in word.
type Register struct {
	Reg    isa.Reg
	Scalar uint32
	Lanes  *exec.Vec // nil for a scalar; shared, so replace it to change it
}

// Memory is the initial contents of all global memory and LDS, as a function
// of the address.
type Memory struct {
	Seed  uint64
	Style Style
}

// At is the dword at a location.
func (m Memory) At(at sim.Location) lane.Word {
	return lane.Word{Val: uint64(m.Style.value(exec.Mix(m.Seed+at.Address<<2+uint64(at.Space)), nil))}
}

// Clone is a copy of in that outlives its Source's next call.
func (in *Input) Clone() *Input {
	clone := *in
	clone.Registers = append([]Register(nil), in.Registers...)
	for i, r := range clone.Registers {
		if r.Lanes != nil {
			lanes := *r.Lanes
			clone.Registers[i].Lanes = &lanes
		}
	}
	return &clone
}
