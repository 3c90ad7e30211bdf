package shrink

import (
	"slices"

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
		same := result.Verdict == equiv.Differ && result.Witness.CulpritOpcode == found.Witness.CulpritOpcode && result.Witness.Erratum == found.Witness.Erratum
		if same {
			found.Reason, found.Witness = result.Reason, result.Witness
		}
		return same
	}
	masks := []uint64{before.Target.AllLanes(), 1, 3}
	if lane := found.Witness.Lane; lane > 0 && before.ABI.Convention != prog.Kernel {
		masks = append(masks, 1<<lane, 1<<lane|1)
	}
	if found.Witness.Input.Launch != nil {
		masks = nil
		simplifyLaunch(func() *input.Launch { return found.Witness.Input.Launch }, before.ABI, try)
	}
	for _, mask := range masks {
		if mask == found.Witness.Input.Exec || try(func(in *input.Input) { in.Exec = mask }) {
			break
		}
	}
	// Other values than those made up could be illegal as pointers, or lack an extension.
	isFree := !slices.ContainsFunc(before.ABI.Params, func(p prog.Param) bool { return p.IsPointer || p.ZeroExt || p.SignExt })
	for i := 0; isFree && i < min(len(found.Witness.Input.Registers), maxSimplified); i++ {
		for _, plain := range plainer(found.Witness.Input.Registers[i], max(found.Witness.Lane, 0)) {
			if try(func(in *input.Input) { in.Registers[i] = plain }) {
				break
			}
		}
	}
	return found
}

// simplifyLaunch tries a single work-item, and zeros for the arguments that are no pointers.
func simplifyLaunch(current func() *input.Launch, abi *prog.ABI, try func(func(*input.Input)) bool) {
	edit := func(change func(*input.Launch, *input.Input)) {
		launch := *current()
		launch.Arguments = slices.Clone(launch.Arguments)
		try(func(in *input.Input) { in.Launch = &launch; change(&launch, in) })
	}
	if abi.MinWorkGroup <= 1 && abi.RequiredWorkGroup == [3]int{} {
		edit(func(l *input.Launch, in *input.Input) {
			l.Grid, l.WorkGroup, l.Group, l.Waves, in.Exec = [3]int{1, 1, 1}, [3]int{1, 1, 1}, 0, []int{0}, 1
		})
	}
	for _, p := range abi.Params[:min(len(abi.Params), maxSimplified)] {
		if first, end := p.Offset/4, (p.Offset+p.Bits/8)/4; !p.IsPointer && p.Offset%4 == 0 && first < end && end <= len(current().Arguments) {
			edit(func(l *input.Launch, _ *input.Input) { clear(l.Arguments[first:end]) })
		}
	}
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
