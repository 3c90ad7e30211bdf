package asm

import (
	"bytes"
	"cmp"
	"context"
	"debug/elf"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/gcnsim/gcnsim/internal/child"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

const (
	toolTimeout = time.Minute

	// The versions of LLVM that are looked for, as suffixes of a program's name.
	oldestTool, newestTool = 14, 30
)

// findTool looks on PATH for one of LLVM's programs, the newest first.
func findTool(name, purpose string, pos prog.Pos) string {
	var names []string
	for version := newestTool; version >= oldestTool; version-- {
		names = append(names, name+"-"+strconv.Itoa(version))
	}
	for _, candidate := range append(names, name) {
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	fail(pos, "%s needs %s, which is not on PATH; it is in the package llvm", purpose, name)
	return ""
}

var toolError = regexp.MustCompile(`(?m)^<stdin>:(\d+):(\d+): error: (.*)`)

// runTool gives what a program prints for an input.
func runTool(name, purpose string, pos prog.Pos, input []byte, args ...string) string {
	tool := child.Tool{Path: findTool(name, purpose, pos), Args: args, Stdin: input, Timeout: toolTimeout, MaxOutput: MaxFileBytes}
	out, err := tool.Run(context.Background())
	switch {
	case err != nil:
		fail(pos, "%v", err)
	case out.TimedOut:
		fail(pos, "%s: no result in %v", name, toolTimeout)
	case out.Failure == "":
		return string(out.Stdout)
	}
	if match := toolError.FindStringSubmatch(out.Stderr); match != nil {
		line, _ := strconv.Atoi(match[1])
		column, _ := strconv.Atoi(match[2])
		fail(prog.Pos{Line: int32(line), Column: int32(column)}, "%s: %s", name, match[3])
	}
	firstLine, _, _ := strings.Cut(out.Stderr, "\n")
	fail(pos, "%s: %.300s", name, cmp.Or(firstLine, out.Failure))
	return ""
}

// retiredDirectives belong to code object version 2, and LLVM 18 dropped them.
var retiredDirectives = regexp.MustCompile(`(?m)^[ \t]*\.hsa_code_object_(version|isa).*`)

// expand has llvm-mc carry out macros, repetitions, conditionals and includes.
func expand(file, text string, target isa.Target, pos prog.Pos) string {
	triple := "amdgcn"
	if strings.Contains(text, ".amdhsa_kernel") || strings.Contains(text, "amdgcn-amd-amdhsa") {
		triple += "-amd-amdhsa"
	}
	args := []string{"-triple=" + triple, "-mcpu=" + target.Name, "-I=" + filepath.Dir(file)}
	if target.Is(isa.GFX10Up) && target.Lanes == 64 {
		args = append(args, "-mattr=+wavefrontsize64")
	}
	return runTool("llvm-mc", "this directive", pos, []byte(retiredDirectives.ReplaceAllString(text, "")), args...)
}

var (
	processorFlag = regexp.MustCompile(`(?m)^\s*Flags:.*?, (gfx[\w-]+)`)
	metadataNote  = regexp.MustCompile(`(?s)---\n.*?\n\.\.\.\n`)
)

// disassemble writes a code object out as assembly, with its kernel
// descriptors, constants and metadata.
func disassemble(object []byte) string {
	const purpose = "a code object"
	parsed, err := elf.NewFile(bytes.NewReader(object))
	if err != nil || parsed.Machine != elf.EM_AMDGPU {
		fail(fileStart, "an ELF file that is no AMDGPU code object")
	}
	args := []string{"--disassemble-all", "--disassemble-zeroes", "--reloc", "-"}
	for _, s := range parsed.Sections {
		if s.Type == elf.SHT_PROGBITS && s.Flags&elf.SHF_ALLOC != 0 {
			args = append(args, "--section="+s.Name)
		}
	}
	object, descriptors := withoutLegacyHeaders(object, parsed)
	text := runTool("llvm-objdump", purpose, fileStart, object, args...) + descriptors
	notes := runTool("llvm-readelf", purpose, fileStart, object, "--file-header", "--notes", "-")
	if match := processorFlag.FindStringSubmatch(notes); match != nil {
		text += ".amdgcn_target " + strconv.Quote("amdgcn-amd-amdhsa--"+match[1]) + "\n"
	}
	const versionOfABI0 = 2
	text += fmt.Sprintln(".amdhsa_code_object_version", versionOfABI0+parsed.ABIVersion)
	if yaml := metadataNote.FindString(notes); yaml != "" {
		text += ".amdgpu_metadata\n" + yaml + ".end_amdgpu_metadata\n"
	}
	return text
}
