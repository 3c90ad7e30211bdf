package main

import (
	"fmt"

	"github.com/gcnsim/gcnsim/isa/lane"
)

// The registers and the macros are those of step_amd64.h. A vector kernel walks
// the wave from its last lanes to its first. CX is the first lane of this trip,
// R11 points at that lane's bit of the condition, and R12 collects the flags.
var sourceRegisters = [...]string{lane.A: "R8", lane.B: "R9", lane.C: "R10"}

// maxUnrolledLines keeps the long kernels from crowding the instruction cache.
const maxUnrolledLines = 14

// vectorKernel is nil if the unit cannot compute code.
func vectorKernel(code *lane.Code, u *unit, pool *constantPool) (t text) {
	chunk := chunkBody(code, u, pool, 0)
	if chunk == nil || len(chunk.slots)*4*u.lanes > spillBytes {
		return nil
	}
	body, trip := chunk.lines, u.lanes
	for short := len(body) <= maxUnrolledLines; short && trip < 32; trip += u.lanes {
		body = append(chunkBody(code, u, pool, trip).lines, body...)
	}
	hasCond, hasFlag := code.Params[lane.M] != 0, code.Flag != lane.Absent

	t.add("FIND_LANES")
	for p, register := range sourceRegisters {
		t.addIf(code.Params[p] != 0, "MOVL step_%s(SI), %s", paramNames[p], register)
	}
	t.addIf(hasCond, "FIND_CONDITION")
	t.followUndefined(code)
	t.addIf(hasFlag, "UNDEFINE_FLAG")
	t.addIf(code.Value != lane.Absent, "TARGET_%d", code.ValueWidth)
	for p, register := range sourceRegisters {
		t.addIf(code.Params[p] != 0, "LOCATE(%s)", register)
	}

	t = append(t, chunk.preamble...)
	t.add("MOVQ Thread_lanes(AX), CX")
	t.addIf(hasCond, "MOVQ CX, BX; SHRQ $3, BX; ADDQ BX, R11")
	t.addIf(hasFlag, "XORL R12, R12")
	t.add("trip: SUBQ $%d, CX", trip)
	t.addIf(hasCond, "SUBQ $%d, R11", trip/8)
	t = append(t, body...)
	t.add("TESTQ CX, CX; JNZ trip")

	t.addIf(hasFlag, "SET_FLAG")
	t.addIf(code.Value != lane.Absent, "COMMIT(·merge%d)", code.ValueWidth)
	t.addIf(code.Value == lane.Absent, "NEXT")
	return t
}

// followUndefined leaves the undefined lanes of the result's low word in BX, and
// those of its high word and its flag in R12.
func (t *text) followUndefined(code *lane.Code) {
	undefOf := func(p lane.Param, high bool) string {
		if high && code.Params[p] == 64 {
			return fmt.Sprintf("HIGH(%s)", sourceRegisters[p])
		}
		return fmt.Sprintf("LOW(%s)", sourceRegisters[p])
	}
	include := func(high bool, into string) {
		for p, width := range code.Params[:lane.M] {
			t.addIf(width == 64 || width != 0 && !high, "ORQ %s, %s", undefOf(lane.Param(p), high), into)
		}
	}
	needsHigh := code.ValueWidth == 64 || code.Flag != lane.Absent
	switch code.Shape {
	case lane.MixesAll:
		t.addIf(code.Params[lane.M] != 0, "MOVQ DI, BX")
		t.addIf(code.Params[lane.M] == 0, "XORL BX, BX")
		include(false, "BX")
		include(true, "BX")
		t.addIf(needsHigh, "MOVQ BX, R12")
	case lane.CarriesUp:
		t.add("XORL BX, BX")
		include(false, "BX")
		t.add("MOVQ BX, R12")
		include(true, "R12")
	case lane.Copies:
		t.add("MOVQ %s, BX; MOVQ %s, R12", undefOf(lane.A, false), undefOf(lane.A, true))
	case lane.SelectsFirst, lane.SelectsSecond:
		yes, no := lane.A, lane.B
		if code.Shape == lane.SelectsSecond {
			yes, no = no, yes
		}
		t.add("SELECT(%s, %s, BX)", undefOf(yes, false), undefOf(no, false))
		t.addIf(needsHigh, "SELECT(%s, %s, R12)", undefOf(yes, true), undefOf(no, true))
	}
}

// chunkBody computes one vector register's worth of lanes, starting that many
// lanes into the trip. It is nil if the unit lacks a primitive.
func chunkBody(code *lane.Code, u *unit, pool *constantPool, first int) *scheduler {
	g := &graph{unit: u, pool: pool, nodes: map[node]*node{}, computed: map[value]floats{}}
	address := func(base string, word int) string { return fmt.Sprintf("%d(%s)(CX*4)", 256*word+4*first, base) }
	values := make([]value, len(code.Steps))
	for i, step := range code.Steps {
		var ok bool
		if values[i], ok = g.step(step, values, first, address); !ok {
			return nil
		}
	}
	var results []result
	if code.Value != lane.Absent {
		v := values[code.Value]
		results = append(results, result{v.lo, u.move + " %0, " + address("DI", 0)})
		if v.isWide() {
			results = append(results, result{v.hi, u.move + " %0, " + address("DI", 1)})
		}
	}
	if code.Flag != lane.Absent {
		extract := "VMOVMSKPS %0, BX"
		if u.hasMaskRegs {
			extract = "VPMOVD2M %0, K1\nKMOVW K1, BX"
		}
		flag := values[code.Flag].lo
		if inverse := flag.inverse(); inverse != nil { // cheaper to invert as bits
			flag, extract = inverse, fmt.Sprintf("%s\nXORL $%d, BX", extract, 1<<u.lanes-1)
		}
		results = append(results, result{flag, fmt.Sprintf("%s\nSHLQ $%d, R12\nORQ BX, R12", extract, u.lanes)})
	}
	return schedule(u, results)
}

func (g *graph) step(step lane.Step, earlier []value, first int, address func(base string, word int) string) (v value, ok bool) {
	switch {
	case step.Prim != nil:
		var args [3]value
		for n := range step.Prim.Operands {
			args[n] = earlier[step.Args[n]]
		}
		if step.Prim.IsFloat() {
			return g.float(step.Prim, args[0], args[1], args[2])
		}
		return g.integer(step, args[0], args[1], args[2])
	case step.IsParam && step.Width == 1:
		return narrow(g.condition(first)), true
	case step.IsParam:
		base := sourceRegisters[step.Value]
		v = value{g.intern(node{memory: address(base, 0)}), g.intern(node{memory: address(base, 1)})}
	case step.Width == 1:
		v = narrow(g.k(-uint32(step.Value)))
	default:
		v = value{g.k(uint32(step.Value)), g.k(uint32(step.Value >> 32))}
	}
	if step.Width != 64 {
		v.hi = nil
	}
	return v, true
}

// condition expands the bits of the condition mask into lanes.
func (g *graph) condition(first int) *node {
	if g.hasMaskRegs {
		return g.raw(fmt.Sprintf("KMOVW %d(R11), K1\nVPMOVM2D K1, %%d", first/8))
	}
	bit := g.table(func(i int) int { return 1 << i })
	return g.eq(g.and(g.raw(fmt.Sprintf("VPBROADCASTB %d(R11), %%d", first/8)), bit), bit)
}
