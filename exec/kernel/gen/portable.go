package main

import (
	"fmt"
	"strings"

	"github.com/gcnsim/gcnsim/isa/lane"
)

func writePortable(kernels []*kernel) []byte {
	var out, table listing
	out.line("%spackage kernel\n\nimport \"github.com/gcnsim/gcnsim/isa/lane/prim\"", banner)
	for _, k := range kernels {
		scalar, vector := "nil", "nil"
		if k.scalar {
			scalar = fmt.Sprintf("scalar%016x", k.Hash)
			writeScalarFunc(&out, scalar, k.Code)
		}
		if k.vector {
			vector = fmt.Sprintf("vector%016x", k.Hash)
			writeVectorFunc(&out, vector, k.Code)
		}
		table.line("{%#016x, %s, %s},", k.Hash, scalar, vector)
	}
	out.line("\nvar generated = [...]entry{\n{},\n%s}", &table)
	return out.Bytes()
}

var (
	paramNames = [lane.NumParams]string{"a", "b", "c", "cond"}
	accessors  = map[lane.Width]string{32: "narrow", 64: "wide"}
	setters    = map[lane.Width]string{32: "setNarrow", 64: "setWide"}
)

func writeScalarFunc(out *listing, name string, code *lane.Code) {
	out.line("\nfunc %s(a, b, c, cond uint64) (value, flag uint64) {", name)
	names := writeSteps(out, code, func(p lane.Param) string { return paramNames[p] })
	result := func(step int) string {
		if step == lane.Absent {
			return "0"
		}
		return names[step]
	}
	out.line("return %s, %s\n}", result(code.Value), result(code.Flag))
}

func writeVectorFunc(out *listing, name string, code *lane.Code) {
	out.line("\nfunc %s(call *Call, dst *Pair, cond uint64) (flags uint64) {", name)
	for p, width := range code.Params[:lane.M] {
		if width != 0 {
			out.line("%s := call.%s", paramNames[p], strings.ToUpper(paramNames[p]))
		}
	}
	out.line("for n := range call.Lanes {")
	names := writeSteps(out, code, func(p lane.Param) string {
		if p == lane.M {
			return "cond >> (n & 63) & 1"
		}
		return fmt.Sprintf("%s.%s(n)", paramNames[p], accessors[code.Params[p]])
	})
	if code.Value != lane.Absent {
		out.line("dst.%s(n, %s)", setters[code.ValueWidth], names[code.Value])
	}
	if code.Flag != lane.Absent {
		out.line("flags |= uint64(%s) << (n & 63)", names[code.Flag])
	}
	out.line("}\nreturn flags\n}")
}

// writeSteps writes a statement for each step, and returns what each is called.
func writeSteps(out *listing, code *lane.Code, param func(lane.Param) string) []string {
	names := make([]string, len(code.Steps))
	for i, step := range code.Steps {
		names[i] = fmt.Sprint("v", i)
		switch {
		case step.Prim != nil:
			args := []string{fmt.Sprint(step.In)}
			for n := range step.Prim.Operands {
				args = append(args, names[step.Args[n]])
			}
			mask := map[lane.Width]string{1: " & 1", 32: " & 0xffffffff"}[step.Width]
			out.line("%s := prim.%s(%s)%s", names[i], step.Prim.Name, strings.Join(args, ", "), mask)
		case step.IsParam:
			out.line("%s := %s", names[i], param(lane.Param(step.Value)))
		default:
			names[i] = fmt.Sprintf("%#x", step.Value)
		}
	}
	return names
}
