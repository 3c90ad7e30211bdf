package asm

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/gcnsim/gcnsim/isa"
)

// A rename turns some generations' spelling of an instruction into the name of
// its row. Each applies to what those before it have left.
type rename struct {
	on       isa.Arch
	from, to string
}

const memory = `^((?:FLAT|GLOBAL|SCRATCH|BUFFER|S|S_BUFFER)_(?:LOAD|STORE))`
const narrowMemory = `^((?:FLAT|GLOBAL|SCRATCH|BUFFER)_(?:LOAD|STORE))`

var renames = []rename{
	{isa.GFX6To7, `^V_(ADD|SUB|SUBREV)_I32$`, "V_${1}_CO_U32"},
	{isa.GFX8, `^V_(ADD|SUB|SUBREV)_U32$`, "V_${1}_CO_U32"},
	{isa.GFX9, `^V_(ADDC|SUBB|SUBBREV)_CO_U32$`, "V_${1}_U32"},
	{isa.GFX9, `^V_(MAD|FMA|DIV_FIXUP)_LEGACY_(.16)$`, "V_${1}_$2"},
	{isa.CDNA, `^V_ACCVGPR_(READ|WRITE|MOV)$`, "${0}_B32"},
	{isa.GFX6To10, `_ATOMIC_F(MIN|MAX)_X2$`, "_ATOMIC_${1}_F64"},
	{isa.AnyArch, `^V_(CMPX?)_T_F`, "V_${1}_TRU_F"},

	{isa.GFX10Up, `^([SV])_ADD_CO_CI_U32$`, "${1}_ADDC_U32"},
	{isa.GFX10Up, `^([SV])_SUB_CO_CI_U32$`, "${1}_SUBB_U32"},
	{isa.GFX10Up, `^V_SUBREV_CO_CI_U32$`, "V_SUBBREV_U32"},
	{isa.GFX10Up, `_NC_(U32|I32|I16|U64)$`, "_$1"},

	{isa.GFX11Up, `^S_(AND|OR)_NOT1_`, "S_${1}N2_"},
	{isa.GFX11Up, `^S_(AND|OR)_NOT0_`, "S_${1}N1_"},
	{isa.GFX11Up, `^S_SET_INST_PREFETCH_DISTANCE$`, "S_INST_PREFETCH"},
	{isa.GFX11Up, `^S_CTZ_`, "S_FF1_"},
	{isa.GFX11Up, `^S_CLZ_I32_U`, "S_FLBIT_I32_B"},
	{isa.GFX11Up, `^S_CLS_`, "S_FLBIT_"},
	{isa.GFX11Up, `^V_CL[ZS]_I32(_U32)?$`, "V_FFBH_I32$1"},
	{isa.GFX11Up, `^V_FFBH_I32_U32$`, "V_FFBH_U32"},
	{isa.GFX11Up, `^V_CTZ_I32_`, "V_FFBL_"},
	{isa.GFX11Up, `^V_CVT_NEAREST_`, "V_CVT_RPI_"},
	{isa.GFX11Up, `^V_CVT_FLOOR_`, "V_CVT_FLR_"},
	{isa.GFX11Up, `^V_CVT_PK_(RTZ|NORM)_`, "V_CVT_PK${1}_"},
	{isa.GFX11Up, `_DX9_ZERO_`, "_LEGACY_"},
	{isa.GFX11Up, `^V_DOT2ACC_`, "V_DOT2C_"},

	{isa.GFX12, `^V_CVT_SR_.[PF]8_F32$`, "${0}_gfx12"},
	{isa.GFX12, `^V_CVT_F32_.[PF]8$`, "${0}_OP_SEL"},

	{isa.GFX11Up, `^(GLOBAL_[A-Z]+)_ADDTID_B32$`, "${1}_DWORD_ADDTID"},
	{isa.GFX11Up, narrowMemory + `_D16(_HI)?_([BUI](?:8|16))$`, "${1}_${3}_D16$2"},
	{isa.GFX11Up, narrowMemory + `_B8`, "${1}_BYTE"},
	{isa.GFX11Up, narrowMemory + `_U8`, "${1}_UBYTE"},
	{isa.GFX11Up, narrowMemory + `_I8`, "${1}_SBYTE"},
	{isa.GFX11Up, narrowMemory + `_B16`, "${1}_SHORT"},
	{isa.GFX11Up, narrowMemory + `_U16`, "${1}_USHORT"},
	{isa.GFX11Up, narrowMemory + `_I16`, "${1}_SSHORT"},
	{isa.GFX11Up, memory + `_B32$`, "${1}_DWORD"},
	{isa.GFX11Up, memory + `_B64$`, "${1}_DWORDX2"},
	{isa.GFX11Up, memory + `_B96$`, "${1}_DWORDX3"},
	{isa.GFX11Up, memory + `_B128$`, "${1}_DWORDX4"},
	{isa.GFX11Up, memory + `_B256$`, "${1}_DWORDX8"},
	{isa.GFX11Up, memory + `_B512$`, "${1}_DWORDX16"},
	{isa.GFX12, `_ATOMIC_SUB_CLAMP_`, "_ATOMIC_CSUB_"},
	{isa.GFX11Up, `_ATOMIC_(MIN|MAX)_I`, "_ATOMIC_S${1}_I"},
	{isa.GFX11Up, `_ATOMIC_(MIN|MAX)_U`, "_ATOMIC_U${1}_U"},
	{isa.GFX11Up, `_ATOMIC_(MIN|MAX|CMPSWAP)(_NUM)?_F32$`, "_ATOMIC_F$1"},
	{isa.GFX11Up, `_ATOMIC_([A-Z]+)_[BUI]32$`, "_ATOMIC_$1"},
	{isa.GFX11Up, `_ATOMIC_([A-Z]+)_[BUI]64$`, "_ATOMIC_${1}_X2"},
	{isa.GFX12, `^FLAT_ATOMIC_CSUB$`, "${0}_U32"},
	{isa.GFX11Up, `^DS_LOAD_`, "DS_READ_"},
	{isa.GFX11Up, `^DS_STORE_`, "DS_WRITE_"},
	{isa.GFX11Up, `^DS_STOREXCHG_`, "DS_WRXCHG_"},
	{isa.GFX11Up, `_2ADDR_STRIDE64_`, "2ST64_"},
	{isa.GFX11Up, `_2ADDR_`, "2_"},

	{isa.GFX12, `^(S_ADD|S_SUB|S_ADDK|V_MAD)_CO_`, "${1}_"},
	{isa.GFX12, `_NUM_`, "_"},
	{isa.GFX12, `^S_WAIT_ALU$`, "S_WAITCNT_DEPCTR"},
}

