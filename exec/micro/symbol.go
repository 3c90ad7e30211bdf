package micro

import (
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/lane"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// Code has no addresses. Every S_GETPC gives programCounter, and a relative
// symbol is the distance from there, so that no value depends on the layout.
const (
	programCounter = 0x7000_0000_0000
	// gotTag makes a global's address that of its entry in the global offset table.
	gotTag = 1 << 62
)

// MadeUpAddress is where a global is, unless Options say otherwise. It depends
// on the name alone, without the prefix that assembly gives a private one. Its
// low word serves for a global in LDS.
func MadeUpAddress(name string) uint64 {
	const alignment, places = 4096, 1 << 19
	return programCounter + (1+xxhash.Sum64String(strings.TrimPrefix(name, ".L"))%(places-1))*alignment
}

func (l *lowerer) addressOf(name string) uint64 {
	if address, ok := l.options.Addresses[name]; ok {
		return address
	}
	return MadeUpAddress(name)
}

// nameOf is the name of a global or of an external symbol; it is empty for anything else.
func nameOf(s *prog.Symbol) string {
	if _, external, ok := strings.Cut(s.Text, "&"); ok && s.Global == "" && !strings.Contains(s.Text, "(.") {
		return strings.Trim(external, `"`)
	}
	return s.Global
}

func isGOT(s prog.Symbol) bool { return strings.Contains(s.Reloc, "gotp") }

// targetOf is the address that a symbol leads to.
func (l *lowerer) targetOf(s *prog.Symbol) uint64 {
	address := l.addressOf(nameOf(s)) + uint64(s.Offset)
	if isGOT(*s) {
		address |= gotTag
	}
	return address
}

// symbol gives the value that the linker would put in an operand.
func (l *lowerer) symbol(file File, s *prog.Symbol, words int) Reg {
	value := l.targetOf(s)
	distance, isRelative := l.distanceFromGetPC()
	switch name := nameOf(s); {
	case name == "" && isRelative:
		return undefined(file) // of a long branch, which goes to its block's successor
	case name == "":
		l.unsupported("the address of %s", s.Text)
	case name == "SCRATCH_RSRC_DWORD0":
		value = 0
	case name == "SCRATCH_RSRC_DWORD1":
		value = scratchDescriptorWord1
	case strings.Contains(s.Reloc, "abs"):
	case isRelative:
		value -= programCounter + distance
	case s.Reloc != "":
		l.unsupported("%s with no S_GETPC_B64 before it", s.Text)
	}
	if strings.HasSuffix(s.Reloc, "-hi") {
		value >>= 32
	}
	return l.constant(file, words, value)
}

// distanceFromGetPC is how many bytes the current instruction's literal is past
// the S_GETPC that it adds to. A relative symbol's offset includes them.
func (l *lowerer) distanceFromGetPC() (bytes uint64, ok bool) {
	const longestSequence = 8
	if l.in.Op.Family != isa.SOP2 {
		return 0, false
	}
	bytes = 4
	for i := l.index - 1; i >= max(l.first, l.index-longestSequence); i-- {
		switch in := l.Instrs[i]; {
		case in.Op.Kind == isa.GetPC:
			return bytes, true
		case in.Op.Family == isa.Pseudo:
		case slices.ContainsFunc(in.Ops, func(o prog.Operand) bool { return o.Kind == prog.Symbolic }):
			bytes += 8
		default:
			bytes += 4
		}
	}
	return 0, false
}

func (l *lowerer) codeAddress() {
	address := uint64(programCounter)
	if low, high := l.in.Arg(isa.Src0), l.in.Arg(isa.Src1); low != nil {
		if low.Kind != prog.Symbolic || nameOf(&l.f.Symbols[low.Imm]) == "" {
			l.unsupported("%s of something that is no global", l.in.Op.Name)
			return
		}
		symbol := &l.f.Symbols[low.Imm]
		// Older versions already count the distances from the S_GETPC to come.
		if address = l.targetOf(symbol); high.Kind == prog.Symbolic && l.f.Symbols[high.Imm].Offset == symbol.Offset+8 {
			address -= 4
		}
	}
	l.write(l.in.Arg(isa.Dst), Place{Scalar, 2, l.constant(Scalar, 2, address)})
	l.clobberFlags()
}

var fnUnlessGOT = valueFunc(a64.LShr(lane.K(48)).Eq(lane.K(gotTag >> 48)).Not().SExt(64))

// answerFromGOT gives result the entry that an address in the global offset
// table stands for. It returns the dwords to load instead, if it is no such address.
func (l *lowerer) answerFromGOT(address Reg, result Place) (dwords Reg) {
	l.move(result, Place{Scalar, 2, l.compute(Scalar, fnAndNot[2], address, l.constant(Scalar, 2, gotTag))})
	return l.lanesWhere(l.compute(Scalar, fnUnlessGOT, address))
}
