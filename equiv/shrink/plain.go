package shrink

import (
	"math/bits"
	"slices"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/flow"
	"github.com/gcnsim/gcnsim/isa/prog"
)

var plainVector, plainScalar32, plainScalar64 = isa.Op("V_XOR_B32_e32"), isa.Op("S_XOR_B32"), isa.Op("S_XOR_B64")

var plainReader32, plainReader64 = isa.Op("V_NOT_B32_e32"), isa.Op("V_ADD_F64_e64")

func isPlain(op *isa.Opcode) bool {
	return op == plainVector || op == plainScalar32 || op == plainScalar64 || op == plainReader32 || op == plainReader64
}

// plainReaders has a plain operation read one source of an instruction, and
// returns its result alone. That keeps a failure that lies in the source.
var plainReaders = perInstr(func(f *prog.Function, at place) (edits []edit) {
	in := at.in(f)
	if in.Op.Kind != isa.ALU || isPlain(in.Op) || in.Op.NumDefs == 0 || !in.Ops[0].IsVirtual() {
		return nil
	}
	for i := range in.Op.Sig.NumSources() {
		source := in.Arg(isa.Src(i))
		if source == nil || !source.IsVirtual() || f.Words(*source) > 2 {
			continue
		}
		edits = append(edits, func(f *prog.Function) bool {
			reader := plainReader(f, source.Without(prog.Killed))
			block := &f.Blocks[at.block]
			block.Instrs = slices.Insert(block.Instrs, at.index, reader)
			return returnOnly(f, at, reader.Ops[0].Reg)
		})
	}
	return edits
})

func plainReader(f *prog.Function, source prog.Operand) prog.Instr {
	if f.Words(source) == 1 {
		return prog.NewInstr(f.Target, plainReader32, prog.Use(f.NewVReg(f.Target.ClassFor(isa.VGPR, 1))), source)
	}
	none := prog.Imm(0)
	return prog.NewInstr(f.Target, plainReader64, prog.Use(f.NewVReg(f.Target.ClassFor(isa.VGPR, 2))), none, source, none, source)
}

// plainInstr builds an exclusive or. Passes do more to one whose SCC is known to be dead.
func plainInstr(f *prog.Function, old *prog.Instr, op *isa.Opcode, operands ...prog.Operand) prog.Instr {
	in := prog.NewInstr(f.Target, op, operands...)
	wasDead := slices.ContainsFunc(old.Ops, func(o prog.Operand) bool { return o.Reg == isa.SCC && o.Has(prog.Dead) })
	if last := &in.Ops[len(in.Ops)-1]; wasDead && last.Reg == isa.SCC {
		last.Flags |= prog.Dead
	}
	return in
}

// plainOpcodes turns an operation into an exclusive or, which hides no
// difference, of any two of its sources, or of one and an earlier value.
var plainOpcodes = perInstr(func(f *prog.Function, at place) (edits []edit) {
	in := at.in(f)
	if in.Op.Kind != isa.ALU || !in.Op.Takes(isa.Dst) || in.IsTerminator() || isPlain(in.Op) || in.Op.IsMove() {
		return nil
	}
	dst, plain := in.Ops[0], plainVector
	if !f.IsVector(dst) {
		plain = map[bool]*isa.Opcode{false: plainScalar32, true: plainScalar64}[f.Words(dst) == 2]
	}
	var sources []prog.Operand
	for i := range in.Op.Sig.NumSources() {
		sources = append(sources, in.Arg(isa.Src(i)).Without(prog.Killed))
	}
	if entry := f.Blocks[0].Instrs; len(entry) > 0 && entry[0].Op.Kind == isa.Copy && at != (place{}) {
		sources = append(sources, prog.Use(entry[0].Ops[0].Reg))
	}
	for i, a := range sources {
		for j, b := range sources {
			if i != j {
				edits = append(edits, func(f *prog.Function) bool { *at.in(f) = plainInstr(f, in, plain, dst, a, b); return true })
			}
		}
	}
	return edits
})

