package micro

import (
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// MaxVectorWords bounds the vector registers of a function, virtual ones
// included. Each word takes an engine up to 512 bytes.
const MaxVectorWords = 1 << 20

// layOutRegisters gives the physical registers their places.
func (l *lowerer) layOutRegisters() {
	if l.kinds.has(isa.IndirectWrite) || l.kinds.has(isa.IndexingOn) {
		// Assembly need not name all of a tuple that it addresses indirectly.
		l.Physical.VGPRs = max(l.Physical.VGPRs, min(l.Physical.VGPRs+maxTupleWords, isa.NumVGPRs))
	}
	l.NumScalars = int(firstScalarVariable)
	l.NumVectors = int(firstVGPR) + l.Physical.VGPRs + l.Physical.AGPRs
	l.defineFixedConstants()
}

func (c *RegisterCounts) include(r isa.Reg) {
	switch r.File {
	case isa.VGPR:
		c.VGPRs = max(c.VGPRs, int(r.End()))
	case isa.AGPR:
		c.AGPRs = max(c.AGPRs, int(r.End()))
	}
}

func (l *lowerer) placeForClass(class *isa.Class) Place {
	switch {
	case class == nil:
		return Place{}
	case class.File == isa.SGPR:
		return l.allocate(Scalar, class.Words)
	case class.IsLaneBool():
		return l.allocate(LaneBool, 1)
	}
	return l.allocate(Vector, class.Words)
}

// allocate makes a register that lasts for the whole run.
func (l *lowerer) allocate(file File, words int) Place {
	size := &l.NumVectors
	if file == Scalar {
		size = &l.NumScalars
	}
	*size += words
	return Place{file, uint8(words), Reg(*size - words)}
}

// temp makes a register that lasts until the next instruction.
func (l *lowerer) temp(file File, words int) Reg {
	next, limit := &l.vectorTemp, firstVectorTemp+numTemps
	if file == Scalar {
		next, limit = &l.scalarTemp, firstScalarTemp+numTemps
	}
	if *next+Reg(words) > limit {
		return l.allocate(file, words).Reg
	}
	*next += Reg(words)
	return *next - Reg(words)
}

func (l *lowerer) defineFixedConstants() {
	scalar := func(r Reg, value uint64) {
		l.ScalarConstants = append(l.ScalarConstants, Constant{r, uint32(value)}, Constant{r + 1, uint32(value >> 32)})
	}
	scalar(ScalarZero, 0)
	scalar(AllLanes, l.target.AllLanes())
	scalar(FrameBase, 0)
	l.ScalarConstants = append(l.ScalarConstants, Constant{modeReg, uint32(l.f.Mode)})
	scalar(Reg(isa.Null.Index), 0)
	scalar(Reg(isa.SharedBase.Index), SharedAperture<<32)
	scalar(Reg(isa.SharedLimit.Index), SharedAperture<<32|0xffffffff)
	scalar(Reg(isa.PrivateBase.Index), PrivateAperture<<32)
	scalar(Reg(isa.PrivateLimit.Index), PrivateAperture<<32|0xffffffff)
}

// A constantCache finds recent constants again. A miss only costs a register.
type constantCache [64]struct {
	value uint64
	place Place
}

// constant is a register of one or two words that holds value.
func (l *lowerer) constant(file File, words int, value uint64) Reg {
	if words == 1 {
		value = uint64(uint32(value))
	}
	if value == 0 {
		return zero(file)
	}
	const oddMultiplier = 0x9e3779b97f4a7c15
	entry := &l.constants[(value+uint64(file)<<40)*oddMultiplier>>58]
	if entry.value == value && entry.place.File == file && int(entry.place.Words) >= words {
		return entry.place.Reg
	}
	entry.value, entry.place = value, l.allocate(file, words)
	list := &l.VectorConstants
	if file == Scalar {
		list = &l.ScalarConstants
	}
	for i := range words {
		*list = append(*list, Constant{entry.place.Reg + Reg(i), uint32(value >> (32 * i))})
	}
	return entry.place.Reg
}

func (l *lowerer) maskConstant(lanes uint64) Reg {
	return l.constant(Scalar, 2, lanes&l.target.AllLanes())
}

// maskIf is all lanes if the condition holds, and none otherwise. It serves as
// a constant Cond in either file.
func maskIf(condition bool) Reg {
	if condition {
		return AllLanes
	}
	return ScalarZero
}

func zero(file File) Reg {
	if file == Scalar {
		return ScalarZero
	}
	return VectorZero
}

func undefined(file File) Reg {
	if file == Scalar {
		return ScalarUndefined
	}
	return VectorUndefined
}

// plainPlace has no words unless o is a whole virtual register, as most are.
func (l *lowerer) plainPlace(o *prog.Operand) Place {
	if o.Reg.File != isa.Virtual || o.Sub.Words != 0 || o.Sub.Part != isa.Whole {
		return Place{}
	}
	return l.virtual[o.Reg.Index]
}

// place finds a register operand of the current instruction.
func (l *lowerer) place(o *prog.Operand) Place {
	if place := l.plainPlace(o); place.Words > 0 {
		return place
	}
	place, ok := l.locate(o.Reg, o.Sub)
	switch {
	case ok && o.Reg.Part|o.Sub.Part == isa.Whole && (o.Reg.File != isa.SGPR || o.Reg.End() <= isa.Null.Index):
		return place // none of the odd ones
	case !ok:
		l.unsupported("%s with an operand that is no register of a known class", l.in.Op.Name)
	case o.Reg.Part|o.Sub.Part != isa.Whole:
		l.unsupported("the 16-bit half of a register")
	case o.Reg == isa.VCCZ || o.Reg == isa.ExecZ:
		l.unsupported("%v as an operand", o.Reg)
	case o.IsDef() && o.Reg.Overlaps(isa.Null):
		return Place{Scalar, place.Words, l.temp(Scalar, 2)}
	default:
		return place
	}
	return Place{Scalar, 1, firstScalarTemp}
}

func (l *lowerer) physical(r isa.Reg) Place {
	place, _ := l.Locate(prog.Use(r))
	return place
}

// read gives the one or two words of a source operand in the wanted file.
func (l *lowerer) read(file File, o *prog.Operand, words int) Reg {
	if place := l.plainPlace(o); place.File == file && int(place.Words) == words && o.Flags&prog.Undef == 0 {
		return place.Reg
	}
	switch {
	case o.IsImm():
		return l.constant(file, words, uint64(o.Imm))
	case o.Kind == prog.StackSlot && words == 1:
		return l.convert(file, Place{Scalar, 1, l.slotAddress(o.Imm)})
	case o.Kind == prog.Symbolic:
		return l.symbol(file, &l.f.Symbols[o.Imm], words)
	case o.Has(prog.Undef) && !l.isFalselyUndef(o):
		return undefined(file)
	case partOf(o) != isa.Whole && words == 1:
		return l.readHalf(file, *o)
	}
	place := l.place(o)
	if place.File == LaneBool && file == Scalar && words == l.target.MaskWords() {
		return l.laneBoolToMask(place.Reg)
	}
	return l.convert(file, l.sized(place, words))
}

func (l *lowerer) sized(place Place, words int) Place {
	if int(place.Words) != words || place.File == LaneBool {
		l.unsupported("%s with an operand of the wrong size", l.in.Op.Name)
	}
	return place
}

// convert gives the value at place in the wanted file.
func (l *lowerer) convert(file File, place Place) Reg {
	if place.File == file {
		return place.Reg
	}
	copied := Place{file, place.Words, l.temp(file, int(place.Words))}
	l.move(copied, place)
	return copied.Reg
}

func (l *lowerer) readMask(role isa.Role) Reg {
	return l.read(Scalar, l.in.Arg(role), l.target.MaskWords())
}

// write stores a result in a destination operand. A result that the last op
// has just left in a temporary goes there directly instead.
func (l *lowerer) write(o *prog.Operand, result Place) {
	if partOf(o) != isa.Whole {
		l.writeHalf(*o, result)
		return
	}
	dst := l.place(o)
	if dst.File != LaneBool {
		l.sized(dst, int(result.Words))
	}
	if last := l.lastOpInto(result); last != nil && dst.File == result.File && (last.Kind != Shuffle || last.Src[0] != dst.Reg) {
		last.Dst = dst.Reg
		l.guardExec(dst)
		return
	}
	l.move(dst, result)
}

func (l *lowerer) lastOpInto(result Place) *Op {
	if len(l.Ops) == 0 {
		return nil
	}
	last := &l.Ops[len(l.Ops)-1]
	written, _ := last.Result()
	isTemp := result.File == Scalar && IsScalarTemp(result.Reg) || result.File == Vector && IsVectorTemp(result.Reg) && last.Lanes == l.lanes
	if written != result || !isTemp || last.Instr != l.index {
		return nil
	}
	return last
}

// IsScalarTemp reports whether the scalar register r lives within one instruction.
func IsScalarTemp(r Reg) bool { return firstScalarTemp <= r && r < firstScalarVariable }

// guardExec keeps the promise that Lanes is always defined.
func (l *lowerer) guardExec(written Place) {
	if written.File == Scalar && written.Reg < Exec+Reg(l.target.MaskWords()) && Exec < written.Reg+Reg(written.Words) {
		l.start(Require).Cond = Exec
	}
}

func (l *lowerer) maskAt(r Reg) Place { return Place{Scalar, uint8(l.target.MaskWords()), r} }
