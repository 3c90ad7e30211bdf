package mir

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// This file holds every difference between LLVM versions. They were observed on
// 8, 9, 11, 14, 16, 19 and 22; a boundary between those is a best estimate.

// The versions that Print can write for.
const (
	Oldest = 14
	Newest = 22
)

// shapeVersions has one version for each set of operand layouts, newest first.
var shapeVersions = []int{22, 19, 14, 11, 9, 8}

// sextMoved is the version from which SDWA's sign extension has a bit of its
// own, rather than that of negation.
const sextMoved = 21

// keySince gives the first version that knows a key of the header, at any depth.
var keySince = map[string]int{
	"highBitsOf32BitAddress": 11, "occupancy": 12, "failsVerification": 14, "tracksDebugUserValues": 14,
	"callsEHReturn": 15, "callsUnwindInit": 15, "hasEHCatchret": 15, "hasEHScopes": 15, "hasEHFunclets": 15, "functionContext": 15,
	"gdsSize": 15, "bytesInStackArgArea": 15, "returnsVoid": 15, "vgprForAGPRCopy": 15, "wwmReservedRegs": 15, "LDSKernelId": 15,
	"debugInstrRef": 16, "isOutlined": 17, "entry_values": 17, "psInputAddr": 17, "psInputEnable": 17, "sgprForEXECCopy": 17,
	"longBranchReservedReg": 17, "isChainFunction": 18, "isCalleeSavedInfoValid": 19,
	"noPhis": 20, "isSSA": 20, "noVRegs": 20, "hasFakeUses": 20, "hasInitWholeWave": 20, "maxMemoryClusterDWords": 20, "spillPhysVGPRs": 20,
	"hasEHContTarget": 21, "dynamicVGPRBlockSize": 21, "scratchReservedForDynamicVGPRs": 21,
	"isWholeWaveFunction": 22, "numWaveDispatchSGPRs": 22, "numWaveDispatchVGPRs": 22, "numKernargPreloadSGPRs": 22, "firstKernArgPreloadReg": 22,
}

// keyUntil gives the last version that knows a key.
var keyUntil = map[string]int{"scratchWaveOffsetReg": 10, "hasEHCatchret": 20}

const vregFlagsSince = 20

func knowsKey(llvm int, key string) bool {
	return llvm >= keySince[key] && llvm <= cmp.Or(keyUntil[key], Newest)
}

// telltales are keys that llc prints whatever their value, unless it simplifies.
var telltales = []struct {
	key  string
	llvm int
}{{"sgprForEXECCopy:", 19}, {"gdsSize:", 16}, {"occupancy:", 14}, {"highBitsOf32BitAddress:", 11}, {"waveLimiter:", 9}}

// shownDialect is the version that printed a function, or 0 if it does not show.
func shownDialect(d document, stated int) int {
	if d.find("noPhis").text != "" {
		if stated >= keySince["noPhis"] {
			return stated
		}
		return Newest
	}
	info := d.find("machineFunctionInfo").text
	if !strings.Contains(info, "waveLimiter:") || d.find("hasWinCFI").text == "" {
		return 0
	}
	for _, telltale := range telltales {
		if strings.Contains(info, telltale.key) {
			return telltale.llvm
		}
	}
	return 0
}

var flagSince = map[prog.InstrFlags]int{
	prog.Unpredictable: 17, prog.NoConvergent: 18, prog.NonNegative: 19, prog.Disjoint: 19,
	prog.NoUnsignedSignedWrap: 19, prog.SameSign: 20, prog.InBounds: 22,
}

// className spells a class for a version that may lack it.
func className(class *isa.Class, llvm int) string {
	if llvm < 20 {
		return strings.TrimSuffix(class.Name, "_xnull")
	}
	return class.Name
}

