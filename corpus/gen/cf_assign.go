package gen

import (
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/flow"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// Inputs and results are in the lowest registers, then come the tallies, then
// those that assignRegisters hands out.
const (
	firstTally, numTallies = 4, 4
	firstFreeVGPR          = firstTally + numTallies
	firstFreeSGPR          = 4
	sgprsOfEveryTarget     = 96
)

func (b *builder) toTwoAddress() {
	for i := range b.Blocks {
		block := &b.Blocks[i]
		code := b.RoomForInstrs(len(block.Instrs) + 4)
		for _, in := range block.Instrs {
			code = flow.AppendTwoAddress(code, &b.Builder, in)
		}
		block.Instrs = code
	}
}

// assignRegisters gives every virtual register a physical one of its own, and
// reports whether there were enough among the VGPRs and that many SGPRs.
func (b *builder) assignRegisters(sgprs int) bool {
	b.toTwoAddress()
	next := map[isa.File]int{isa.SGPR: firstFreeSGPR, isa.VGPR: firstFreeVGPR}
	assigned := make([]isa.Reg, len(b.VRegs))
	for i, class := range b.VRegs {
		first := (next[class.File] + class.Words - 1) / class.Words * class.Words
		assigned[i] = isa.Reg{File: class.File, Index: int32(first), Words: uint8(class.Words)}
		next[class.File] = first + class.Words
	}
	for _, in := range b.Instrs {
		for i := range in.Ops {
			if o := &in.Ops[i]; o.IsVirtual() {
				o.Reg, o.Sub = prog.Use(assigned[o.Reg.Index]).Part(o.Sub).Reg, isa.SubReg{}
				if o.IsDef() {
					o.Flags &^= prog.Undef
				}
			}
		}
	}
	b.VRegs = nil
	return next[isa.SGPR] <= sgprs && next[isa.VGPR] <= isa.NumVGPRs
}
