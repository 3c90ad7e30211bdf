package micro

import (
	"slices"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// CallLog is the global address from which opaque calls are recorded, so that
// comparing memory compares them. For each lane's nth call there is a record of
// callRecordBytes, with a row of a dword a lane for each register. The call
// stores the callee's address and its arguments there, and loads its results
// from the second half, which nothing writes. It touches no other memory.
const CallLog = 0x6000_0000_0000

// The rows of a record.
const (
	rowOfCallee     = 0
	rowOfSGPRs      = 2
	rowOfVGPRs      = 128
	rowOfResults    = 512
	rowBytes        = 4 * isa.MaxLanes
	callRecordBytes = 1024 * rowBytes
)

func (l *lowerer) startCallLog() {
	l.begin(0)
	l.lanes, l.calls.log = AllLanes, l.allocate(Vector, 1).Reg
	l.apply(Vector, fnShl, ScalarZero, VectorLaneID, l.constant(Vector, 1, 2)).Dst = l.calls.log
}

func (l *lowerer) opaqueCall(name string) {
	l.TouchesMemory = true
	l.logWords(Store, rowOfCallee, l.calls.jumpingTo)
	operands := l.in.Ops[len(l.in.Explicit()):]
	for i := range operands {
		switch o := &operands[i]; {
		case !o.IsUse() || !o.Reg.IsPhysical() || o.Reg.IsSpecial() || o.Reg == isa.S(0, 4) || o.Reg.File == isa.SGPR && o.Reg.Index >= returnAddress.Index:
		case o.Reg.File == isa.SGPR:
			l.logArgument(rowOfSGPRs, o)
		default:
			l.logArgument(rowOfVGPRs, o)
		}
	}
	for i := range operands {
		switch o := &operands[i]; {
		case !o.IsDef() || o.Reg.IsSpecial():
		case o.Reg.File == isa.VGPR:
			l.logWords(Load, rowOfResults+int(o.Reg.Index), l.place(o))
		case !returnAddress.Overlaps(o.Reg) && o.Reg != l.f.ABI.StackPointer:
			l.unsupported("a call of the unknown function %q with a result in %v", name, o.Reg)
		}
	}
	l.apply(Vector, fnAdd[1], ScalarZero, l.calls.log, l.constant(Vector, 1, callRecordBytes)).Dst = l.calls.log
}

func (l *lowerer) logArgument(firstRow int, o *prog.Operand) {
	l.vectorTemp = firstVectorTemp
	l.logWords(Store, firstRow+int(o.Reg.Index), Place{Vector, o.Reg.Words, l.readTuple(Vector, o, int(o.Reg.Words))})
}

func (l *lowerer) logWords(kind Kind, row int, words Place) {
	first := l.convert(Vector, words)
	for i := range Reg(words.Words) {
		l.emit(Op{
			Kind: kind, Dst: first + i, Src: [3]Reg{l.calls.log, VectorZero, first + i}, Lanes: l.lanes,
			Imm: CallLog + int64(row+int(i))*rowBytes, Access: &Access{Space: isa.Global, Bytes: 4, Base: ScalarZero},
		})
	}
}

// clobberByMask undefines what the default calling convention lets a callee
// change in every version of LLVM. A callee may well leave those registers
// alone, which would hide a caller that relies on them.
func (l *lowerer) clobberByMask() {
	if !slices.ContainsFunc(l.in.Explicit(), func(o prog.Operand) bool {
		return o.Kind == prog.Symbolic && (l.f.Symbols[o.Imm].Text == "csr_amdgpu" || l.f.Symbols[o.Imm].Text == "csr_amdgpu_gfx90ainsts")
	}) {
		return
	}
	clobber := func(r isa.Reg) {
		if place, ok := l.Locate(prog.Use(r)); ok && !l.in.Writes(r) {
			l.undefine(place)
		}
	}
	clobber(isa.VCC)
	clobber(isa.SCC)
	for i := 4; i < int(returnAddress.Index); i++ {
		clobber(isa.S(i, 1))
	}
	for i := range l.Physical.VGPRs {
		if isPreserved := i >= 40 && i&8 != 0; !isPreserved {
			clobber(isa.V(i, 1))
		}
	}
	for i := range min(l.Physical.AGPRs, 32) {
		clobber(isa.A(i, 1))
	}
}
