package bisect

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gcnsim/gcnsim/equiv"
	"github.com/gcnsim/gcnsim/equiv/input"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/llvmir"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/sim"
)

// The host's value of a kernel comes from lli, which runs one work-item after
// another. The program gives up where it would make poison, and every access
// goes through @locate, so that it cannot leave its copy of the buffers.

// Of each buffer, windowBytes are copied, from windowMargin before the pointer.
const (
	windowBytes  = 16 << 10
	windowMargin = 1 << 10
	widestAccess = 256
)

const nativeRuntime = `
declare void @exit(i32)
declare i32 @printf(ptr, ...)
@format = constant [4 x i8] c"%u\0A\00"
define void @require(i1 %holds) {
  br i1 %holds, label %fine, label %poison
fine:
  ret void
poison:
  call void @exit(i32 1)
  unreachable
}
`

// runNatively is the dword that a kernel leaves where a witness says that it is wrong.
func (c *compilation) runNatively(ctx context.Context, f *prog.Function, witness *equiv.Witness) (value input.Hex, ok bool) {
	definition, launch := c.ir.Function(f.Name), witness.Input.Launch
	if definition == nil || launch == nil || witness.Location == nil || witness.Location.Space != isa.Global || promise.MatchString(definition.Heading()) {
		return 0, false
	}
	dispatch, err := launch.Dispatch(f)
	arguments, pointers, ok := nativeArguments(f.ABI.Params, launch)
	var w writer
	if w.WriteString(nativeRuntime + c.intrinsics()); err != nil || !ok || !w.kernel(definition) {
		return 0, false
	}
	w.memory(pointers, witness.Input.Memory)
	w.line("define i32 @main() {")
	size, group := launch.WorkGroup, dispatch.GroupID(launch.Group)
	for item := launch.Waves[0] * f.Target.Lanes; item < min((launch.Waves[0]+1)*f.Target.Lanes, size[0]*size[1]*size[2]); item++ {
		ids := fmt.Sprintf("i32 %d, i32 %d, i32 %d, i32 %d, i32 %d, i32 %d", item%size[0], item/size[0]%size[1], item/size[0]/size[1], group[0], group[1], group[2])
		w.line("call void @kernel(%s)", strings.Join(append(arguments[:len(arguments):len(arguments)], ids), ", "))
	}
	place := w.value("call ptr @locate(%s)", globalPointer(witness.Location.Address))
	w.line("call i32 (ptr, ...) @printf(ptr @format, i32 %s)\nret i32 0\n}", w.value("load i32, ptr %s", place))
	out, err := c.compiler.Tool(ctx, "lli", w.String(), "-O0")
	number, unread := strconv.ParseUint(strings.TrimSpace(out), 10, 32)
	return input.Hex(number), err == nil && unread == nil
}

func globalPointer(address uint64) string {
	return fmt.Sprintf("ptr addrspace(1) inttoptr (i64 %d to ptr addrspace(1))", address)
}

func nativeArguments(params []prog.Param, launch *input.Launch) (arguments []string, pointers []uint64, ok bool) {
	segment := launch.Arguments.Bytes()
	for _, p := range params {
		if p.IsFloat || p.ElemBits != 0 || p.Bits == 0 || p.Bits > 64 || p.IsPointer && p.AddrSpace != 1 || p.Offset+(p.Bits+7)/8 > len(segment) {
			return nil, nil, false
		}
		var value uint64
		for i := range (p.Bits + 7) / 8 {
			value |= uint64(segment[p.Offset+i]) << (8 * i)
		}
		if p.IsPointer {
			arguments, pointers = append(arguments, globalPointer(value)), append(pointers, value)
		} else {
			arguments = append(arguments, integer(p.Bits, value))
		}
	}
	return arguments, pointers, true
}

// kernel writes a kernel as a function that takes its IDs as more arguments.
func (w *writer) kernel(f *llvmir.Function) (ok bool) {
	var params []string
	for _, words := range f.Params() {
		if words[0] != "ptr" && words[0][0] != 'i' {
			return false
		}
		params = append(params, strings.Join(words, " "))
	}
	for _, id := range []string{"workitem.id.x", "workitem.id.y", "workitem.id.z", "workgroup.id.x", "workgroup.id.y", "workgroup.id.z"} {
		params = append(params, "i32 %gcnsim."+id)
	}
	w.line("define void @kernel(%s) {", strings.Join(params, ", "))
	var known knowledge
	for _, words := range f.Lines() {
		in := parse(words)
		pointer := slices.Index(words, "ptr")
		switch open := known.step(in); {
		case open != "" && (open != in.opcode && !slices.Contains(in.flags, open) || !w.guarded(in)):
			return false
		case open != "":
		case idCall.MatchString(in.callee()):
			w.line("%s = or i32 %%gcnsim.%s, 0", in.result, strings.TrimPrefix(in.callee(), "@llvm.amdgcn."))
		case in.opcode == "load" || in.opcode == "store":
			if pointer < 0 || pointer+3 >= len(words) || slices.Contains(words[pointer+1:], "ptr") || typeBytes(words[:pointer]) > widestAccess {
				return false
			}
			place := w.value("call ptr @locate(%s)", strings.Join(words[pointer:pointer+4], " "))
			w.line("%s ptr %s %s", strings.Join(words[:pointer], " "), place, strings.Join(words[pointer+4:], " "))
		default:
			w.line("%s", groupRef.ReplaceAllString(strings.Join(words, " "), ""))
		}
	}
	w.line("}")
	return true
}

// typeBytes bounds the size of the integers and vectors that some words name.
func typeBytes(words []string) (most int) {
	for _, word := range words {
		if word[0] == '[' {
			return widestAccess + 1
		}
		most = max(most, max(vectorLength(word), 1)*max(elementBits(word), 64)/8)
	}
	return most
}

// memory writes the copies of the buffers, and @locate.
func (w *writer) memory(pointers []uint64, contents input.Memory) {
	for i, pointer := range pointers {
		dwords := make([]string, (windowBytes+widestAccess)/4)
		for n := range dwords {
			dwords[n] = integer(32, contents.At(sim.Location{Space: isa.Global, Address: pointer - windowMargin + 4*uint64(n)}).Val)
		}
		w.line("@buffer%d = global [%d x i32] [%s], align 256", i, len(dwords), strings.Join(dwords, ", "))
	}
	w.line("define ptr @locate(ptr addrspace(1) %%p) {")
	address, place := w.value("ptrtoint ptr addrspace(1) %%p to i64"), "null"
	for i, pointer := range pointers {
		offset := w.value("sub i64 %s, %d", address, pointer-windowMargin)
		place = w.value("select i1 %s, ptr %s, ptr %s", w.value("icmp ult i64 %s, %d", offset, windowBytes), w.value("getelementptr i8, ptr @buffer%d, i64 %s", i, offset), place)
	}
	w.line("call void @require(i1 %s)\nret ptr %s\n}", w.value("icmp ne ptr %s, null", place), place)
}