// formerNames maps names that no longer exist to today's.
var formerNames = map[string]string{
	"WWM": "STRICT_WWM", "ENTER_WWM": "ENTER_STRICT_WWM", "EXIT_WWM": "EXIT_STRICT_WWM",
	"V_MUL_LO_I32": "V_MUL_LO_U32_e64", "V_ADD_I32_gfx9": "V_ADD_I32_e64", "V_SUB_I32_gfx9": "V_SUB_I32_e64",
	"S_SETPC_B64_return_gfx": "S_SETPC_B64_return", "S_MOV_B32_sideeffects": "S_MOV_B32",
}

// carryNames are what the operations with a carry-out were called until LLVM
// 11. The e64 names now mean instructions with none.
var carryNames = map[string]string{"V_ADD_I32": "V_ADD_CO_U32", "V_SUB_I32": "V_SUB_CO_U32", "V_SUBREV_I32": "V_SUBREV_CO_U32"}

// Until an operation got a form on halves of registers, the name of that form
// stood for the one on whole registers.
const true16, fake16 = "_t16", "_fake16"

var true16In19 = []string{
	"V_ADD_F16", "V_CEIL_F16", "V_COS_F16", "V_CVT_I32_I16", "V_CVT_U32_U16", "V_EXP_F16", "V_FLOOR_F16",
	"V_FRACT_F16", "V_FREXP_MANT_F16", "V_LOG_F16", "V_MAX_F16", "V_MIN_F16", "V_MOV_B16", "V_MUL_F16", "V_NOT_B16",
	"V_RCP_F16", "V_RNDNE_F16", "V_RSQ_F16", "V_SAT_PK_U8_I16", "V_SIN_F16", "V_SQRT_F16", "V_SUBREV_F16",
	"V_SUB_F16", "V_TRUNC_F16",
}

func hasTrue16(name string, llvm int) bool {
	stem, _, _ := strings.Cut(strings.Replace(name, fake16, true16, 1), true16)
	return llvm >= 20 || llvm >= 18 && slices.Contains(true16In19, stem)
}

// nameBeforeTrue16 is what a fake16 opcode was called while it had no true16
// twin. Most VOP3 opcodes had the same name on every target.
func nameBeforeTrue16(op *isa.Opcode) string {
	if op.Family == isa.VOP3 && !slices.Contains([]string{"V_AND_B16", "V_OR_B16", "V_XOR_B16"}, strings.TrimSuffix(op.Row.Name, fake16)) {
		return strings.Replace(op.Name, fake16, "", 1)
	}
	return strings.Replace(op.Name, fake16, true16, 1)
}

// successorOn finds the opcode that has taken op's place on a target, if an
// older version used op's name there.
func successorOn(t isa.Target, op *isa.Opcode, llvm int) *isa.Opcode {
	if op == nil || t.Is(op.On) {
		return op
	}
	for _, name := range []string{op.Row.Name + fake16, strings.Replace(op.Row.Name, "_U16", "_NC_U16", 1)} {
		next := isa.Lookup(name + op.Form.Suffix())
		if next != nil && t.Is(next.On) && spell(next, llvm).name == op.Name {
			return next
		}
	}
	return op
}

// standIns are printed for opcodes that a version does not have yet.
var standIns = map[string]struct {
	since int
	name  string
}{
	"SI_SPILL_S32_TO_VGPR":     {18, "V_WRITELANE_B32"},
	"SI_RESTORE_S32_FROM_VGPR": {18, "V_READLANE_B32"},
	"V_ADD_NC_U16_e64":         {16, "V_ADD_U16_e64"},
	"V_SUB_NC_U16_e64":         {16, "V_SUB_U16_e64"},
}

// formerImplicit are implicit operands that older versions insist on.
var formerImplicit = map[string]struct {
	until int
	reg   isa.Reg
}{
	"V_SET_INACTIVE_B32": {19, isa.SCC}, "S_MULK_I32": {15, isa.SCC}, "V_ADD_U64_PSEUDO": {15, isa.Exec}, "V_SUB_U64_PSEUDO": {15, isa.Exec},
}

