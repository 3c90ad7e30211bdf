package dppcombine

import (
	"slices"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

var (
	opMove        = isa.Op("V_MOV_B32_dpp")
	opRegSequence = isa.Op("REG_SEQUENCE")
)

func hasWideMove(f *prog.Function) bool {
	for _, in := range f.Instrs {
		if isMove(in, isa.I64) {
			return true
		}
	}
	return false
}

// splitWideMoves turns each 64-bit move that is read by halves into two 32-bit
// moves and a REG_SEQUENCE.
func splitWideMoves(f *prog.Function) {
	readInPart := make([]bool, len(f.VRegs))
	for _, in := range f.Instrs {
		for i := range in.Ops {
			if o := &in.Ops[i]; o.IsVirtual() && !o.Sub.IsWhole() {
				readInPart[o.Reg.Index] = true
			}
		}
	}
	wanted := func(in prog.Instr) bool { return isMove(&in, isa.I64) && readInPart[in.Ops[0].Reg.Index] }
	builder := prog.Builder{Function: f}
	for b := range f.Blocks {
		instrs := f.Blocks[b].Instrs
		if !slices.ContainsFunc(instrs, wanted) {
			continue
		}
		const roomForTwoSplits = 4
		builder.Block, f.Blocks[b].Instrs = b, f.RoomForInstrs(len(instrs)+roomForTwoSplits)
		for _, in := range instrs {
			if wanted(in) {
				emitHalves(&builder, &in)
			} else {
				f.Blocks[b].Instrs = append(f.Blocks[b].Instrs, in)
			}
		}
	}
}

func emitHalves(b *prog.Builder, wide *prog.Instr) {
	low, high := isa.Sub(0, 1), isa.Sub(1, 1)
	half := func(sub isa.SubReg) prog.Operand {
		part := func(role isa.Role) prog.Operand { return wide.Arg(role).Part(sub).Without(prog.Killed) }
		return b.Define(isa.VGPR32, opMove, part(isa.Old), part(isa.Src0),
			*wide.Arg(isa.DPPControl), *wide.Arg(isa.RowMask), *wide.Arg(isa.BankMask), *wide.Arg(isa.BoundCtrl))
	}
	b.Emit(opRegSequence, wide.Ops[0], half(low), prog.SubIndex(low), half(high), prog.SubIndex(high))
}
