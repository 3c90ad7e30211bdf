package oracle

import (
	"regexp"
	"strings"
)

// A Disagreement is a case in which the other side is wrong, by the manuals.
type Disagreement struct {
	Source       Source
	Title, Why   string
	Instructions string // for the page, where the title does not name them
	// A failing case is this one if the way it was built and its code match these.
	// Code is empty for what the random programs are not known to reach.
	Build, Code string
}

// Explain finds the known disagreement that accounts for a failing case, or nil.
func Explain(source Source, build, code string) *Disagreement {
	for i, d := range Disagreements {
		if d.Source == source && d.Code != "" && regexp.MustCompile(d.Build).MatchString(build) && regexp.MustCompile("(?s)"+d.Code).MatchString(code) {
			return &Disagreements[i]
		}
	}
	return nil
}

// Disagreements lists all that are known. The versions are LLVM 22.1 and MGPUSim 4.2.0.
var Disagreements = []Disagreement{
	{
		Source: Host, Title: "`uadd.sat` or `usub.sat` of a literal wraps on gfx8",
		Why:   "Folding the literal shrinks the instruction to a form that has no clamp bit.",
		Build: `gfx803`, Code: `u(add|sub)\.sat\([^\n]*i32 \d`,
	},
	{
		Source: Host, Title: "`ashr i16 %a, 8` is sign-extended to 32 bits",
		Why:   "`si-peephole-sdwa` folds the shift into a user that reads the upper half too.",
		Build: `gfx(8|9|10).*-O2`, Code: `ashr (i16|<\d x i16>) [^\n]*\b8\b`,
	},
	{
		Source: Host, Title: "`select (fcmp one %x, C), %x, C` keeps a NaN",
		Why:  "The select is folded to `%x`. So is the one with `ueq` and swapped arms.",
		Code: `fcmp (one|ueq) [^\n]*0x[^\n]*\n[^\n]*select`,
	},
	{
		Source: Host, Title: "`fsub 0.0, %x` gives -0 for +0",
		Why:  "It is selected as the `neg` modifier of its user, without `nsz`.",
		Code: `fsub [^,\n]* 0x0000000000000000\)?,`,
	},
	{
		Source: Host, Title: "A uniform `insertelement` into two elements, at `%n & 1`, writes both or neither",
		Why:   "`peephole-opt` turns two opposite tests of the bit into one `S_BITCMP0_B32`.",
		Build: `-O2`, Code: `%ours.*urem i32 [^\n]*, 2\n.*insertelement <2 x [^\n]*\.i\n`,
	},
	{
		Source: Host, Title: "`copysign` of a uniform half from another block loses it, with true16",
		Why:   "`V_BFI_B32` is left reading an undefined register.",
		Build: `gfx1[12]`, Code: `%ours.*(copysign\(half.*br |br .*copysign\(half)`,
	},
	{
		Source: Host, Title: "`bswap.i64` at `-O0` loses half of each word, with true16",
		Why:   "Instruction selection passes the words through 16-bit registers.",
		Build: `gfx1[12].*-O0`, Code: `bswap\((<\d x )?i(48|64)`,
	},
	{
		Source: Host, Title: "A 64-bit `or` with a constant loses a word of all ones",
		Why:   "`si-fold-operands` turns the OR with -1 into a move of the other operand.",
		Build: `-O2`, Code: `= or [^\n]*i64[^\n]* \d{10}`,
	},
	{
		Source: Host, Title: "A select between +0 and -0 by their order can give the other, on gfx7",
		Why:   "It becomes `V_MIN_LEGACY_F32` or `V_MAX_LEGACY_F32` without regard to ties. How those break ties was not checked against a gfx7 manual.",
		Build: `gfx700`, Code: `\.c = fcmp [ou][gl][te] (<\d x )?float[^\n]*\n[^\n]*select`,
	},
	{Source: Host, Title: "`V_PERM_B32` gets the wrong selector for a byte of sign bits", Why: "Instruction selection takes bytes of the source instead."},
	{Source: Host, Title: "A 24-bit multiply by a DPP move whose `old` is 1 keeps the top byte", Why: "`gcn-dpp-combine` takes 1 for its identity."},

	{
		Source: Folding, Title: "`rcp.f32` of, or to, a denormal",
		Why:  "`V_RCP_F32` flushes denormals whatever MODE says. The folder keeps them.",
		Code: `^rcp float \S*(e-(38|39|4\d)|e\+3[78])$`,
	},
	{
		Source: Folding, Title: "`fmed3` of a NaN and an infinity",
		Why:  "With any NaN the instruction gives the least source. The folder can give the other number.",
		Code: `^fmed3.*(Inf.*NaN|NaN.*Inf)`,
	},
	{
		Source: Folding, Title: "`trig.preop` of a NaN, or near the end of its table",
		Why:  "The instruction reads only the exponent, and has 1201 bits of 2/π. The folder passes a NaN on, and gives 0 sooner.",
		Code: `^trig.preop double (NaN |\S*(e\+\d\d\d|Inf) i32 0x([3-9a-f]|\w\w+)$|.* 0x\w*[13579bdf][456]$)`,
	},

	peer("s_sub_u32 s_add_i32 s_addc_u32 s_not_b32 s_abs_i32 s_mul_i32 s_min_?32 s_max_?32 v_addc_*e32 v_subb*_co_u32_e32",
		"SCC and carries", "It leaves SCC or the bits of inactive lanes as they were, or sets them by another rule."),
	peer("s_ashr_i32 v_lshlrev_b64 v_ashrrev_i64 v_lshl_add_u64 v_mad_u32_u24", "Shift counts and 24-bit sources", "It does not mask them."),
	peer("s_movk_i32 s_cmovk_i32 ?_bfe_i32", "Sign extension", "It leaves it out, at least for a field that reaches bit 31."),
	peer("v_cmp_*_u64_e32 v_mov_b64_e32 v_cvt_f64_u32_e32 v_mad_u64_u32", "64-bit operands", "It takes some for one register."),
	peer("v_min*_f32* v_max*_f32* v_med3_f32 v_cmp_*lg_f32_e32 v_mul_legacy_f32_e32 v_cvt_i32_f32_e32",
		"NaNs, zeros and overflow", "It departs from the manuals' special cases."),
	peer("v_mac_f32_e32 v_mad*_f32 v_exp_f32_e32 v_log_f32_e32 v_rcp*_f32_e32 v_rsq_f32_e32 v_sqrt_f32_e32",
		"Denormals", "It keeps those that these instructions flush."),
	peer("v_fma*_f32* v_fma_f64 v_pk_fma_f32 v_cvt_f16_f32_e32", "Rounding", "It does not fuse, and drops bits on the way to a half."),
	peer("v_div_*", "Division helpers", "It scales in other cases and by other factors. Ours give the host's quotients in LLVM's sequences."),
	peer("v_cndmask_b32_e64 v_pk_add_f32 v_pk_mul_f32", "Source modifiers", "It ignores them, or negates both elements for one."),
	peer("v_log_legacy_f32_e32 v_cmp_ge_f32_e64 v_med3_u32", "Another function", "It copies, compares the other way, or mistakes equal sources."),
}

// peer is a disagreement with MGPUSim about the mnemonics that match some wildcards.
func peer(instructions, title, why string) Disagreement {
	pattern := strings.NewReplacer(" ", "|", "*", `\w*`, "?", `\w`).Replace(instructions)
	return Disagreement{Source: MGPUSim, Title: title, Why: why, Instructions: instructions, Code: `^(` + pattern + `) `}
}
