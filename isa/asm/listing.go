package asm

import (
	"strconv"
	"strings"

	"github.com/gcnsim/gcnsim/isa/prog"
)

// A listing is a file sorted into statements, labels, data and descriptors.
// Operands are read later: that takes the wave size, which a kernel's
// descriptor gives only after its code.
type listing struct {
	symbols
	statements []statement
	labels     []*label // in the order of the file
	byName     map[string]*label
	numbered   map[string][]*label // labels such as "1:", which may be defined again
	addresses  map[uint64]int      // in a disassembly: the statement at each address
	declared   map[string]bool     // the names of functions

	section     *section
	sections    map[string]*section
	dataBytes   int
	descriptors map[string]*descriptor
	metadata    metadata

	processor      string
	processorPos   prog.Pos
	version        int      // of the code object; 0 if not stated
	needsExpansion prog.Pos // the first directive that is llvm-mc's work

	open   *descriptor // the one being read
	inYAML *strings.Builder
}

// A statement is an instruction whose operands are yet to be read.
type statement struct {
	mnemonic string
	pos      prog.Pos
	operands cursor

	// A disassembly gives these.
	address    uint64
	hasAddress bool
	relocated  *prog.Symbol // what its literal stands for
}

// A label names a statement, or a place in a section's data, or both.
type label struct {
	name      string
	statement int // -1 outside code
	section   *section
	offset    int
	address   uint64 // in a disassembly
}

func scanListing(text string) *listing {
	l := &listing{
		definitions: map[string][]*definition{},
		byName:      map[string]*label{}, numbered: map[string][]*label{}, addresses: map[uint64]int{}, declared: map[string]bool{},
		sections: map[string]*section{}, descriptors: map[string]*descriptor{},
	}
	// Growing into the limit would take more than twice the memory.
	l.statements = make([]statement, 0, min(strings.Count(text, "\n")+1, MaxStatements))
	l.enterSection(".text", false)
	var number int32
	inComment := false
	for line := range strings.Lines(text) {
		number++
		if line = strings.TrimRight(line, "\r\n"); l.inYAML != nil {
			l.metadataLine(line)
			continue
		}
		var code, comment string
		code, comment, inComment = blankComments(line, inComment)
		l.line(&cursor{text: code, line: number}, comment)
	}
	if l.needsExpansion.Line == 0 && (l.open != nil || l.inYAML != nil || inComment) {
		fail(prog.Pos{Line: number, Column: 1}, "the file ends inside a comment, a kernel descriptor or metadata")
	}
	return l
}

func (l *listing) line(c *cursor, comment string) {
	switch {
	case c.atEnd():
	case l.needsExpansion.Line != 0:
		l.targetDirective(c.word(), c) // all else may be the body of a macro
	case l.open != nil:
		l.descriptorLine(c)
	case l.disassemblyHeading(c):
	default:
		l.labelledStatement(c, comment)
	}
}

func (l *listing) labelledStatement(c *cursor, comment string) {
	for !c.atEnd() {
		pos, name := c.pos(), c.name()
		switch {
		case len(l.statements)+len(l.labels)+l.numDefinitions >= MaxStatements:
			fail(pos, "more instructions, labels and symbols than the limit of %d", MaxStatements)
		case name == "":
			c.unexpected("an instruction, a label or a directive")
		case c.accept(":"):
			l.addLabel(name, pos)
			continue
		case c.accept("="):
			l.define(name, *c)
		case !l.section.isCode && l.addDisassembledData(c, comment):
		case name[0] == '.':
			l.directive(name, pos, c, comment)
		case !l.section.isCode:
			fail(pos, "an instruction in a data section")
		default:
			l.addStatement(strings.ToLower(name), pos, c, comment)
		}
		return
	}
}

func (l *listing) addStatement(mnemonic string, pos prog.Pos, c *cursor, comment string) {
	s := statement{mnemonic: mnemonic, pos: pos, operands: *c}
	if s.address, _, s.hasAddress = encodingIn(comment); s.hasAddress {
		l.addresses[s.address] = len(l.statements)
	}
	l.statements = append(l.statements, s)
}

