package llvmir

import (
	"encoding/binary"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/x448/float16"

	"github.com/gcnsim/gcnsim/isa/prog"
)

// maxGlobalBytes bounds the data of all of a module's globals.
const maxGlobalBytes = 64 << 20

// Globals gives the variables in global memory that start as plain numbers.
// One that holds an address, or is past the limit of 64 MiB, is left out.
func (m *Module) Globals() []prog.Global {
	var globals []prog.Global
	room := maxGlobalBytes
	for _, line := range m.variables {
		item := items(line)[0]
		start := slices.IndexFunc(item, func(word string) bool { return word == "constant" || word == "global" })
		if start < 0 || start+3 != len(item) || slices.Contains(item, "(3)") {
			continue
		}
		size := m.layout(item[start+1:start+2], 0).size
		if size <= 0 || size > room {
			continue
		}
		room -= size
		if data := make([]byte, size); m.encode(data, item[start+1:], 0) {
			globals = append(globals, prog.Global{Name: Unquote(item[0][1:]), Data: data})
		}
	}
	return globals
}

// encode writes a constant, which comes as its type and its value, over zeros.
func (m *Module) encode(data []byte, constant []string, depth int) (ok bool) {
	if len(constant) != 2 || depth > maxTypeDepth {
		return false
	}
	typ, value := constant[0], constant[1]
	switch {
	case value == "zeroinitializer" || value == "undef" || value == "poison":
		return true
	case strings.HasPrefix(value, `c"`):
		copy(data, Unquote(value[1:]))
		return true
	case strings.HasPrefix(value, "<{"):
		return m.encodeElements(data, inside(inside(value)), true, depth)
	case strings.IndexByte("[<{", value[0]) >= 0:
		return m.encodeElements(data, inside(value), false, depth)
	}
	bits, ok := numberBits(typ, value)
	copy(data, binary.LittleEndian.AppendUint64(nil, bits))
	return ok && len(data) <= 8
}

func (m *Module) encodeElements(data []byte, list string, packed bool, depth int) (ok bool) {
	offset := 0
	for _, item := range items(list) {
		t := m.layout(item[:1], 0)
		if !packed {
			offset = alignUp(offset, t.align)
		}
		if t.size < 0 || t.size > len(data)-offset || !m.encode(data[offset:][:t.size], item, depth+1) {
			return false
		}
		offset += t.size
	}
	return true
}

// numberBits reads a number. IR writes a float as the double of equal value,
// and the 16-bit ones after 0xH or 0xR.
func numberBits(typ, text string) (bits uint64, ok bool) {
	if floatBits[typ] == 0 {
		value, err := strconv.ParseInt(text, 10, 64)
		return uint64(value), err == nil
	}
	value, err := strconv.ParseFloat(text, 64)
	if digits, isHex := strings.CutPrefix(text, "0x"); isHex {
		bits, err = strconv.ParseUint(strings.TrimLeft(digits, "HR"), 16, 64)
		if value = math.Float64frombits(bits); strings.ContainsAny(digits, "HR") {
			return bits, err == nil
		}
	}
	switch typ {
	case "half":
		return uint64(float16.Fromfloat32(float32(value)).Bits()), err == nil
	case "float":
		return uint64(math.Float32bits(float32(value))), err == nil
	}
	return math.Float64bits(value), err == nil && typ == "double"
}
