package main

import (
	"fmt"
	"math"
	"strings"

	"github.com/gcnsim/gcnsim/isa/lane"
)

// scalarTexts compute a primitive in BX, which starts as its first operand. %1
// and %2 are the others, and %w is the suffix of their size. CX is free.
var scalarTexts = map[*lane.Prim]string{
	lane.Add:    "ADD%w %1, BX",
	lane.Sub:    "SUB%w %1, BX",
	lane.Mul:    "IMUL%w %1, BX",
	lane.And:    "AND%w %1, BX",
	lane.Or:     "OR%w %1, BX",
	lane.Xor:    "XOR%w %1, BX",
	lane.Shl:    "MOVQ %1, CX; SHLX%w CX, BX, BX",
	lane.LShr:   "MOVQ %1, CX; SHRX%w CX, BX, BX",
	lane.AShr:   "MOVQ %1, CX; SARX%w CX, BX, BX",
	lane.Eq:     "CMP%w BX, %1; SETEQ BX; MOVBLZX BX, BX",
	lane.LtU:    "CMP%w BX, %1; SETCS BX; MOVBLZX BX, BX",
	lane.LtS:    "CMP%w BX, %1; SETLT BX; MOVBLZX BX, BX",
	lane.MinU:   "MOVQ %1, CX; CMP%w BX, CX; CMOVQHI CX, BX",
	lane.MaxU:   "MOVQ %1, CX; CMP%w BX, CX; CMOVQCS CX, BX",
	lane.MinS:   "MOVQ %1, CX; CMP%w BX, CX; CMOVQGT CX, BX",
	lane.MaxS:   "MOVQ %1, CX; CMP%w BX, CX; CMOVQLT CX, BX",
	lane.Select: "NEGQ BX; MOVQ %1, CX; XORQ %2, CX; ANDQ CX, BX; XORQ %2, BX",
	lane.ZExt:   "",
	lane.Trunc:  "MOVL BX, BX",

	lane.Reverse:      "BSWAP%w BX; REVERSE_BYTES",
	lane.PopCount:     "POPCNT%w BX, BX",
	lane.LeadingZeros: "LZCNT%w BX, BX",
}

// scalarRegisters hold the first steps. The later ones go where kernels spill.
var scalarRegisters = [...]string{"DI", "R8", "R9", "R10"}

var sizeSuffixes = map[lane.Width]string{1: "L", 32: "L", 64: "Q"}

// scalarKernel is nil if code needs a primitive that scalarText lacks. The kernel
// leaves to its caller an op that reads an undefined bit, unless it only copies.
func scalarKernel(code *lane.Code) (t text) {
	if code.Shape == lane.Copies {
		return text{fmt.Sprintf("COPY_SCALAR(MOV%s)", sizeSuffixes[code.ValueWidth])}
	}
	t.add("FIND_SCALARS")
	places, held := make([]string, len(code.Steps)), 0
	for i, step := range code.Steps {
		switch {
		case step.IsParam:
			t.add("READ_%d(step_%s)", step.Width, paramNames[step.Value])
		case step.Prim != nil:
			line, ok := scalarText(step, places)
			if !ok || 8*held >= spillBytes {
				return nil
			}
			t.add("%s", line)
		case step.Value <= math.MaxInt32:
			places[i] = fmt.Sprint("$", step.Value)
			continue
		default:
			t.add("MOVQ $%#x, BX", step.Value)
		}
		if places[i] = fmt.Sprintf("(Thread_spills+%d)(AX)", 8*held); held < len(scalarRegisters) {
			places[i] = scalarRegisters[held]
		}
		t.add("MOVQ BX, %s", places[i])
		held++
	}
	t.add("TESTQ DX, DX; JNZ undefined")
	if code.Value != lane.Absent {
		t.add("WRITE(MOV%s, %s, step_dst)", sizeSuffixes[code.ValueWidth], places[code.Value])
	}
	if code.Flag != lane.Absent {
		t.add("WRITE(MOVL, %s, step_flag)", places[code.Flag])
	}
	t.add("NEXT")
	t.add("undefined: JMP ·leave(SB)")
	return t
}

// scalarText computes a step in BX, zero-extended.
func scalarText(step lane.Step, places []string) (line string, ok bool) {
	line, ok = scalarTexts[step.Prim]
	switch {
	case step.Prim == lane.SExt && step.In == 32:
		line, ok = "MOVLQSX BX, BX", true
	case step.In == 1 && step.Width == 1:
		// Of the arithmetic on bits, only the logic is the same on words.
		ok = step.Prim == lane.And || step.Prim == lane.Or || step.Prim == lane.Xor || step.Prim == lane.Select || step.Prim == lane.Eq
	case step.Prim == lane.Trunc && step.Width == 1:
		line = "ANDL $1, BX"
	}
	line = strings.NewReplacer("%w", sizeSuffixes[step.In], "%1", places[step.Args[1]], "%2", places[step.Args[2]]).Replace(line)
	return strings.TrimSuffix(fmt.Sprintf("MOVQ %s, BX; %s", places[step.Args[0]], line), "; "), ok
}
