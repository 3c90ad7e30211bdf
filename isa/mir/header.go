package mir

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/llvmir"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// A header is what a file said about a function beyond what prog.Function
// holds. It never changes once the function is read.
type header struct {
	origin     Origin
	definition *llvmir.Function
	features   string
	sections   document
	info       *functionInfo

	vregs    map[int32]*vregNotes
	subNames map[isa.SubReg]string // those that are not the plain ones
	declared []isa.Reg             // in "registers"
	liveIns  []liveIn
	stack    []prog.StackObject
	stackIDs []int
}

// vregNotes are what few virtual registers have.
type vregNotes struct {
	name      string
	typ       string // of GlobalISel, in its brackets
	preferred isa.Reg
	flags     []string
}

// IsWholeWave reports whether f's header flags a virtual register as one whose inactive lanes matter.
func IsWholeWave(f *prog.Function, r isa.Reg) bool {
	notes := headerOf(f).vregs[r.Index]
	return notes != nil && slices.Contains(notes.flags, "WWM_REG")
}

type liveIn struct{ reg, virtual isa.Reg }

func (h *header) notes(r isa.Reg) *vregNotes {
	if h.vregs == nil {
		h.vregs = map[int32]*vregNotes{}
	}
	if h.vregs[r.Index] == nil {
		h.vregs[r.Index] = &vregNotes{}
	}
	return h.vregs[r.Index]
}

func (r *reader) function(d document) *prog.Function {
	name := d.find("name")
	f := &prog.Function{Name: name.value(), Mode: isa.DefaultMode, ABI: &prog.ABI{}, TracksLiveness: d.find("tracksRegLiveness").value() == "true"}
	if !isKey(f.Name) {
		f.Name = decode[string](r, name)
	}
	if name.text == "" {
		r.failAt(d[0].at, "the function has no name")
	}
	f.Pos = r.position(name.at)
	h := &header{origin: r.origin, definition: r.origin.IR.Function(f.Name), sections: d}
	f.Header = h
	r.chooseTarget(f, h, name.at)
	if h.definition != nil {
		*f.ABI, f.Mode = h.definition.ABI(r.origin.Triple), h.definition.Mode()
	}

	body := d.find("body")
	p := newParser(r, f, h, len(body.text))
	p.readRegisters(d.find("registers"))
	p.readLiveIns(d.find("liveins"))
	p.readStack(d.find("fixedStack"))
	p.readStack(d.find("stack"))
	h.stack = slices.Clone(f.Stack)
	p.readInfo(d.find("machineFunctionInfo"))
	if frame := d.find("frameInfo"); strings.Contains(frame.text, "stackSize") {
		info := decode[struct {
			Size    int  `yaml:"stackSize"`
			LaidOut bool `yaml:"isCalleeSavedInfoValid"`
		}](r, frame)
		f.ABI.StackBytes, f.ABI.FrameLaidOut = info.Size, info.LaidOut
	}
	if style := body.value(); style != "" && style != "''" && style[0] != '|' {
		r.failAt(body.at, "expected \"body: |\", with the blocks on the lines below")
	}
	_, blocks, _ := strings.Cut(body.text, "\n")
	p.body(body.at+len(body.text)-len(blocks), body.at+len(body.text))
	return f
}

// registerIn parses a register that a section names.
func (p *parser) registerIn(s section, name string) isa.Reg {
	switch {
	case name == "":
		return isa.Reg{}
	case name[0] == '%':
		return p.virtual(name[1:], s.at)
	}
	reg, _ := p.physical(strings.TrimPrefix(name, "$"), s.at)
	return reg
}

type registerEntry struct {
	ID        string
	Class     string
	Preferred string `yaml:"preferred-register"`
	Flags     []string
}

func (p *parser) readRegisters(s section) {
	_, list, _ := strings.Cut(s.text, "\n")
	p.h.declared = make([]isa.Reg, 0, strings.Count(list, "\n"))
	isSelected := p.h.sections.find("selected").value() == "true"
	declare := func(entry registerEntry) {
		if isSelected && unmodelledClass.MatchString(entry.Class) {
			return // GlobalISel goes on listing the registers that it has replaced
		}
		reg := p.virtual(entry.ID, s.at)
		p.setClass(reg, entry.Class, s.at)
		p.h.declared = append(p.h.declared, reg)
		if entry.Preferred != "" || len(entry.Flags) > 0 {
			notes := p.h.notes(reg)
			notes.preferred, notes.flags = p.registerIn(s, entry.Preferred), entry.Flags
		}
	}
	// llc lists every register, nearly all in one simple way.
	rest := "registers: " + s.value() + "\n"
	for line := range strings.Lines(list) {
		entry, ok := simpleRegisterEntry(line)
		if !ok {
			break
		}
		declare(entry)
		list = list[len(line):]
	}
	if s.text = rest + list; list != "" || s.value() != "" {
		for _, entry := range decode[[]registerEntry](p.reader, s) {
			declare(entry)
		}
	}
}

