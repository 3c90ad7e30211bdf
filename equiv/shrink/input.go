package shrink

import (
	"github.com/gcnsim/gcnsim/equiv"
	"github.com/gcnsim/gcnsim/equiv/input"
	"github.com/gcnsim/gcnsim/exec"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// maxSimplified bounds the registers that Input works on, each of which costs runs.
const maxSimplified = 32

// Input gives a result whose witness is as plain as it can be: all lanes on or
// just one, and registers that hold zero, one value, or the lane number.
func Input(checker *equiv.Checker, before, after *prog.Function, found equiv.Result) equiv.Result {
	try := func(change func(in *input.Input)) bool {
		in := found.Witness.Input.Clone()
		change(in)
		result := checker.CheckOnly(before, after, in)
		same := result.Verdict == equiv.Differ && result.Witness.CulpritOpcode == found.Witness.CulpritOpcode
		if same {
			found.Reason, found.Witness = result.Reason, result.Witness
		}
		return same
	}
	masks := []uint64{before.Target.AllLanes(), 1, 3}
	if lane := found.Witness.Lane; lane > 0 && before.ABI.Convention != prog.Kernel {
		masks = append(masks, 1<<lane, 1<<lane|1)
	}
	for _, mask := range masks {
		if mask == found.Witness.Input.Exec || try(func(in *input.Input) { in.Exec = mask }) {
			break
		}
	}
	for i := range min(len(found.Witness.Input.Registers), maxSimplified) {
		for _, plain := range plainer(found.Witness.Input.Registers[i], max(found.Witness.Lane, 0)) {
			if try(func(in *input.Input) { in.Registers[i] = plain }) {
				break
			}
		}
	}
	return found
}

// plainer lists simpler values for a register, the simplest first.
func plainer(r input.Register, wrongLane int) (choices []input.Register) {
	if r.Lanes == nil {
		for _, value := range []uint32{0, 1, ^uint32(0), r.Scalar & 0xff} {
			choices = append(choices, input.Register{Reg: r.Reg, Scalar: value})
		}
		return choices
	}
	for _, line := range [][2]uint32{{0, 0}, {0, 1}, {1, 0}, {100, 1}, {^uint32(0), 0}, {r.Lanes[wrongLane], 0}} {
		lanes := new(exec.Vec)
		for n := range lanes {
			lanes[n] = line[0] + line[1]*uint32(n)
		}
		choices = append(choices, input.Register{Reg: r.Reg, Lanes: lanes})
	}
	return choices
}
