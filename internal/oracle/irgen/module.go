package irgen

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
)

// A kernel takes its inputs, its outputs and room to work in. It runs on Items
// work-items, each of which has a slot of the outputs for every expression.
const (
	GroupItems = 64
	Items      = 6 * GroupItems
	SlotBytes  = 32
	WorkBytes  = Items * cellBytes
	// Unwritten is every byte of the outputs at the start.
	Unwritten = 0x5a

	cellBytes   = maxDepth * SlotBytes
	columnBytes = 64

	globalSpace, localSpace, privateSpace, bufferSpace = 1, 3, 5, 7
)

// Each work-item has a row of inputs, with a column for each of these.
var columns = []Type{{false, 8, 1}, {false, 16, 1}, {false, 32, 1}, {false, 64, 1}, {true, 16, 1}, {true, 32, 1}, {true, 64, 1}}

// drawInput is the offset of some t in a row.
func drawInput(r *rand.Rand, t Type) int {
	size := t.Bits / 8
	return slices.Index(columns, t.element())*columnBytes + size*r.IntN(columnBytes/size-t.Lanes+1)
}

// NewInputs draws every work-item's row.
func NewInputs(r *rand.Rand) []byte {
	var data []byte
	for range Items {
		for _, t := range columns {
			for range columnBytes * 8 / t.Bits {
				data = binary.LittleEndian.AppendUint64(data, t.Draw(r))[:len(data)+t.Bits/8]
			}
		}
	}
	return data
}

// A Kernel is named, and computes its expressions in turn.
type Kernel struct {
	Name        string
	Expressions []Expression
	flushes     bool // denormals, on the GPU
}

// NewKernel draws a kernel. A target that lacks arithmetic on halves should get
// none: llc computes them as singles, and does not round in between.
func NewKernel(r *rand.Rand, name string, withHalves bool) Kernel {
	const expressions = 6
	k := Kernel{Name: name, flushes: r.IntN(25) == 0}
	for len(k.Expressions) < expressions {
		if e := newExpression(r, k.flushes); withHalves || !strings.Contains(e.Text, "half") {
			k.Expressions = append(k.Expressions, e)
		}
	}
	return k
}

// OutputBytes is the size of k's outputs.
func (k Kernel) OutputBytes() int { return k.Slot(len(k.Expressions), 0) }

// Slot is the offset of a work-item's result.
func (Kernel) Slot(expression, item int) int { return (expression*Items + item) * SlotBytes }

const parameters = "ptr addrspace(4) noalias %in, ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %work"

// prologue follows the definitions of %item and %group.
var prologue = fmt.Sprintf(`  %%cells5 = alloca [%[1]d x i8], align 32, addrspace(5)
  %%first = mul i32 %%group, %[2]d
  %%id = add i32 %%first, %%item
  %%mine = getelementptr [%[3]d x i8], ptr addrspace(4) %%in, i32 %%id
  %%ours = getelementptr [%[3]d x i8], ptr addrspace(4) %%in, i32 %%group
  %%cells1 = getelementptr [%[1]d x i8], ptr addrspace(1) %%work, i32 %%id
  %%cells7 = getelementptr [%[1]d x i8], ptr addrspace(7) %%buffer, i32 %%id
  %%cells3 = getelementptr [%[1]d x i8], ptr addrspace(3) @lds, i32 %%item
  %%slots = getelementptr [%[4]d x i8], ptr addrspace(1) %%out, i32 %%id
  %%commons = getelementptr [%[4]d x i8], ptr addrspace(1) %%out, i32 %%first
`, cellBytes, GroupItems, len(columns)*columnBytes, SlotBytes)

var local = regexp.MustCompile(`(?m)(%|^  )\.`)

func calleeName(t Type) string { return fmt.Sprintf(`@"choose %v"`, t) }

