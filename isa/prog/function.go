// Package prog is the program representation that readers produce, passes
// rewrite and engines run. It follows LLVM's MIR, at any stage from SSA to
// allocated code, and assembly is read into it too.
package prog

import (
	"slices"
	"strings"
	"sync"

	"github.com/gcnsim/gcnsim/isa"
)

// A Module is the contents of one file.
type Module struct {
	File      string
	Functions []*Function
	Globals   []Global
	IR        string // the LLVM IR that a MIR file embeds
	LLVM      int    // the major version whose dialect the file shows; 0 if it does not

	index     sync.Once
	functions map[string]*Function
	data      map[string][]byte
}

// ByName gives the functions as they were at the first call of ByName or Data.
func (m *Module) ByName() map[string]*Function {
	m.index.Do(m.buildIndex)
	return m.functions
}

// Data is the initial contents of a global, or nil if they are not known.
func (m *Module) Data(name string) []byte {
	m.index.Do(m.buildIndex)
	return m.data[name]
}

func (m *Module) buildIndex() {
	m.functions, m.data = map[string]*Function{}, map[string][]byte{}
	for _, f := range m.Functions {
		m.functions[f.Name] = f
	}
	for _, g := range m.Globals {
		m.data[g.Name] = g.Data
	}
}

// A Global is data that code can take the address of, such as a table of constants.
type Global struct {
	Name string
	Data []byte // its initial contents
}

// A Function is a machine function.
type Function struct {
	Name   string
	Pos    Pos
	Target isa.Target
	Mode   isa.Mode
	ABI    *ABI // never nil; shared between clones, so replace it to change it

	Blocks  []Block      // in layout order; the first is the entry
	VRegs   []*isa.Class // by number; nil for a number that is not in use
	Stack   []StackObject
	Symbols []Symbol

	// Module holds the functions that it calls and the constants that it reads.
	// It is nil for generated code.
	Module *Module

	TracksLiveness bool // blocks list their live-in registers
	// Compiled says that it is a stage of a whole compilation, and so has the
	// IR's rules: running off a block, for one, is reaching "unreachable".
	Compiled bool
	// Unsupported names something outside the instructions that is not
	// modelled, such as the processor. Such a function can only be printed.
	Unsupported string
	// Header is the reader's record of what else the file said about the
	// function, kept so that its printer loses nothing. It is nil for
	// generated code.
	Header any

	storage *storage // nil unless it has that of a released function
}

// A Block is a basic block.
type Block struct {
	Name    string // what follows "bb.N" in MIR, or an assembly label
	LiveIns []isa.Reg
	Succs   []int
	Weights []uint32 // branch probabilities, one for each successor, or none
	Instrs  []Instr
}

// A StackObject is a slot in each lane's frame.
type StackObject struct {
	Name        string
	Size, Align int
	Offset      int
	Fixed       bool // placed by the calling convention
	Placed      bool // Offset is where it will be once the frame is laid out
	Spill       bool
	HoldsSGPRs  bool // MIR's "stack-id: sgpr-spill"
}

// NewFunction starts a function with one empty block.
func NewFunction(name string, t isa.Target) *Function {
	return &Function{Name: name, Target: t, Mode: isa.DefaultMode, ABI: &plainABI, Blocks: make([]Block, 1), TracksLiveness: true, storage: reusedStorage()}
}

// NewVReg adds a virtual register.
func (f *Function) NewVReg(class *isa.Class) isa.Reg {
	f.VRegs = append(f.VRegs, class)
	return isa.Virt(len(f.VRegs) - 1)
}

// File is the bank that r is in, or will be allocated in.
func (f *Function) File(r isa.Reg) isa.File {
	if r.IsVirtual() {
		return f.VRegs[r.Index].File
	}
	return r.File
}

// IsVector reports whether o is a register with a value in each lane.
func (f *Function) IsVector(o Operand) bool { return o.IsReg() && f.File(o.Reg) >= isa.VGPR }

// Words is the size of the register operand o.
func (f *Function) Words(o Operand) int {
	switch {
	case !o.IsVirtual():
		return int(o.Reg.Words)
	case o.Sub.IsWhole():
		return f.VRegs[o.Reg.Index].Words
	}
	return int(o.Sub.Words)
}

// IsComment reports whether in is inline assembly that holds only comments. MIR
// spells a line break \0A and a tab \09.
func (f *Function) IsComment(in *Instr) bool {
	if in.Op.Kind != isa.InlineAsm || len(in.Ops) == 0 || in.Ops[0].Kind != Symbolic {
		return false
	}
	for line := range strings.SplitSeq(strings.Trim(f.Symbols[in.Ops[0].Imm].Text, `&"`), `\0A`) {
		line = strings.TrimSpace(strings.ReplaceAll(line, `\09`, ""))
		if line != "" && line[0] != ';' && !strings.HasPrefix(line, "//") {
			return false
		}
	}
	return true
}

// NumInstrs counts the instructions.
func (f *Function) NumInstrs() int {
	n := 0
	for i := range f.Blocks {
		n += len(f.Blocks[i].Instrs)
	}
	return n
}

// HasVirtuals reports whether any operand is a virtual register.
func (f *Function) HasVirtuals() bool {
	for _, in := range f.Instrs {
		if slices.ContainsFunc(in.Ops, func(o Operand) bool { return o.IsVirtual() }) {
			return true
		}
	}
	return false
}

// Instrs yields every instruction in layout order, with the index of its block.
func (f *Function) Instrs(yield func(block int, in *Instr) bool) {
	for b := range f.Blocks {
		instrs := f.Blocks[b].Instrs
		for i := range instrs {
			if !yield(b, &instrs[i]) {
				return
			}
		}
	}
}

// FirstTerminator is the index at which b's terminators start.
func (b *Block) FirstTerminator() int {
	i := len(b.Instrs)
	for i > 0 && b.Instrs[i-1].IsTerminator() {
		i--
	}
	return i
}

// FirstNonPhi is the index of the first instruction that is no PHI.
func (b *Block) FirstNonPhi() int {
	i := 0
	for i < len(b.Instrs) && b.Instrs[i].Op.Kind == isa.Phi {
		i++
	}
	return i
}

// FallsThrough reports whether execution can run off the end of b.
func (b *Block) FallsThrough() bool {
	return len(b.Instrs) == 0 || !b.Instrs[len(b.Instrs)-1].EndsFlow()
}

// BranchSuccs works out the successors of block b from its branches, in the
// order that LLVM's reader would.
func (f *Function) BranchSuccs(b int) []int {
	var succs []int
	add := func(block int) {
		if !slices.Contains(succs, block) {
			succs = append(succs, block)
		}
	}
	block := &f.Blocks[b]
	for i := range block.Instrs {
		if target := block.Instrs[i].Arg(isa.Destination); target != nil && target.Kind == BlockRef {
			add(int(target.Imm))
		}
	}
	if block.FallsThrough() && b+1 < len(f.Blocks) {
		add(b + 1)
	}
	return succs
}
