package mir

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// header prints what prog.Function holds from there, so that changes show, and
// the other sections as they were read.
func (p *printer) header(name string) {
	p.put("name: ", yamlString(name), "\n")
	if p.f.TracksLiveness {
		p.put("tracksRegLiveness: true\n")
	}
	stackIsAsRead := slices.Equal(p.f.Stack, p.h.stack)
	for _, s := range p.h.sections {
		switch s.key {
		case "name", "tracksRegLiveness", "registers", "liveins", "machineFunctionInfo", "body":
		case "isSSA", "noPhis", "noVRegs":
			// llc works out what holds, and rejects a claim that a change has made false.
			if s.value() == "false" {
				p.putKnownKeys(s.asYAML())
			}
		case "stack", "fixedStack":
			if stackIsAsRead {
				p.putKnownKeys(s.asYAML())
			}
		default:
			p.putKnownKeys(s.asYAML())
		}
	}
	if !stackIsAsRead {
		p.stack("fixedStack", true)
		p.stack("stack", false)
	}
	p.registers()
	p.liveIns()
	p.info()
}

func yamlString(text string) string {
	if isKey(text) && text[0] != '-' && !strings.EqualFold(text, "null") {
		return text
	}
	return strconv.Quote(text)
}

// putKnownKeys prints YAML without the keys that the version would reject.
func (p *printer) putKnownKeys(text string) {
	skipBelow := -1
	for line := range strings.Lines(text) {
		content := strings.TrimLeft(line, " -")
		indent := len(line) - len(content)
		if skipBelow >= 0 && indent > skipBelow {
			continue
		}
		key, value, _ := strings.Cut(content, ":")
		value = strings.TrimSpace(value)
		isEmptyPoint := strings.HasSuffix(key, "Point") && (value == "''" || value == "[]") // a string before it became a list
		if skipBelow = indent; knowsKey(p.llvm, key) && !isEmptyPoint {
			skipBelow = -1
			p.put(strings.TrimSuffix(line, "\n"), "\n")
		}
	}
}

// stackID keeps the numbers that the file had, since memory operands use them.
func (p *printer) stackID(slot int) int {
	switch ids := p.h.stackIDs; {
	case slot < len(ids):
		return ids[slot]
	case len(ids) > 0:
		return slices.Max(ids) + 1 + slot
	}
	return slot
}

func (p *printer) stack(key string, fixed bool) {
	heading := key + ":\n"
	for slot, object := range p.f.Stack {
		if object.Fixed != fixed {
			continue
		}
		p.printf("%s  - { id: %d, offset: %d, size: %d, alignment: %d", heading, p.stackID(slot), object.Offset, object.Size, max(object.Align, 1))
		heading = ""
		if object.Name != "" && slot < len(p.h.stack) && p.h.stack[slot].Name == object.Name { // it must name an alloca
			p.put(", name: ", yamlString(object.Name))
		}
		if object.Spill {
			p.put(", type: spill-slot")
		}
		if object.HoldsSGPRs {
			p.put(", stack-id: sgpr-spill")
		}
		p.put(" }\n")
	}
}

// exists reports whether a register that the header names is still there.
func (p *printer) exists(reg isa.Reg) bool { return reg.IsPhysical() || p.classOf(reg) != nil }

func (p *printer) registers() {
	heading := "registers:\n"
	for _, reg := range p.h.declared {
		if !p.exists(reg) {
			continue
		}
		p.put(heading, "  - { id: ")
		p.putInt(int(reg.Index))
		p.put(", class: ", className(p.classOf(reg), p.llvm))
		if notes := p.h.vregs[reg.Index]; notes != nil {
			if p.exists(notes.preferred) {
				p.printf(", preferred-register: '%s'", notes.preferred)
			}
			if len(notes.flags) > 0 && p.llvm >= vregFlagsSince {
				p.put(", flags: [ ", strings.Join(notes.flags, ", "), " ]")
			}
		}
		p.put(" }\n")
		heading = ""
	}
}

func (p *printer) liveIns() {
	if len(p.f.ABI.LiveIns) > 0 {
		p.put("liveins:\n")
	}
	for i, reg := range p.f.ABI.LiveIns {
		p.printf("  - { reg: '%s'", reg)
		if i < len(p.h.liveIns) && p.h.liveIns[i].reg == reg && p.exists(p.h.liveIns[i].virtual) {
			virtual := p.h.liveIns[i].virtual
			if notes := p.h.vregs[virtual.Index]; notes != nil && notes.name != "" {
				p.put(", virtual-reg: '%", notes.name, "'")
			} else {
				p.printf(", virtual-reg: '%s'", virtual)
			}
		}
		p.put(" }\n")
	}
}

// info prints machineFunctionInfo: as it was read, but for what has changed.
func (p *printer) info() {
	const key = "machineFunctionInfo"
	text, changed := p.h.sections.find(key).asYAML(), p.changedInfo()
	if len(changed) == 0 {
		p.putKnownKeys(text)
		return
	}
	var old map[string]map[string]yaml.Node
	if text != "" {
		if err := yaml.Unmarshal([]byte(text), &old); err != nil {
			p.refuse("%s of %s: %w", key, p.f.Name, err)
		}
	}
	merged := key + ":\n"
	for _, entry := range changed {
		name, _, _ := strings.Cut(entry, ":")
		delete(old[key], name)
		merged += "  " + entry + "\n"
	}
	if len(old[key]) > 0 {
		kept, err := yaml.Marshal(old[key])
		p.err = cmp.Or(p.err, err)
		for line := range strings.Lines(string(kept)) {
			merged += "  " + line
		}
	}
	p.putKnownKeys(merged)
}

// changedInfo lists the entries in which the function differs from its header.
func (p *printer) changedInfo() (entries []string) {
	abi, read := p.f.ABI, cmp.Or(p.h.info, &functionInfo{mode: isa.DefaultMode})
	if abi.Convention != prog.Callable && p.h.definition == nil {
		entries = append(entries, "isEntryFunction: true")
	}
	if abi.LDSBytes != read.ldsBytes {
		entries = append(entries, "ldsSize: "+strconv.Itoa(abi.LDSBytes))
	}
	register := func(key string, now, then isa.Reg) {
		if now != then && now.IsPhysical() {
			entries = append(entries, key+": '"+now.String()+"'")
		}
	}
	register("scratchRSrcReg", abi.ScratchRsrc, read.scratchRsrc)
	register("stackPtrOffsetReg", abi.StackPointer, read.stackPointer)
	register("frameOffsetReg", abi.FramePointer, read.framePointer)
	if len(abi.Preloads) > 0 && !slices.Equal(abi.Preloads, read.preloads) {
		entry := "argumentInfo:"
		for _, preload := range abi.Preloads {
			entry += "\n    " + preloadKeys[preload.What] + ": { reg: '" + preload.Reg.String() + "'"
			if preload.Mask != 0 {
				entry += ", mask: " + strconv.Itoa(int(preload.Mask))
			}
			entry += " }"
		}
		entries = append(entries, entry)
	}
	// llc takes the mode from this section alone, and Read does where there is one.
	if p.f.Mode != read.mode || p.h.info == nil && p.h.definition != nil && p.f.Mode != p.h.definition.Mode() {
		entry := "mode:"
		for _, field := range modeKeys {
			entry += "\n    " + field.key + ": " + strconv.FormatBool(p.f.Mode&field.bits != 0)
		}
		entries = append(entries, entry)
	}
	return entries
}
