package equiv

import (
	"fmt"
	"slices"

	"github.com/gcnsim/gcnsim/equiv/input"
	"github.com/gcnsim/gcnsim/exec"
	"github.com/gcnsim/gcnsim/exec/micro"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/lane"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// checkConvention looks at "after" alone, since "before" may have no prologue
// yet. It takes one input, under its EXEC and under the opposite, so that every
// lane is inactive once.
func (c *Checker) checkConvention(in *input.Input) {
	if abi := c.after.ABI; !abi.FrameLaidOut || abi.Convention != prog.Callable || c.conventionChecked {
		return
	}
	c.conventionChecked = true
	for _, lanes := range []uint64{in.Exec, c.after.Target.AllLanes() &^ in.Exec} {
		if masked := *in; lanes != 0 && c.Witness == nil {
			masked.Exec = lanes
			c.findBreach(&masked)
		}
	}
}

// findBreach leaves out one that "before" has too, which is not the pass's doing.
func (c *Checker) findBreach(in *input.Input) {
	if c.fast.after.breach(in, afterLimit(c.fast.before)) == "" || !c.runBefore(in, 0) {
		return
	}
	limit := afterLimit(c.precise.before)
	if c.before.ABI.FrameLaidOut && c.precise.before.breach(in, limit) != "" {
		return
	}
	if breach := c.precise.after.breach(in, limit); breach != "" {
		c.Witness = &Witness{Input: in.Clone(), Ending: breach, Lane: scalarLane}
	}
}

var returnAddress = isa.S(30, 2)

// isPreserved reports whether a callee must keep a register, in every version of
// LLVM. Graphics functions, which get no work-item IDs, may change more SGPRs.
func isPreserved(abi *prog.ABI, r isa.Reg) bool {
	const firstVGPR, afterStackRegisters, firstSharedSGPR = 40, 34, 64
	isGraphics := !slices.ContainsFunc(abi.Preloads, func(p prog.Preloaded) bool { return p.What == prog.WorkItemIDX })
	switch i := r.Index; {
	case r.File == isa.VGPR:
		return i >= firstVGPR && i&8 != 0
	case i < afterStackRegisters:
		return i >= returnAddress.End()
	default:
		return i&8 == 0 && (i >= firstSharedSGPR || !isGraphics)
	}
}

// mark defines the registers that the input leaves out, so that a change to one shows.
func (m *machine) mark() {
	for r := range micro.Reg(isa.NumSGPRs) {
		if m.wave.Scalar(r, 1).Undef != 0 {
			m.wave.SetScalar(r, 1, lane.Word{Val: uint64(exec.Rubbish(2, uint64(r)) &^ (stackSpacing<<6 - 1))})
		}
	}
	for i := range m.program.Physical.VGPRs {
		place, _ := m.program.Locate(prog.Use(isa.V(i, 1)))
		if _, undef := m.wave.Vector(place.Reg); undef != 0 {
			var marks exec.Vec
			for n := range marks {
				marks[n] = exec.Rubbish(3, uint64(i<<8|n))
			}
			m.wave.SetVector(place.Reg, &marks)
		}
	}
}

// breach runs the function, and says how it breaks the calling convention, if it surely does.
func (m *machine) breach(in *input.Input, limit int) string {
	luck := chance{marked: true}
	m.start(in, luck)
	var scalars [isa.NumSGPRs]lane.Word
	for r := range scalars {
		scalars[r] = m.wave.Scalar(micro.Reg(r), 1)
	}
	vectors, home := make([]exec.Vec, m.program.Physical.VGPRs), m.wave.Scalar(micro.Reg(returnAddress.Index), 2)
	firstVGPR, _ := m.program.Locate(prog.Use(isa.V(0, 1)))
	for i := range vectors {
		values, _ := m.wave.Vector(firstVGPR.Reg + micro.Reg(i))
		vectors[i] = *values
	}
	if m.run(in, luck, limit) != exec.Exited || m.exit() == nil || m.exit().Op.Kind != isa.Return {
		return ""
	}
	f, exit, link := m.program.Function, m.exit(), returnAddress
	if target := exit.Arg(isa.Src0); target != nil && target.Reg.File == isa.SGPR {
		link = target.Reg
	}
	isChanged := func(now lane.Word, then uint64) bool { return now.Undef == 0 && now.Val != then }
	// Assembly spells a tail call, which hands the address on, like a return through a copy of it.
	if isChanged(m.wave.Scalar(micro.Reg(link.Index), 2), home.Val) && isChanged(m.wave.Scalar(micro.Reg(returnAddress.Index), 2), home.Val) {
		return "it returns to another address than it was given"
	}
	for i, then := range scalars {
		if r := isa.S(i, 1); isPreserved(f.ABI, r) && !exit.Reads(r) && isChanged(m.wave.Scalar(micro.Reg(i), 1), then.Val) {
			return fmt.Sprintf("it returns with %v changed, which its caller may rely on", r)
		}
	}
	for i := range vectors {
		r, lanes := isa.V(i, 1), f.Target.AllLanes()
		if !isPreserved(f.ABI, r) || exit.Reads(r) {
			lanes &^= in.Exec
		}
		for n := range exec.EachLane(lanes) {
			if isChanged(m.wave.Lane(firstVGPR.Reg+micro.Reg(i), 1, n), uint64(vectors[i][n])) {
				return fmt.Sprintf("it returns with lane %d of %v changed, which its caller may rely on", n, r)
			}
		}
	}
	return ""
}