var vectorMove, scalarMove = isa.Op("V_MOV_B32_e32"), isa.Op("S_MOV_B32")

// plainSources gives a 32-bit operand a register of its own, which holds an
// input or a constant, instead of a part of a tuple or a computed value.
var plainSources = perInstr(func(f *prog.Function, at place) (edits []edit) {
	in := at.in(f)
	if in.Op.Kind != isa.ALU {
		return nil
	}
	for i, o := range in.Explicit() {
		if !o.IsUse() || !o.IsVirtual() || f.Words(o) != 1 || f.File(o.Reg) > isa.VGPR || f.VRegs[o.Reg.Index].IsLaneBool() {
			continue
		}
		move := map[bool]*isa.Opcode{false: scalarMove, true: vectorMove}[f.IsVector(o)]
		feed := func(op *isa.Opcode, value prog.Operand) edit {
			return func(f *prog.Function) bool {
				fresh, entry := prog.Use(f.NewVReg(f.Target.ClassFor(f.File(o.Reg), 1))), &f.Blocks[0]
				at.in(f).Ops[i] = fresh
				entry.Instrs = slices.Insert(entry.Instrs, 0, prog.NewInstr(f.Target, op, fresh, value))
				return true
			}
		}
		if input, ok := freeRegister(physicalRegisters(f), f.File(o.Reg), 1); ok {
			edits = append(edits, feed(opCopy, prog.Use(input)))
		}
		for _, value := range likelyConstants(f) {
			edits = append(edits, feed(move, prog.Imm(int64(int32(value)))))
		}
	}
	return edits
})

func physicalRegisters(f *prog.Function) *flow.PhysSet {
	used := new(flow.PhysSet)
	for _, in := range f.Instrs {
		for _, o := range in.Ops {
			used.Add(o.Reg)
		}
	}
	return used
}

// likelyConstants are the first few words that f's constants hold, as they are
// or as compilers build them, by reversing the bits of another.
func likelyConstants(f *prog.Function) (words []uint32) {
	const most = 6
	for _, in := range f.Instrs {
		if o := in.Arg(isa.Src0); o != nil && o.IsImm() && in.Op.Sig.NumSources() == 1 {
			switch words = append(words, uint32(o.Imm)); {
			case in.Op.Sig.Dst.Bits == 64:
				words = append(words, uint32(o.Imm>>32))
			case !in.Op.IsMove():
				words = append(words, bits.Reverse32(uint32(o.Imm)))
			}
		}
	}
	return words[:min(len(words), most)]
}

var narrowDPPMove = isa.Op("V_MOV_B32_dpp")

func isWideDPPMove(op *isa.Opcode) bool {
	return op.IsMove() && op.Takes(isa.DPPControl) && op.Sig.Dst.Bits == 64
}

// narrowMoves has a 64-bit DPP move do only the half that is read.
var narrowMoves = perInstr(func(f *prog.Function, at place) (edits []edit) {
	wide := at.in(f)
	if !isWideDPPMove(wide.Op) || !wide.Ops[0].IsVirtual() {
		return nil
	}
	for word := range 2 {
		half := isa.Sub(word, 1)
		edits = append(edits, func(f *prog.Function) bool {
			dst := prog.Use(f.NewVReg(f.Target.ClassFor(isa.VGPR, 1)))
			narrow := prog.NewInstr(f.Target, narrowDPPMove, dst, wide.Arg(isa.Old).Part(half), wide.Arg(isa.Src0).Part(half))
			for _, role := range []isa.Role{isa.DPPControl, isa.RowMask, isa.BankMask, isa.BoundCtrl} {
				narrow.Arg(role).Imm = wide.Field(role)
			}
			*at.in(f) = narrow
			for _, in := range f.Instrs {
				for i := range in.Ops {
					if o := &in.Ops[i]; o.SameReg(wide.Ops[0].Part(half)) {
						o.Reg, o.Sub = dst.Reg, dst.Sub
					}
				}
			}
			return true
		})
	}
	return edits
})
