package isa

import "strings"

// A Form is one encoding of a Row.
type Form uint8

// The forms. Plain is that of every row that has no others.
const (
	Plain Form = iota
	E32
	E64
	DPP
	SDWA
	E64DPP
	NumForms
)

// Suffix is what LLVM appends to the name of most opcodes in form f.
func (f Form) Suffix() string {
	return [NumForms]string{"", "_e32", "_e64", "_dpp", "_sdwa", "_e64_dpp"}[f]
}

// An Opcode is a Row in one Form, with the operands that LLVM 22 gives it.
// Readers of other dialects convert to this layout.
type Opcode struct {
	*Row
	Name    string
	Form    Form
	On      Arch
	Slots   []Slot // definitions first
	NumDefs int
	// ModifiesSources is set if a modifier or MODE can change a source.
	ModifiesSources bool

	// The implicit operands, in LLVM's order. VCC stands for its low half in
	// a wave of 32.
	Uses, Defs []Reg

	position [NumRoles]int8 // one more than the index in Slots
}

// Index is the position of the operand with that role, or -1.
func (op *Opcode) Index(role Role) int { return int(op.position[role]) - 1 }

// Takes reports whether op has an operand with that role.
func (op *Opcode) Takes(role Role) bool { return op.position[role] != 0 }

func (op *Opcode) String() string { return op.Name }

// Lookup finds an opcode by LLVM 22's name. It is nil if the table lacks it.
func Lookup(name string) *Opcode {
	if strings.HasPrefix(name, dualPrefix) {
		return dualOpcodes()[name]
	}
	if op := tableFor(name).lookup(name); op != nil || !namesNarrowFloat(name) {
		return op
	}
	return narrowFloatTable().lookup(name)
}

// Op is Lookup for names in the source code. It panics on a wrong one.
func Op(name string) *Opcode {
	op := Lookup(name)
	if op == nil {
		panic("isa: no opcode " + name)
	}
	return op
}

// Opcodes lists the whole table, but for the combinations that VOPD allows.
// The caller must not change it.
func Opcodes() []*Opcode { return allOpcodes() }

// NewUnmodelled stands for an opcode that the table lacks, so that a function
// that uses it can still be read, printed and reported by name.
func NewUnmodelled(name string, numDefs int) *Opcode {
	row := &Row{Name: name, Kind: Unmodelled, On: AnyArch, Traits: Variadic | SideEffects, derived: new(derived)}
	return &Opcode{Row: row, Name: name, On: AnyArch, NumDefs: numDefs}
}

const terminatorSuffix = "_term"

// AsTerminator is the twin of op that may stand among a block's terminators, or nil.
func (op *Opcode) AsTerminator() *Opcode { return Lookup(op.Name + terminatorSuffix) }

// AsOrdinary undoes AsTerminator. It leaves other opcodes as they are.
func (op *Opcode) AsOrdinary() *Opcode {
	if name, ok := strings.CutSuffix(op.Name, terminatorSuffix); ok && op.Kind == ALU {
		return Op(name)
	}
	return op
}