func simpleRegisterEntry(line string) (entry registerEntry, ok bool) {
	line, isEntry := strings.CutPrefix(trimIndent(line), "- { id: ")
	entry.ID, line, _ = strings.Cut(line, ", class: ")
	line, isClosed := strings.CutSuffix(line, " }\n")
	entry.Class = strings.TrimSuffix(strings.TrimSuffix(line, ", flags: [  ]"), ", preferred-register: ''")
	return entry, isEntry && isClosed && isKey(entry.ID) && isKey(entry.Class)
}

func (p *parser) readLiveIns(s section) {
	for _, entry := range decode[[]map[string]string](p.reader, s) {
		if in := (liveIn{p.registerIn(s, entry["reg"]), p.registerIn(s, entry["virtual-reg"])}); in.reg.IsPhysical() {
			p.h.liveIns, p.f.ABI.LiveIns = append(p.h.liveIns, in), append(p.f.ABI.LiveIns, in.reg)
		}
	}
}

type stackEntry struct {
	ID, Offset, Size, Alignment int
	Name, Type                  string
	StackID                     string `yaml:"stack-id"`
}

type stackKey struct {
	id    int
	fixed bool
}

func (p *parser) readStack(s section) {
	for _, entry := range decode[[]stackEntry](p.reader, s) {
		key := stackKey{entry.ID, s.key == "fixedStack"}
		if _, taken := p.slots[key]; taken || entry.Size < 0 || entry.Alignment < 0 {
			p.failAt(s.at, "stack object %d is defined twice, or has a negative size or alignment", entry.ID)
		}
		p.addSlot(key, prog.StackObject{
			Name: entry.Name, Size: entry.Size, Align: max(entry.Alignment, 1), Offset: entry.Offset,
			Fixed: key.fixed, Spill: entry.Type == "spill-slot", HoldsSGPRs: entry.StackID == "sgpr-spill" || entry.StackID == "1",
		})
	}
}

func (p *parser) addSlot(key stackKey, object prog.StackObject) {
	if p.slots == nil {
		p.slots = map[stackKey]int{}
	}
	p.slots[key] = len(p.f.Stack)
	p.f.Stack, p.h.stackIDs = append(p.f.Stack, object), append(p.h.stackIDs, key.id)
}

// A functionInfo is what matters of machineFunctionInfo.
type functionInfo struct {
	mode                                    isa.Mode
	ldsBytes                                int
	scratchRsrc, stackPointer, framePointer isa.Reg
	agprCopy                                isa.Reg
	preloads                                []prog.Preloaded
	reserved                                []isa.Reg
}

type infoEntry struct {
	LDSSize      int      `yaml:"ldsSize"`
	ScratchRsrc  string   `yaml:"scratchRSrcReg"`
	StackPointer string   `yaml:"stackPtrOffsetReg"`
	FramePointer string   `yaml:"frameOffsetReg"`
	AGPRCopy     string   `yaml:"vgprForAGPRCopy"`
	ExecCopy     string   `yaml:"sgprForEXECCopy"`
	LongBranch   string   `yaml:"longBranchReservedReg"`
	WholeWave    []string `yaml:"wwmReservedRegs"`
	Spills       []string `yaml:"spillPhysVGPRs"`
	Mode         map[string]bool
	Arguments    map[string]struct {
		Reg  string
		Mask uint32
	} `yaml:"argumentInfo"`
}

var modeKeys = []struct {
	key  string
	bits isa.Mode
}{
	{"ieee", isa.ModeIEEE},
	{"dx10-clamp", isa.ModeDX10Clamp},
	{"fp32-input-denormals", isa.ModeF32DenormalsIn},
	{"fp32-output-denormals", isa.ModeF32DenormalsOut},
	{"fp64-fp16-input-denormals", isa.ModeF64DenormalsIn},
	{"fp64-fp16-output-denormals", isa.ModeF64DenormalsOut},
}

