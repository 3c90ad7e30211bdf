package bisect

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A writer makes lines of IR.
type writer struct {
	strings.Builder
	values int
}

func (w *writer) line(format string, args ...any) { fmt.Fprintf(w, format+"\n", args...) }

// value writes an instruction, and gives the name of its result.
func (w *writer) value(format string, args ...any) string {
	w.values++
	name := "%gcnsim." + strconv.Itoa(w.values)
	w.line("%s = %s", name, fmt.Sprintf(format, args...))
	return name
}

var divisions = []string{"udiv", "sdiv", "urem", "srem"}

// binary gives the parts of an instruction on two integers that are no vectors.
func (in instruction) binary() (typ, a, b string, ok bool) {
	const widest = 128
	if len(in.rest) != 4 || in.rest[0][0] != 'i' || in.rest[2] != "," || elementBits(in.rest[0]) > widest {
		return "", "", "", false
	}
	return in.rest[0], in.rest[1], in.rest[3], true
}

// flagsHold writes the tests of an instruction's flags. The value is its result without them.
func (w *writer) flagsHold(in instruction, value string) (conditions []string) {
	typ, a, b, _ := in.binary()
	for _, flag := range in.flags {
		var holds string
		switch extend := map[string]string{"nuw": "zext", "nsw": "sext"}[flag]; {
		case extend != "":
			wide := func(x string) string { return w.value("%s %s %s to i256", extend, typ, x) }
			holds = w.value("icmp eq i256 %s, %s", w.value("%s i256 %s, %s", in.opcode, wide(a), wide(b)), wide(value))
		case flag == "disjoint":
			holds = w.value("icmp eq %s %s, 0", typ, w.value("and %s %s, %s", typ, a, b))
		case slices.Contains(shifts, in.opcode):
			holds = w.value("icmp eq %s %s, %s", typ, w.value("shl %s %s, %s", typ, value, b), a)
		default:
			holds = w.value("icmp eq %s %s, %s", typ, w.value("mul %s %s, %s", typ, value, b), a)
		}
		conditions = append(conditions, holds)
	}
	return conditions
}

// explicitPoison writes an instruction with what its flags mean spelled out,
// because the constant folder ignores them.
func (w *writer) explicitPoison(in instruction) (ok bool) {
	typ, a, b, ok := in.binary()
	if !ok {
		return false
	}
	value := w.value("%s %s %s, %s", in.opcode, typ, a, b)
	for _, holds := range w.flagsHold(in, value) {
		value = w.value("select i1 %s, %s %s, %s poison", holds, typ, value, typ)
	}
	w.line("%s = or %s %s, 0", in.result, typ, value)
	return true
}

// guarded writes an instruction that is not total so that the program gives up
// wherever it would make poison.
func (w *writer) guarded(in instruction) (ok bool) {
	require := func(conditions ...string) {
		for _, holds := range conditions {
			w.line("call void @require(i1 %s)", holds)
		}
	}
	typ, a, b, isBinary := in.binary()
	switch {
	case in.opcode == "zext" && len(in.rest) == 4 && in.rest[0][0] == 'i': // nneg
		require(w.value("icmp sge %s %s, 0", in.rest[0], in.rest[1]))
		w.line("%s = zext %s", in.result, strings.Join(in.rest, " "))
		return true
	case !isBinary:
		return false
	case slices.Contains(shifts, in.opcode):
		require(w.value("icmp ult %s %s, %d", typ, b, elementBits(typ)))
	case in.opcode == "udiv" || in.opcode == "urem":
		require(w.value("icmp ne %s %s, 0", typ, b))
	case slices.Contains(divisions, in.opcode):
		require(w.value("icmp ugt %s %s, 1", typ, w.value("add %s %s, 1", typ, b))) // neither 0 nor -1
	case !slices.Contains(totalOpcodes, in.opcode):
		return false
	}
	w.line("%s = %s %s %s, %s", in.result, in.opcode, typ, a, b)
	require(w.flagsHold(in, in.result)...)
	return true
}
