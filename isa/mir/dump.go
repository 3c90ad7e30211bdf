package mir

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// A Dump is one function after one pass, as llc's -print-changed and
// -print-after-all show it. That is debug text, which llc cannot read back.
type Dump struct {
	Function string
	Pass     string // as llc's options spell it

	properties string
	text       string
}

const (
	dumpBanner = "*** IR Dump After "
	dumpStart  = "\n# Machine code for function "
	dumpEnd    = "\n# End machine code for function "
)

var bannerParts = regexp.MustCompile(`^(.*?) \(([\w-]*)\) (?:on .* )?\*\*\*:?$`)

// SplitDumps finds the machine functions in what llc wrote to standard error,
// and lists each one's dumps in order. It leaves out those that show no change.
func SplitDumps(text string) map[string][]Dump {
	dumps := map[string][]Dump{}
	for {
		before, rest, _ := strings.Cut(text, dumpStart)
		body, rest, complete := strings.Cut(rest, dumpEnd)
		if !complete {
			return dumps
		}
		text = rest
		_, banner, _ := strings.Cut(before[strings.LastIndexByte(before, '\n')+1:], dumpBanner)
		parts := bannerParts.FindStringSubmatch(banner)
		heading, body, _ := strings.Cut(body, "\n")
		colon := strings.LastIndexByte(heading, ':')
		if parts == nil || colon < 0 {
			continue // the verifier prints functions too
		}
		d := Dump{Function: heading[:colon], Pass: cmp.Or(parts[2], parts[1]), properties: heading[colon:], text: body}
		if earlier := dumps[d.Function]; len(earlier) == 0 || earlier[len(earlier)-1].text != d.text {
			dumps[d.Function] = append(earlier, d)
		}
	}
}

// A DumpReader reads the dumps of one function. It serves one goroutine.
type DumpReader struct {
	model     *prog.Function
	reader    *reader
	dumps     []Dump
	laidOutAt int             // the index of the first dump whose frame is laid out
	offsets   map[int]int     // of the stack objects from then on, by frame index
	masks     map[string]bool // the register masks that instruction selection chose
	maskName  string
	selected  int // how many stack objects it made, fixed ones aside
}

// NewDumpReader prepares to read a function's dumps, of which there is at least
// one. They lack its IR and most of its header. Those come from the model,
// which is the function as Read gives it from -stop-after=finalize-isel.
func NewDumpReader(model *prog.Function, llvm int, dumps []Dump) *DumpReader {
	h := headerOf(model)
	d := &DumpReader{model: model, dumps: dumps, laidOutAt: len(dumps), offsets: map[int]int{}, masks: map[string]bool{}}
	d.reader = newReader("", "", Options{Target: model.Target, Lanes: model.Target.Lanes, LLVM: llvm})
	d.reader.origin, d.reader.shown = h.origin, llvm
	for _, object := range frameObjects(dumps[0].text) {
		d.selected = max(d.selected, object.index+1)
	}
	if i := slices.IndexFunc(dumps, func(dump Dump) bool { return dump.Pass == "prologepilog" || dump.Pass == "prolog-epilog" }); i >= 0 {
		d.laidOutAt = i
		for _, object := range frameObjects(dumps[i].text) {
			if !object.isDead && !object.HoldsSGPRs {
				d.offsets[object.index] = object.Offset
			}
		}
	}
	for _, mask := range registerMask.FindAllString(dumps[0].text, -1) {
		d.masks[mask] = true
	}
	if i := slices.IndexFunc(model.Symbols, func(s prog.Symbol) bool { return strings.HasPrefix(s.Text, "csr_") }); i >= 0 && len(d.masks) == 1 {
		d.maskName = model.Symbols[i].Text
	}
	return d
}

// Read parses the dump with that index. Its errors are of type *prog.Error.
func (d *DumpReader) Read(index int) (f *prog.Function, err error) {
	defer catch(&err)
	dump, r := d.dumps[index], d.reader
	objects := frameObjects(dump.text)
	r.file, r.text, r.placed, r.linesSoFar = "the dump after "+dump.Pass, d.document(dump, objects), 0, 0
	_, documents := r.split()
	f = r.function(documents[0])
	f.Module, f.Compiled, f.Pos = d.model.Module, true, prog.Pos{}
	f.ABI.FrameLaidOut = index >= d.laidOutAt
	h := headerOf(f)
	h.features = headerOf(d.model).features
	for slot, id := range h.stackIDs {
		// Early passes already rely on the distances between some objects, which only the late dumps show.
		if offset, ok := d.offsets[id]; ok && !f.Stack[slot].Fixed {
			f.Stack[slot].Offset, f.Stack[slot].Placed = offset, true
		}
	}
	h.stack = slices.Clone(f.Stack)
	for _, in := range f.Instrs {
		in.Pos = prog.Pos{} // of a text that the user never sees
		// Laying out the frame moves a kernel's scratch descriptor.
		if resource := in.Arg(isa.Resource); resource != nil && resource.Reg.IsPhysical() && !resource.Reg.IsSpecial() && strings.Contains(in.MemRefs, "addrspace 5") {
			f.ABI.ScratchRsrc = resource.Reg
		}
	}
	return f, nil
}