// renamePatterns are compiled one by one, since most targets need few of them.
var renamePatterns = sync.OnceValue(func() []func() *regexp.Regexp {
	patterns := make([]func() *regexp.Regexp, len(renames))
	for i, r := range renames {
		patterns[i] = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(r.from) })
	}
	return patterns
})

// rowNames are the names that a mnemonic's row may have, but for its variant.
func rowNames(stem string, t isa.Target) []string {
	renamed := stem
	for i, pattern := range renamePatterns() {
		if t.Is(renames[i].on) {
			renamed = pattern().ReplaceAllString(renamed, renames[i].to)
		}
	}
	names := slices.Compact([]string{renamed, stem})
	// The "lds" modifier makes another instruction of a load.
	switch family, size, _ := strings.Cut(stem, "_LOAD_"); {
	case family == "BUFFER":
		return append(names, stem+"_LDS")
	case (family == "GLOBAL" || family == "SCRATCH") && !t.Is(isa.CDNA3Up):
		return append(names, family+"_LOAD_LDS_"+size)
	}
	return names
}

// variants lists what LLVM appends to tell apart rows that share a mnemonic.
// Where several fit the operands, the first is meant.
func variants(stem string) []string {
	family, _, _ := strings.Cut(stem, "_")
	switch family {
	case "V":
		if strings.Contains(stem, "_LEGACY_") {
			return []string{""}
		}
		return []string{
			"_gfx9", "_gfx9_fake16", "_gfx9_t16", "_gfx11", "_pseudo", "",
			"_nosdst", "_fake16", "_fake16_nosdst", "_opsel", "_t16", "_t16_nosdst",
		}
	case "DS":
		return []string{"_gfx9", ""}
	case "FLAT", "GLOBAL", "SCRATCH":
		return []string{"", "_RTN", "_SADDR", "_SADDR_RTN", "_ST", "_SVS"}
	case "BUFFER":
		var all []string
		for _, mode := range []string{"_OFFSET", "_OFFEN", "_IDXEN", "_BOTHEN", "_ADDR64"} {
			all = append(all, "_VBUFFER"+mode, "_VBUFFER"+mode+"_RTN", mode, mode+"_RTN")
		}
		return append(all, "")
	}
	return []string{"", "_IMM", "_SGPR", "_SGPR_IMM", "_M0"}
}

// formSuffixes gives the forms that the end of a mnemonic allows.
var formSuffixes = []struct {
	suffix string
	forms  []isa.Form
}{
	{"_e64_dpp", []isa.Form{isa.E64DPP}},
	{"_dpp", []isa.Form{isa.DPP, isa.E64DPP}},
	{"_sdwa", []isa.Form{isa.SDWA}},
	{"_e32", []isa.Form{isa.E32, isa.Plain}},
	{"_e64", []isa.Form{isa.E64, isa.Plain}},
	{"", []isa.Form{isa.Plain, isa.E32, isa.E64, isa.DPP, isa.SDWA, isa.E64DPP}},
}

// candidates lists the opcodes of a target that a mnemonic may stand for.
func candidates(mnemonic string, t isa.Target) []*isa.Opcode {
	if strings.HasPrefix(mnemonic, "tbuffer_") {
		return nil // their formats are not read
	}
	i := 0
	for !strings.HasSuffix(mnemonic, formSuffixes[i].suffix) {
		i++
	}
	stem := strings.ToUpper(strings.TrimSuffix(mnemonic, formSuffixes[i].suffix))
	var found []*isa.Opcode
	for _, name := range rowNames(stem, t) {
		for _, variant := range variants(stem) {
			// An irregular row has the suffix of its one form in its name.
			row := name + variant
			anyForm := cmp.Or(isa.Lookup(row), isa.Lookup(row+formSuffixes[i].suffix), isa.Lookup(row+"_e64"), isa.Lookup(row+"_e32"))
			if anyForm == nil || !isHardware(anyForm) {
				continue
			}
			for _, form := range formSuffixes[i].forms {
				if op := anyForm.In(form); op != nil && t.Is(op.On) {
					found = append(found, op)
				}
			}
		}
	}
	return found
}

var hardwareName = regexp.MustCompile(`^(S|V|DS|FLAT|GLOBAL|SCRATCH|BUFFER)_`)

// isHardware tells instructions from the compiler's pseudos.
func isHardware(op *isa.Opcode) bool {
	return hardwareName.MatchString(op.Name) && !strings.HasSuffix(op.Name, "_PSEUDO")
}