var preloadKeys = [...]string{
	prog.PrivateSegmentBuffer: "privateSegmentBuffer", prog.DispatchPtr: "dispatchPtr", prog.QueuePtr: "queuePtr",
	prog.KernargSegmentPtr: "kernargSegmentPtr", prog.DispatchID: "dispatchID", prog.FlatScratchInit: "flatScratchInit",
	prog.PrivateSegmentSize: "privateSegmentSize", prog.WorkGroupIDX: "workGroupIDX", prog.WorkGroupIDY: "workGroupIDY",
	prog.WorkGroupIDZ: "workGroupIDZ", prog.WorkGroupInfo: "workGroupInfo", prog.PrivateSegmentWaveByteOffset: "privateSegmentWaveByteOffset",
	prog.ImplicitArgPtr: "implicitArgPtr", prog.ImplicitBufferPtr: "implicitBufferPtr", prog.LDSKernelID: "LDSKernelId",
	prog.WorkItemIDX: "workItemIDX", prog.WorkItemIDY: "workItemIDY", prog.WorkItemIDZ: "workItemIDZ",
}

// readInfo lets the section's mode override the IR's even where it leaves the
// mode out, because that is how llc prints the default one.
func (p *parser) readInfo(s section) {
	if s.text == "" {
		return
	}
	info := p.infos[s.text]
	if info == nil {
		info = p.decodeInfo(s)
		p.infos[s.text] = info
	}
	abi := p.f.ABI
	p.h.info, p.f.Mode, abi.LDSBytes, abi.Preloads, abi.Reserved = info, info.mode, info.ldsBytes, info.preloads, info.reserved
	abi.ScratchRsrc, abi.StackPointer, abi.FramePointer, abi.AGPRCopy = info.scratchRsrc, info.stackPointer, info.framePointer, info.agprCopy
	if abi.Convention == prog.Kernel && slices.ContainsFunc(abi.Params, func(p prog.Param) bool { return p.InReg }) {
		abi.PreloadedArguments = preloadedArguments(abi.Preloads)
	}
}

// preloadedArguments are the SGPRs between the other user SGPRs and the work-group's ID.
func preloadedArguments(preloads []prog.Preloaded) isa.Reg {
	first := 0
	for _, p := range preloads {
		if p.What < prog.WorkGroupIDX {
			first = int(p.Reg.End())
		} else if p.Reg.File == isa.SGPR && int(p.Reg.Index) >= first {
			return isa.S(first, int(p.Reg.Index)-first)
		}
	}
	return isa.Reg{}
}

func (p *parser) decodeInfo(s section) *functionInfo {
	entry := decode[infoEntry](p.reader, s)
	chosen := func(name string) isa.Reg {
		if reg := p.registerIn(s, name); reg.IsPhysical() && !reg.IsSpecial() {
			return reg
		}
		return isa.Reg{}
	}
	info := &functionInfo{
		mode: isa.DefaultMode, ldsBytes: entry.LDSSize, agprCopy: chosen(entry.AGPRCopy),
		scratchRsrc: chosen(entry.ScratchRsrc), stackPointer: chosen(entry.StackPointer), framePointer: chosen(entry.FramePointer),
	}
	for _, field := range modeKeys {
		if on, stated := entry.Mode[field.key]; stated && !on {
			info.mode &^= field.bits
		}
	}
	for what, key := range preloadKeys {
		if reg := chosen(entry.Arguments[key].Reg); reg.IsPhysical() {
			info.preloads = append(info.preloads, prog.Preloaded{What: prog.Preload(what), Reg: reg, Mask: entry.Arguments[key].Mask})
		}
	}
	for _, name := range slices.Concat(entry.WholeWave, entry.Spills, []string{entry.AGPRCopy, entry.ExecCopy, entry.LongBranch}) {
		if reg := chosen(name); reg.IsPhysical() {
			info.reserved = append(info.reserved, reg)
		}
	}
	info.preloads, info.reserved = slices.Clip(info.preloads), slices.Clip(info.reserved)
	return info
}

func (p *parser) unsupported(what string) { p.f.Unsupported = cmp.Or(p.f.Unsupported, what) }

// natural parses a number that has no sign.
func natural(text string) (int, bool) {
	if text == "" || !isDigit(text[0]) {
		return 0, false
	}
	n, err := strconv.Atoi(text)
	return n, err == nil
}
