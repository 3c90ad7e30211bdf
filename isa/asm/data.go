package asm

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"

	"github.com/gcnsim/gcnsim/isa/prog"
)

// A section collects the bytes of its data directives.
type section struct {
	isCode, isLoaded bool
	data             []byte
	holes            []int // the offsets of values that only a linker knows
}

func (l *listing) enterSection(name string, executable bool) {
	if l.sections[name] == nil {
		isCode := executable || strings.HasPrefix(name, ".text") || name == ".hsatext"
		isLoaded := !strings.HasPrefix(name, ".debug") && !strings.HasPrefix(name, ".AMDGPU")
		l.sections[name] = &section{isCode: isCode, isLoaded: isLoaded}
	}
	l.section = l.sections[name]
}

var integerSizes = map[string]int{".byte": 1, ".short": 2, ".hword": 2, ".2byte": 2, ".long": 4, ".int": 4, ".4byte": 4, ".quad": 8, ".8byte": 8}

// dataDirective reads a directive that emits bytes, if name is one.
func (l *listing) dataDirective(name string, operands *cursor) (found bool) {
	c := *operands
	switch name {
	case ".zero", ".space", ".skip":
		l.repeat(&c, l.integerIn(&c, 0, MaxDataBytes), 1, l.optional(&c, 0))
	case ".fill":
		l.repeat(&c, l.integerIn(&c, 0, MaxDataBytes), int(min(max(l.optional(&c, 1), 0), 8)), l.optional(&c, 0))
	case ".ascii", ".asciz", ".string":
		for more := true; more; more = c.accept(",") {
			if l.emit(&c, []byte(c.name())); name != ".ascii" {
				l.emit(&c, []byte{0})
			}
		}
	case ".float", ".single", ".double":
		for more := true; more; more = c.accept(",") {
			l.emitFloat(&c, name == ".double")
		}
	default:
		size := integerSizes[name]
		for more := size != 0; more; more = c.accept(",") {
			n := l.expression(&c)
			if n.needs != "" {
				l.section.holes = append(l.section.holes, len(l.section.data))
			}
			l.repeat(&c, 1, size, n.value)
		}
		return size != 0
	}
	return true
}

// align pads data. In code it would add only instructions that do nothing.
func (l *listing) align(name string, c *cursor) {
	const maxPower = 16
	boundary := l.integerIn(c, 0, 1<<maxPower)
	if strings.HasPrefix(name, ".p2align") {
		boundary = 1 << min(boundary, maxPower)
	}
	if boundary > 0 && !l.section.isCode {
		l.repeat(c, (boundary-int64(len(l.section.data))%boundary)%boundary, 1, 0)
	}
}

func (l *listing) optional(c *cursor, otherwise int64) int64 {
	if c.accept(",") {
		return l.integer(c)
	}
	return otherwise
}

func (l *listing) emitFloat(c *cursor, isDouble bool) {
	value, ok := c.float()
	if !ok {
		value = float64(l.integer(c))
	}
	if isDouble {
		l.repeat(c, 1, 8, int64(math.Float64bits(value)))
	} else {
		l.repeat(c, 1, 4, int64(math.Float32bits(float32(value))))
	}
}

func (l *listing) repeat(c *cursor, count int64, size int, value int64) {
	element := binary.LittleEndian.AppendUint64(nil, uint64(value))[:size]
	for i := int64(0); i < count && size > 0; i++ {
		l.emit(c, element)
	}
}

func (l *listing) emit(c *cursor, data []byte) {
	if !l.section.isLoaded {
		return
	}
	if l.dataBytes += len(data); l.dataBytes > MaxDataBytes {
		fail(c.pos(), "more data than the limit of %d MiB", MaxDataBytes>>20)
	}
	l.section.data = append(l.section.data, data...)
}

// globals gives each label of data the bytes up to the next label that has
// some. A table of addresses is left out: its contents are not known.
func (l *listing) globals() []prog.Global {
	var globals []prog.Global
	type extent struct{ start, end int }
	following := map[*section]extent{}
	for _, at := range slices.Backward(l.labels) {
		s := at.section
		e, ok := following[s]
		if !ok {
			e = extent{len(s.data), len(s.data)}
		}
		if at.offset < e.start {
			e = extent{at.offset, e.start}
		}
		following[s] = e
		hole, _ := slices.BinarySearch(s.holes, e.start)
		isKnown := hole == len(s.holes) || s.holes[hole] >= e.end
		isData := !s.isCode || at.statement < len(l.statements) && l.statements[at.statement].isData() && !l.declared[at.name]
		if e.end > e.start && isKnown && isData {
			globals = append(globals, prog.Global{Name: at.name, Data: s.data[e.start:e.end:e.end]})
		}
	}
	slices.Reverse(globals)
	return globals
}

func (s *statement) isData() bool { return s.mnemonic[0] == '.' }