func (l *listing) addLabel(name string, pos prog.Pos) *label {
	added := &label{name: name, statement: -1, section: l.section, offset: len(l.section.data)}
	if l.section.isCode {
		added.statement = len(l.statements)
	}
	switch {
	case isDigit(name[0]):
		l.numbered[name] = append(l.numbered[name], added)
	case l.byName[name] != nil:
		fail(pos, "the label %q is defined twice", name)
	default:
		l.byName[name] = added
	}
	l.labels = append(l.labels, added)
	return added
}

func (l *listing) directive(name string, pos prog.Pos, c *cursor, comment string) {
	switch name {
	case ".text", ".data", ".rodata", ".bss", ".hsatext":
		l.enterSection(name, false)
	case ".section":
		l.enterSection(c.name(), strings.Contains(c.rest(), `"ax`) || strings.Contains(c.rest(), "#execinstr"))
	case ".set", ".equ", ".equiv":
		symbol := c.name()
		c.expect(",")
		l.define(symbol, *c)
	case ".type":
		if symbol := c.name(); strings.Contains(c.rest(), "function") {
			l.declared[symbol] = true
		}
	case ".amdgpu_hsa_kernel":
		l.declared[c.name()] = true
	case ".amdhsa_kernel":
		l.openDescriptor(c.name(), pos, false)
	case ".amd_kernel_code_t":
		if len(l.labels) == 0 {
			fail(pos, "%s must follow the label of its kernel", name)
		}
		l.openDescriptor(l.labels[len(l.labels)-1].name, pos, true)
	case ".amdgpu_metadata", ".amd_amdgpu_hsa_metadata", ".amdgpu_pal_metadata":
		l.inYAML, l.metadata.pos = new(strings.Builder), pos
	case ".amdhsa_code_object_version", ".hsa_code_object_version":
		l.version = int(l.integer(c))
	case ".p2align", ".p2alignl", ".p2alignw", ".align", ".balign":
		l.align(name, c)
	case ".macro", ".rept", ".irp", ".irpc", ".include", ".incbin", ".altmacro", ".pushsection", ".previous", ".subsection":
		l.needsExpansion = pos
	default:
		switch {
		case strings.HasPrefix(name, ".if"):
			l.needsExpansion = pos
		case l.dataDirective(name, c):
			if l.section.isCode {
				l.addStatement(name, pos, c, comment)
			}
		case !l.targetDirective(name, c) && !isInert(name):
			fail(pos, "unknown directive %s", name)
		}
	}
}

func (l *listing) targetDirective(name string, c *cursor) (found bool) {
	switch name {
	case ".amdgcn_target", ".amd_amdgpu_isa":
		l.processorPos = c.pos()
		l.processor = processorIn(c.name())
	case ".hsa_code_object_isa":
		if l.processorPos = c.pos(); !c.atEnd() {
			l.processor = "gfx" + strconv.FormatInt(l.integer(c), 10)
			for range 2 {
				c.expect(",")
				l.processor += strconv.FormatInt(l.integer(c), 16)
			}
		}
	default:
		return false
	}
	return true
}

// processorIn finds the processor in a name such as amdgcn-amd-amdhsa--gfx90a:xnack+.
func processorIn(targetID string) string {
	const partsOfTriple = 4
	parts := strings.SplitN(targetID, "-", partsOfTriple+1)
	name, _, _ := strings.Cut(parts[len(parts)-1], ":")
	name, _, _ = strings.Cut(name, "+")
	return name
}

// isInert reports whether a directive has no bearing on what code does.
func isInert(name string) bool {
	switch name {
	case ".globl", ".global", ".weak", ".local", ".hidden", ".protected", ".internal", ".size", ".ident", ".file", ".loc",
		".addrsig", ".addrsig_sym", ".comm", ".lcomm", ".amdgpu_lds", ".amd_amdgpu_pal_metadata", ".uleb128", ".sleb128", ".end":
		return true
	}
	return strings.HasPrefix(name, ".cfi_")
}