// module defines the kernels, each under the header that its name and its denormal mode go into.
func module(kernels []Kernel, header string) string {
	var text strings.Builder
	var callees []Type
	for _, k := range kernels {
		mode := map[bool]string{false: "ieee", true: "preserve-sign"}[k.flushes]
		text.WriteString(strings.NewReplacer("NAME", k.Name, "MODE", mode).Replace(header) + prologue)
		for i, e := range k.Expressions {
			const place = "  %%e%d.%s = getelementptr i8, ptr addrspace(1) %%%[2]ss, i32 %d\n"
			fmt.Fprintf(&text, place, i, "slot", k.Slot(i, 0))
			fmt.Fprintf(&text, place, i, "common", k.Slot(i, 0))
			text.WriteString(local.ReplaceAllString(e.Text, fmt.Sprintf("${1}e%d.", i)))
			callees = append(callees, e.callees...)
		}
		text.WriteString("  ret void\n}\n")
	}
	for i, t := range callees {
		if slices.Index(callees, t) == i {
			fmt.Fprintf(&text, "define internal %v %s(i1 %%p, %[1]v %%a, %[1]v %%b) #0 {\n  %%r = select i1 %%p, %[1]v %%a, %[1]v %%b\n  ret %[1]v %%r\n}\n", t, calleeName(t))
		}
	}
	fmt.Fprintf(&text, "@lds = internal addrspace(3) global [%d x i8] poison, align 32\n!0 = !{}\n", GroupItems*cellBytes)
	return text.String()
}

// ForGPU is a module of the kernels for amdgcn-amd-amdhsa.
func ForGPU(kernels []Kernel) string {
	return module(kernels, "define amdgpu_kernel void @NAME("+parameters+`) #0 "denormal-fp-math"="MODE" {
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %buffer = call ptr addrspace(7) @llvm.amdgcn.make.buffer.rsrc(ptr addrspace(1) %work, i16 0, i64 u0x100000, i32 u0x31027000)
`) + fmt.Sprintf(`attributes #0 = { noinline nounwind "amdgpu-flat-work-group-size"="1,%d" }`+"\n", GroupItems)
}

var addressSpaces = regexp.MustCompile(`,? addrspace\(\d\)`)

// Without signalling NaNs or flushing, canonicalize changes nothing. x86 lacks it for halves.
var hostSpelling = strings.NewReplacer("addrspacecast", "bitcast", "llvm.canonicalize", "llvm.arithmetic.fence")

// ForHost is a program that runs the work-items one by one, and prints each kernel's outputs.
func ForHost(kernels []Kernel, inputs []byte) string {
	var text strings.Builder
	functions := module(kernels, "define void @NAME("+parameters+", i32 %item, i32 %group) {\n  %buffer = freeze ptr %work\n")
	text.WriteString(hostSpelling.Replace(addressSpaces.ReplaceAllString(functions, "")))
	fmt.Fprintf(&text, `@in = constant [%d x i8] c"`, len(inputs))
	for _, b := range inputs {
		fmt.Fprintf(&text, `\%02x`, b)
	}
	fmt.Fprintf(&text, `", align 64
@work = global [%d x i8] zeroinitializer, align 64
attributes #0 = { noinline }
declare i64 @write(i32, ptr, i64)
define void @launch(ptr %%kernel, i64 %%bytes) {
start:
  %%out = alloca i8, i64 %%bytes, align 64
  call void @llvm.memset(ptr %%out, i8 %d, i64 %%bytes, i1 false)
  br label %%loop
loop:
  %%id = phi i32 [0, %%start], [%%next, %%loop]
  %%item = urem i32 %%id, %d
  %%group = udiv i32 %%id, %[3]d
  call void %%kernel(ptr @in, ptr %%out, ptr @work, i32 %%item, i32 %%group)
  %%next = add i32 %%id, 1
  %%more = icmp ult i32 %%next, %d
  br i1 %%more, label %%loop, label %%done
done:
  call i64 @write(i32 1, ptr %%out, i64 %%bytes)
  ret void
}
define i32 @main() {
`, WorkBytes, Unwritten, GroupItems, Items)
	for _, k := range kernels {
		fmt.Fprintf(&text, "  call void @launch(ptr @%s, i64 %d)\n", k.Name, k.OutputBytes())
	}
	return text.String() + "  ret i32 0\n}\n"
}
