package asm

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"strings"
)

// In a code object of version 2, a kernel starts with an amd_kernel_code_t,
// which llvm-objdump no longer decodes.
const (
	legacyKernelSymbol = elf.STT_LOOS
	legacyHeaderBytes  = 256
)

// withoutLegacyHeaders is an object whose kernels are plain functions that
// start with s_nop, and the descriptors that their headers stood for.
func withoutLegacyHeaders(object []byte, parsed *elf.File) (patched []byte, descriptors string) {
	const infoOffset, nop = 4, "\x00\x00\x80\xbf"
	symbols, _ := parsed.Symbols() // a stripped object has none
	patched = bytes.Clone(object)
	var text strings.Builder
	for i, symbol := range symbols {
		if elf.ST_TYPE(symbol.Info) != legacyKernelSymbol || int(symbol.Section) >= len(parsed.Sections) {
			continue
		}
		code := parsed.Sections[symbol.Section]
		start := code.Offset + symbol.Value - code.Addr
		info := parsed.SectionByType(elf.SHT_SYMTAB).Offset + uint64((i+1)*elf.Sym64Size+infoOffset)
		if size := uint64(len(object)); start > size || size-start < legacyHeaderBytes || info >= size {
			fail(fileStart, "the kernel %q lies outside the file", symbol.Name)
		}
		describeLegacyKernel(&text, symbol.Name, object[start:])
		copy(patched[start:], strings.Repeat(nop, legacyHeaderBytes/len(nop)))
		patched[info] = elf.ST_INFO(elf.ST_BIND(symbol.Info), elf.STT_FUNC)
	}
	return patched, text.String()
}

func describeLegacyKernel(text *strings.Builder, name string, header []byte) {
	const rsrc1, rsrc2, properties, stackSize, ldsSize = 48, 52, 56, 60, 64 // the offsets of the words
	field := func(name string, word, shift, bits int) {
		fmt.Fprintln(text, ".amdhsa_"+name, binary.LittleEndian.Uint32(header[word:])>>shift&(1<<bits-1))
	}
	fmt.Fprintf(text, ".amdhsa_kernel %q\n", name)
	for bit, preload := range userSGPRs {
		field(preload.name, properties, bit, 1)
	}
	for i, bit := range []int{7, 8, 9, 10, 0} {
		field(systemSGPRs[i].name, rsrc2, bit, 1)
	}
	field("user_sgpr_count", rsrc2, 1, 5)
	field("system_vgpr_workitem_id", rsrc2, 11, 2)
	field("float_mode", rsrc1, 12, 6)
	field("float_denorm_mode_16_64", rsrc1, 18, 2)
	field("dx10_clamp", rsrc1, 21, 1)
	field("ieee_mode", rsrc1, 23, 1)
	field("private_segment_fixed_size", stackSize, 0, 31)
	field("group_segment_fixed_size", ldsSize, 0, 31)
	fmt.Fprintln(text, ".end_amdhsa_kernel")
}