// document turns a dump into MIR.
func (d *DumpReader) document(dump Dump, objects []frameObject) string {
	var out strings.Builder
	out.Grow(2*len(dump.text) + 4096)
	fmt.Fprintf(&out, "name: %s\ntracksRegLiveness: %t\n", yamlString(d.model.Name), strings.Contains(dump.properties, "TracksLiveness"))
	if !strings.Contains(dump.properties, "IsSSA") {
		out.WriteString("isSSA: false\n")
	}
	out.WriteString(headerOf(d.model).sections.find("machineFunctionInfo").text)
	d.writeStack(&out, objects)
	preamble, blocks, _ := strings.Cut("\n"+dump.text, "\nbb.")
	if _, list, ok := strings.Cut(preamble, "Function Live Ins: "); ok {
		out.WriteString("liveins:\n")
		for entry := range strings.SplitSeq(strings.TrimSpace(list), ", ") {
			physical, _, _ := strings.Cut(entry, " in ")
			out.WriteString("  - { reg: '" + physical + "' }\n")
		}
	}
	out.WriteString("body: |\n")
	listsSuccs := true
	for line := range strings.Lines("bb." + blocks) {
		content := trimIndent(line)
		switch {
		case strings.HasPrefix(line, "bb."):
			listsSuccs = false
		case strings.HasPrefix(content, ";"):
			continue
		case !listsSuccs && !strings.HasPrefix(content, "successors:"):
			out.WriteString("    successors:\n") // or the block would seem to fall through
			fallthrough
		default:
			listsSuccs, line = true, d.instruction(line)
		}
		out.WriteString("  ")
		out.WriteString(line)
	}
	return out.String()
}

var (
	registerMask = regexp.MustCompile(`<regmask[^>]*>`)
	asmTraits    = regexp.MustCompile(`"( \[\w+\])+`)
	asmOperand   = regexp.MustCompile(`, \$\d+:\[[^\]]*\]`)
)

// instruction respells what only dumps have. They cut register masks short, and
// printing them whole takes a megabyte each.
func (d *DumpReader) instruction(line string) string {
	if strings.Contains(line, "<regmask") {
		line = registerMask.ReplaceAllStringFunc(line, func(mask string) string {
			if d.masks[mask] && d.maskName != "" {
				return d.maskName
			}
			return "CustomRegMask()"
		})
	}
	if strings.Contains(line, "INLINEASM") {
		line = asmOperand.ReplaceAllString(asmTraits.ReplaceAllString(line, `", 1`), ", 0")
	}
	return line
}

// A frameObject is a line of a dump's "Frame Objects". Fixed ones have negative indices.
type frameObject struct {
	prog.StackObject
	index              int
	isDead, isVariable bool
}

var frameObjectLine = regexp.MustCompile(`^  fi#(-?\d+): (id=\d+ )?(?:(dead)|(?:size=(\d+)|variable sized), align=(\d+)(?:, fixed)?(?:, at location \[SP([-+]\d+)?\])?)`)

func frameObjects(text string) (objects []frameObject) {
	_, list, _ := strings.Cut(text[:max(strings.Index(text, "\nbb."), 0)], "Frame Objects:\n")
	for line := range strings.Lines(list) {
		parts := frameObjectLine.FindStringSubmatch(line)
		if parts == nil {
			break
		}
		number := func(i int) int {
			n, _ := strconv.Atoi(parts[i]) // what is left out is 0
			return n
		}
		objects = append(objects, frameObject{
			Size: number(4), Align: number(5), Offset: number(6), Fixed: number(1) < 0, HoldsSGPRs: parts[2] == "id=1 ",
			index: number(1), isDead: parts[3] != "", isVariable: parts[4] == "",
		})
	}
	return objects
}

func (d *DumpReader) writeStack(out *strings.Builder, objects []frameObject) {
	written := ""
	for _, object := range objects {
		heading, id, more := "stack:\n", object.index, ""
		switch {
		case object.isDead:
			continue
		case object.Fixed:
			heading, id = "fixedStack:\n", object.index-objects[0].index
		case object.isVariable:
			more = ", type: variable-sized"
		case object.HoldsSGPRs:
			more = ", type: spill-slot, stack-id: sgpr-spill"
		case object.index >= d.selected:
			more = ", type: spill-slot"
		}
		if heading != written {
			out.WriteString(heading)
			written = heading
		}
		fmt.Fprintf(out, "  - { id: %d, offset: %d, size: %d, alignment: %d%s }\n", id, object.Offset, object.Size, object.Align, more)
	}
}
