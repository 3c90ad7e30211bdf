package main

import (
	"fmt"

	"github.com/gcnsim/gcnsim/isa/lane"
)

// A kernel walks the wave from its last lanes to its first. AX is the Call, DI
// the destination, CX the first lane of this trip, R11 points at that lane's
// bit of the condition, and R12 collects the flags.
var sourceRegisters = [...]string{lane.A: "R8", lane.B: "R9", lane.C: "R10"}

// maxUnrolledLines keeps the long kernels from crowding the instruction cache.
const maxUnrolledLines = 14

// maxFrame is what a function may use of the stack without checking that it is there.
const maxFrame = 640

// writeAssembly numbers the kernels that every unit can compute, and writes them.
func writeAssembly(kernels []*kernel) []byte {
	var out, table listing
	pool := &constantPool{names: map[[16]uint32]string{}}
	rows := 0
	for _, k := range kernels {
		var text listing
		if !k.vector || !writeKernel(&text, k.Code, units[0], pool) || !writeKernel(&text, k.Code, units[1], pool) {
			continue
		}
		out.line("%s", &text)
		for i, u := range units {
			table.line("DATA kernels<>+%d(SB)/8, $%s(SB)", 8*(len(units)*rows+i), u.symbol(k.Code))
		}
		rows++
		k.native = rows
	}
	return fmt.Appendf(nil, `%s#include "textflag.h"
#include "go_asm.h"

%s%s%sGLOBL kernels<>(SB), RODATA|NOPTR, $%d

// func kernelAddress(index int) uintptr
TEXT ·kernelAddress(SB), NOSPLIT, $0-16
	MOVQ index+0(FP), AX
	LEAQ kernels<>(SB), BX
	MOVQ (BX)(AX*8), AX
	MOVQ AX, ret+8(FP)
	RET
`, banner, &pool.data, &out, &table, 8*len(units)*rows)
}

func (u *unit) symbol(code *lane.Code) string { return fmt.Sprintf("%s_%016x<>", u.name, code.Hash) }

// writeKernel writes the target of a jump from dispatch, whose arguments it takes over.
func writeKernel(out *listing, code *lane.Code, u *unit, pool *constantPool) (ok bool) {
	body, frame := chunkBody(code, u, pool, 0)
	if body == nil || frame > maxFrame {
		return false
	}
	trip := u.lanes
	for short := len(body) <= maxUnrolledLines; short && trip < 32; trip += u.lanes {
		more, _ := chunkBody(code, u, pool, trip)
		body = append(more, body...)
	}
	hasCond, hasFlag := code.Params[lane.M] != 0, code.Flag != lane.Absent
	when := func(wanted bool, format string, args ...any) {
		if wanted {
			out.line("\t"+format, args...)
		}
	}
	out.line("TEXT %s(SB), NOSPLIT, $%d-32", u.symbol(code), frame)
	when(true, "MOVQ Call_lanes(AX), CX")
	when(code.Value != lane.Absent, "MOVQ dst+8(FP), DI")
	for p, register := range sourceRegisters {
		when(code.Params[p] != 0, "MOVQ Call_%s(AX), %s", paramNames[p], register)
	}
	when(hasCond, "MOVQ CX, BX\n\tSHRQ $3, BX\n\tLEAQ cond+16(FP), R11\n\tADDQ BX, R11")
	when(hasFlag, "XORL R12, R12")
	out.line("trip:\n\tSUBQ $%d, CX", trip)
	when(hasCond, "SUBQ $%d, R11", trip/8)
	for _, line := range body {
		out.line("\t%s", line)
	}
	out.line("\tTESTQ CX, CX\n\tJNZ trip")
	when(hasFlag, "MOVQ R12, flags+24(FP)")
	out.line("\tVZEROUPPER\n\tRET")
	return true
}

// chunkBody computes one vector register's worth of lanes, starting that many
// lanes into the trip. It is nil if the unit lacks a primitive.
func chunkBody(code *lane.Code, u *unit, pool *constantPool, first int) (lines []string, frame int) {
	g := &graph{unit: u, pool: pool, nodes: map[node]*node{}, computed: map[value]floats{}}
	address := func(base string, word int) string { return fmt.Sprintf("%d(%s)(CX*4)", 256*word+4*first, base) }
	values := make([]value, len(code.Steps))
	for i, step := range code.Steps {
		var ok bool
		if values[i], ok = g.step(step, values, first, address); !ok {
			return nil, 0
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