// lookup finds an opcode by any version's name.
func lookup(name string, numDefs int) *isa.Opcode {
	op := isa.Lookup(name)
	if op != nil && numDefs < 2 {
		return op
	}
	if i := strings.LastIndexByte(name, '_'); i > 0 && carryNames[name[:i]] != "" && (numDefs == 2) == (name[i:] == "_e64") {
		if withCarry := isa.Lookup(carryNames[name[:i]] + name[i:]); withCarry != nil {
			return withCarry
		}
	}
	op = cmp.Or(op, isa.Lookup(formerNames[name]), isa.Lookup(name+isa.E64.Suffix()))
	if op == nil { // a VOP3 opcode that is now only a true16 and a fake16 one
		return isa.Lookup(strings.Replace(name, isa.E64.Suffix(), fake16+isa.E64.Suffix(), 1))
	}
	return op
}

// A column is an explicit operand in some version's layout: the index of a slot
// of today's, or one of these.
type column int

const (
	glc        column = -1 // the flags that became bits of cpol are minus their bit
	slc        column = -2
	dlc        column = -4
	mustBeZero column = -8  // a flag that is not modelled, such as tfe
	dropped    column = -16 // an operand that means nothing to us
)

// A change is how the layout of some opcodes differed in a range of versions.
type change struct {
	from, until int
	applies     func(*isa.Opcode) bool
	without     []isa.Role
	before      isa.Role // with is put before this operand, or at the end if the opcode has none
	with        []column
}

const atEnd = isa.Callee

func named(names ...string) func(*isa.Opcode) bool {
	return func(op *isa.Opcode) bool { return slices.Contains(names, op.Name) }
}

func transfers(family isa.Family) func(*isa.Opcode) bool {
	return func(op *isa.Opcode) bool { return op.Family == family && (op.Kind == isa.Load || op.Kind == isa.Store) }
}

func isIntegerAdd(op *isa.Opcode) bool {
	return op.Form == isa.E64 && op.Takes(isa.Clamp) && !op.Takes(isa.Mods0)
}

func isFake16Align(op *isa.Opcode) bool {
	return strings.HasPrefix(op.Name, "V_ALIGNB") && strings.Contains(op.Name, fake16)
}

func isVectorSpill(op *isa.Opcode) bool {
	return (op.Kind == isa.SpillSave || op.Kind == isa.SpillRestore) && op.Takes(isa.SOffset)
}

func isClassWithMaskModifiers(op *isa.Opcode) bool {
	return strings.Contains(op.Name, "_CLASS_") && op.Takes(isa.Mods1) && op.Form != isa.SDWA
}

var (
	policy    = []isa.Role{isa.CachePolicy}
	policySwz = []isa.Role{isa.CachePolicy, isa.Swizzled}
)

