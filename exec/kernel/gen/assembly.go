package main

import (
	"fmt"
	"strings"
)

// spillBytes is the size of Thread.spills. The generator must build while package kernel does not.
const spillBytes = 2048

// writeAssembly writes each form that its unit can compute, and the table of them.
func writeAssembly(kernels []*kernel) []byte {
	var out, table listing
	pool := &constantPool{names: map[[16]uint32]string{}}
	const columns = 3
	for i, k := range kernels {
		add := func(column int, unitName string, lines []string) {
			if lines == nil {
				return
			}
			symbol := fmt.Sprintf("%s_%016x<>(SB)", unitName, k.Hash)
			out.line("TEXT %s, NOSPLIT|NOFRAME, $0\n\t%s\n", symbol, strings.Join(lines, "\n\t"))
			table.line("DATA ·kernelAddresses+%d(SB)/8, $%s", 8*(columns*(i+1)+column), symbol)
		}
		if k.scalar {
			add(0, "scalar", scalarKernel(k.Code))
		}
		for column := 1; k.vector && column < columns; column++ {
			add(column, units[column-1].name, vectorKernel(k.Code, units[column-1], pool))
		}
	}
	return fmt.Appendf(nil, `%s#include "textflag.h"
#include "go_asm.h"
#include "step_amd64.h"

%s%s%sGLOBL ·kernelAddresses(SB), RODATA|NOPTR, $%d
`, banner, &pool.data, &out, &table, 8*columns*(len(kernels)+1))
}

// A text is the lines of one kernel.
type text []string

func (t *text) add(format string, args ...any) { *t = append(*t, fmt.Sprintf(format, args...)) }

func (t *text) addIf(wanted bool, format string, args ...any) {
	if wanted {
		t.add(format, args...)
	}
}