var changes = []change{
	{until: 8, applies: named("S_ENDPGM"), without: []isa.Role{isa.Imm}},
	{until: 8, applies: isIntegerAdd, without: []isa.Role{isa.Clamp}},
	{until: 8, applies: named("V_CNDMASK_B32_e64"), without: []isa.Role{isa.Mods0, isa.Mods1}},
	{until: 11, applies: named("SI_ELSE"), before: atEnd, with: []column{dropped}},
	{until: 11, applies: isVectorSpill, before: isa.SOffset, with: []column{dropped}},

	{until: 8, applies: transfers(isa.SMEM), without: policy, before: isa.CachePolicy, with: []column{glc}},
	{from: 9, until: 12, applies: transfers(isa.SMEM), without: policy, before: isa.CachePolicy, with: []column{glc, dlc}},
	{until: 8, applies: transfers(isa.FLAT), without: policy, before: isa.CachePolicy, with: []column{glc, slc}},
	{from: 9, until: 12, applies: transfers(isa.FLAT), without: policy, before: isa.CachePolicy, with: []column{glc, slc, dlc}},
	{until: 8, applies: transfers(isa.MUBUF), without: policySwz, before: isa.CachePolicy, with: []column{glc, slc, mustBeZero}},
	{from: 9, until: 9, applies: transfers(isa.MUBUF), without: policySwz, before: isa.CachePolicy, with: []column{glc, slc, mustBeZero, dlc}},
	{from: 10, until: 12, applies: transfers(isa.MUBUF), without: policy, before: isa.CachePolicy, with: []column{glc, slc, mustBeZero, dlc}},
	{from: 13, until: 15, applies: transfers(isa.MUBUF), before: isa.Swizzled, with: []column{mustBeZero}},

	{until: 15, applies: named("V_MAX3_F16_e64", "V_MED3_F16_e64", "V_MIN3_F16_e64"), without: []isa.Role{isa.OMod}},
	{until: 15, applies: named("V_FMA_F16_gfx9_e64", "V_MAD_F16_gfx9_e64", "V_DIV_FIXUP_F16_gfx9_e64"), without: []isa.Role{isa.OMod}},
	{until: 19, applies: named("V_FMAC_F16_fake16_e64"), before: atEnd, with: []column{mustBeZero}},
	{until: 19, applies: named("V_FMAC_F16_fake16_e64_dpp"), before: isa.DPPControl, with: []column{mustBeZero}},
	{until: 15, applies: named("V_ADD_NC_U16_e64", "V_SUB_NC_U16_e64"), without: []isa.Role{isa.Mods0, isa.Mods1, isa.OpSel}},
	{until: 15, applies: named("V_DOT2C_I32_I16_e64", "V_DOT4C_I32_I8_e64", "V_DOT8C_I32_I4_e64"), without: []isa.Role{isa.Mods0, isa.Mods1, isa.Mods2, isa.Clamp}},
	{until: 19, applies: named("V_MAXIMUM_F16_fake16_e64", "V_MINIMUM_F16_fake16_e64", "V_MAXMIN_F16_fake16_e64", "V_MINMAX_F16_fake16_e64"), without: []isa.Role{isa.OpSel}},
	{until: 19, applies: named("V_MAXMIN_F16_fake16_e64_dpp", "V_MINMAX_F16_fake16_e64_dpp"), without: []isa.Role{isa.OpSel}},
	{until: 19, applies: isFake16Align, without: []isa.Role{isa.Mods0, isa.Mods1, isa.Mods2, isa.Clamp, isa.OpSel}},
	{until: 19, applies: named("V_SET_INACTIVE_B32"), without: []isa.Role{isa.Mods0, isa.Mods1, isa.MaskSrc}},
	{until: 19, applies: isClassWithMaskModifiers, without: []isa.Role{isa.Mods1}},
	{until: 20, applies: named("V_DOT4_I32_I8", "V_DOT4_U32_U8", "V_DOT8_I32_I4", "V_DOT8_U32_U4", "V_DOT4_I32_IU8", "V_DOT8_I32_IU4"), before: isa.NegLo, with: []column{dropped, dropped}},
}

// columns is the layout of op in a version, or nil if that is today's.
func columns(op *isa.Opcode, llvm int) []column {
	var applied []*change
	for i := range changes {
		if c := &changes[i]; c.from <= llvm && llvm <= c.until && c.applies(op) {
			applied = append(applied, c)
		}
	}
	if applied == nil {
		return nil
	}
	layout := []column{}
	for i := 0; i <= len(op.Slots); i++ {
		kept := i < len(op.Slots)
		for _, c := range applied {
			if at := op.Index(c.before); at == i || at < 0 && i == len(op.Slots) {
				layout = append(layout, c.with...)
			}
			kept = kept && !slices.Contains(c.without, op.Slots[i].Role)
		}
		if kept {
			layout = append(layout, column(i))
		}
	}
	return layout
}
