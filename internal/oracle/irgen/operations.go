package irgen

import (
	"fmt"
	"slices"
	"strings"
)

// An operation makes a value of type $T. Its text is statements between
// semicolons, of which the last is the result, and %.name is a local name.
// See expansion.placeholder for what follows a dollar sign.
type operation struct {
	text string
	fits func(t, u Type) bool // $T, and a second type $U of as many lanes
}

func anyType(_, _ Type) bool   { return true }
func integer(t, _ Type) bool   { return !t.IsFloat }
func number(t, _ Type) bool    { return !t.IsFloat && t.Bits > 1 }
func float(t, _ Type) bool     { return t.IsFloat }
func vector(t, _ Type) bool    { return t.Lanes > 1 }
func scalar(t, _ Type) bool    { return t.Lanes == 1 }
func unpadded(t, _ Type) bool  { return t == t.Stored() }
func word(t, _ Type) bool      { return t == Type{false, 32, 1} }
func truth(t, _ Type) bool     { return t.Bits == 1 }
func fromFloat(_, u Type) bool { return u.IsFloat }
func fromInt(_, u Type) bool   { return !u.IsFloat }
func widens(t, u Type) bool    { return t.IsFloat == u.IsFloat && t.Bits > u.Bits }
func narrows(t, u Type) bool   { return widens(u, t) }

func sized(bits ...int) func(t, u Type) bool {
	return func(t, _ Type) bool { return slices.Contains(bits, t.Bits) }
}

// where makes operations of texts. In a text, {a|b} is a choice made once for each use.
func where(conditions ...func(t, u Type) bool) func(texts ...string) []operation {
	fits := func(t, u Type) bool {
		return !slices.ContainsFunc(conditions, func(holds func(t, u Type) bool) bool { return !holds(t, u) })
	}
	return func(texts ...string) (ops []operation) {
		for _, text := range texts {
			ops = append(ops, operation{text, fits})
		}
		return ops
	}
}

// each puts each of the words in place of @@.
func each(format, words string) (texts []string) {
	for word := range strings.FieldsSeq(words) {
		texts = append(texts, strings.ReplaceAll(format, "@@", word))
	}
	return texts
}

// settled sets %.x to a float with a number in place of a NaN, so that its bits may be seen.
func settled(x string) string {
	return fmt.Sprintf("%%.nan = fcmp uno $T %s, $0; %%.x = select $C %%.nan, $T $1, $T %[1]s;", x)
}

const (
	minOrMax    = "{smin|smax|umin|umax}"
	logic       = "{and|or|xor}"
	floatOrders = "{oeq|ogt|oge|olt|ole|one|ord|ueq|ugt|uge|ult|ule|une|uno}"
	intOrders   = "{eq|ne|ugt|uge|ult|ule|sgt|sge|slt|sle}"
	overflows   = "{sadd|uadd|ssub|usub|smul|umul}.with.overflow"
)

var integerOperations = slices.Concat(
	where(integer)(each("@@ $T $a, $b", "add sub mul and or xor")...),
	where(number)(each("%.n = urem $T $b, $bits; @@ $T $a, %.n", "shl lshr ashr")...),
	where(number)(each("@@ $T $a, $shift", "shl lshr ashr")...),
	where(number)(each("%.z = icmp eq $T $b, $0; %.d = select $C %.z, $T $1, $T $b; @@ $T $a, %.d", "udiv urem")...),
	where(number)("%.s = add $T $b, $1; %.z = icmp ule $T %.s, $1; %.d = select $C %.z, $T $1, $T $b; {sdiv|srem} $T $a, %.d"),
	where(number)(each("call $T @llvm.@@($T $a, $T $b)", "smin smax umin umax sadd.sat uadd.sat ssub.sat usub.sat")...),
	where(number)(each("call $T @llvm.@@($T $a, i1 false)", "abs ctlz cttz")...),
	where(number)(each("call $T @llvm.@@($T $a)", "ctpop bitreverse")...),
	where(number)(
		"call $T @llvm.{fshl|fshr}($T $a, $T $b, $T $c)",
		"call $T @llvm.{fshl|fshr}($T $a, $T $a, $T $shift)",
		"call $T @llvm.{sshl|ushl}.sat($T $a, $T $shift)",
		"%.s = call $pair @llvm."+overflows+"($T $a, $T $b); %.v = extractvalue $pair %.s, 0; %.o = extractvalue $pair %.s, 1;"+
			"%.e = {zext|sext} $C %.o to $T; {add|sub|xor} $T %.v, %.e",
		// What follows is shaped like the instructions that do several things at once.
		"%.p = {mul|add|xor|and|or} $T $a, $b; {add|or|xor} $T %.p, $c",
		"%.p = shl $T $a, $shift; {add|or} $T %.p, $b",
		"%.p = add $T $a, $b; shl $T %.p, $shift",
		"%.p = lshr $T $a, $shift; %.q = and $T %.p, $mask; {add|or|xor|mul} $T %.q, $b",
		"%.p = shl $T $a, $shift; ashr $T %.p, $shift",
		"%.p = shl $T $1, $shift; %.n = xor $T %.p, $ones; {and|or} $T $a, {%.p|%.n}",
		"%.n = xor $T $b, $ones; "+logic+" $T $a, %.n",
		"%.p = "+logic+" $T $a, $b; xor $T %.p, $ones",
		"%.p = xor $T $a, $b; %.q = and $T %.p, $c; xor $T %.q, $b",
		"%.p = call $T @llvm."+minOrMax+"($T $a, $T $b); call $T @llvm."+minOrMax+"($T %.p, $T $c)",
		"%.p = call $T @llvm.${sign}max($T $a, $T $1); call $T @llvm.${sign}min($T %.p, $T $mask)",
		"%.p = call $T @llvm.${sign}max($T $a, $T $b); %.q = call $T @llvm.${sign}min($T $a, $T $b); %.d = sub $T %.p, %.q; add $T %.d, $c",
		"%.w = sitofp $T $a to $single; %.f = fmul $single %.w, %.w; call $T @llvm.fptosi.sat($single %.f)"),
	where(number, sized(16, 32, 48, 64))("call $T @llvm.bswap($T $a)"),
	where(number, sized(8, 16, 32, 64))(
		"%.x = $extend $T $a to $double; %.y = $extend $T $b to $double; %.p = mul $double %.x, %.y; %.h = lshr $double %.p, $doublebits; trunc $double %.h to $T"),
	where(integer, widens)(
		"zext $U $x to $T", "sext $U $x to $T",
		"%.x = $extend $U $x to $T; %.y = $extend $U $y to $T; %.p = mul $T %.x, %.y; add $T %.p, $a"),
	where(word)(
		"%.a = trunc i32 $a to i24; %.b = trunc i32 $b to i24; %.x = $extend i24 %.a to i64; %.y = $extend i24 %.b to i64;"+
			"%.p = mul i64 %.x, %.y; %.h = lshr i64 %.p, {0|32}; %.t = trunc i64 %.h to i32; add i32 %.t, {0|$c}",
		"%.x = bitcast i32 $a to <4 x i8>; %.y = bitcast i32 $b to <4 x i8>; %.v = $extend <4 x i8> %.x to <4 x i32>;"+
			"%.w = $extend <4 x i8> %.y to <4 x i32>; %.p = mul <4 x i32> %.v, %.w; call i32 @llvm.vector.reduce.add(<4 x i32> %.p)"),
	where(integer, narrows)("trunc $U $x to $T"),
	where(number, fromInt)("call $T @llvm.{scmp|ucmp}($U $x, $U $y)"),
	where(truth, fromInt)(slices.Repeat([]string{"icmp " + intOrders + " $U $x, $y"}, 12)...),
	where(integer, fromFloat)(
		"call $T @llvm.{fptosi|fptoui}.sat($U $x)"),
	where(number, fromFloat)(
		"%.m = call $U @llvm.fabs($U $x); %.ok = fcmp olt $U %.m, $limit; %.i = fptosi $U $x to $T; select $C %.ok, $T %.i, $T $0",
		"%.m = call $U @llvm.fabs($U $x); %.ok = fcmp olt $U %.m, $limit; %.i = fptoui $U %.m to $T; select $C %.ok, $T %.i, $T $0"),
	where(integer, fromFloat, func(t, u Type) bool { return t.Bits == u.Bits })(
		"%.nan = fcmp uno $U $x, $x; %.i = bitcast $U $x to $T; select $C %.nan, $T $1, $T %.i"),
	where(word, fromFloat)(
		"%.s = call {$U, i32} @llvm.frexp($U $x); %.e = extractvalue {$U, i32} %.s, 1; %.odd = call i1 @llvm.is.fpclass($U $x, i32 519);"+
			"select i1 %.odd, i32 0, i32 %.e"),
)

var floatOperations = slices.Concat(
	where(float)(each("@@ $T $a, $b", "fadd fsub fmul fdiv")...),
	where(float)(each("call $T @llvm.@@($T $a)", "fabs floor ceil trunc rint roundeven round canonicalize")...),
	where(float)(each("call $T @llvm.@@($T $a, $T $b)", "minimum maximum minimumnum maximumnum")...),
	where(float)(
		"fneg $T $a",
		"call $T @llvm.fma($T $a, $T $b, $T $c)",
		"%.n = fneg $T $b; %.m = call $T @llvm.fabs($T $c); call $T @llvm.fma($T $a, $T %.n, $T %.m)",
		settled("$b")+"call $T @llvm.copysign($T $a, $T %.x)",
		// Adding zero hides which of two zeros was chosen.
		"%.m = call $T @llvm.{minnum|maxnum}($T $a, $T $b); fadd $T %.m, $0",
		"%.p = call $T @llvm.{minnum|maxnum}($T $a, $T $b); %.m = call $T @llvm.{minnum|maxnum}($T %.p, $T $c); fadd $T %.m, $0",
		"%.p = call $T @llvm.{minimum|maximum}($T $a, $T $b); call $T @llvm.{minimum|maximum}($T %.p, $T $c)",
		"%.s = {fadd|fmul} $T $a, $b; %.p = call $T @llvm.maxnum($T %.s, $T $0); %.m = call $T @llvm.minnum($T %.p, $T {$1|$4}); fadd $T %.m, $0",
		"%.c = fcmp "+floatOrders+" $T $a, $b; select $C %.c, $T $a, $T $b",
		"%.i = bitcast $I $i to $T; "+settled("%.i")+"fneg $T %.x"),
	where(float, sized(16, 64))("call $T @llvm.sqrt($T $a)"),
	// For singles, llc does integer arithmetic on the root. On a NaN's payload, the simulator calls that undefined.
	where(float, sized(32))("%.ok = fcmp oge $T $a, $0; %.x = select $C %.ok, $T $a, $T $2; call $T @llvm.sqrt($T %.x)"),
	where(float, sized(16))("%.x = fpext $T $a to $single; %.y = fpext $T $b to $single; %.z = fpext $T $c to $single;"+
		"%.s = call $single @llvm.fma($single %.x, $single %.y, $single %.z); fptrunc $single %.s to $T"),
	where(float, scalar)(
		"frem $T $a, $b",
		"%.e = ashr i32 $n, {0|22|26}; call $T @llvm.ldexp($T $a, i32 %.e)",
		"%.s = call {$T, i32} @llvm.frexp($T $a); extractvalue {$T, i32} %.s, 0"),
	where(float, fromInt)("sitofp $U $x to $T", "uitofp $U $x to $T"),
	where(float, widens)("fpext $U $x to $T", "%.x = fpext $U $x to $T; %.y = fpext $U $y to $T; call $T @llvm.fma($T %.x, $T %.y, $T $a)"),
	where(float, narrows)("fptrunc $U $x to $T"),
	where(truth, fromFloat)(slices.Repeat([]string{"fcmp " + floatOrders + " $U $x, $y"}, 16)...),
	where(truth, fromFloat)("call $T @llvm.is.fpclass($U $x, i32 $classes)"),
)

var vectorOperations = slices.Concat(
	where(vector)(
		"shufflevector $T $a, $T $b, $shuffle",
		"%.i = urem i32 $n, $lanes; insertelement $T $a, $E $e, i32 {0|1|%.i}"),
	where(scalar)("%.i = urem i32 $n, 4; extractelement <4 x $T> $v, i32 {0|1|3|%.i}"),
	where(scalar, sized(32, 64))(
		"%.w = shufflevector <4 x $T> $v, <4 x $T> $w, $spread; %.i = and i32 $n, 15; %.x = insertelement <16 x $T> %.w, $T $a, i32 %.i;"+
			"%.s = lshr i32 $n, 1; %.j = and i32 %.s, 15; extractelement <16 x $T> %.x, i32 %.j"),
	where(scalar, integer)("call $T @llvm.vector.reduce.{add|mul|and|or|xor|smin|smax|umin|umax}(<4 x $T> $v)"),
	where(vector, integer, func(t, _ Type) bool { return t.Bits*t.Lanes <= 64 })("bitcast $whole $joined to $T"),
)

// An operand is computed where it is first named, so these nest.
var controlOperations = where(anyType)(
	"select $C $p, $T $a, $T $b",
	"select i1 $q, $T $a, $T $b",
	"br i1 $q, label %.then, label %.else; .then:; %.x = freeze $T $a; br label %.a; .a:; br label %.join;"+
		".else:; %.y = freeze $T $b; br label %.b; .b:; br label %.join; .join:; phi $T [%.x, %.a], [%.y, %.b]",
	"%.x = freeze $T $a; %.k = and i32 $n, 3; br label %.top; .top:; switch i32 %.k, label %.join [i32 0, label %.zero i32 2, label %.two];"+
		".zero:; %.y = freeze $T $b; br label %.b; .b:; br label %.join; .two:; br label %.join; .join:; phi $T [%.x, %.top], [%.y, %.b], [$constant, %.two]",
	"%.x = freeze $T $a; %.trips = and i32 $n, 3; br label %.top; .top:; br label %.loop;"+
		".loop:; %.i = phi i32 [0, %.top], [%.j, %.latch]; %.sum = phi $T [%.x, %.top], [%.next, %.latch]; %.next = $add $T %.sum, $b; br label %.latch;"+
		".latch:; %.j = add i32 %.i, 1; %.more = icmp ult i32 %.i, %.trips; br i1 %.more, label %.loop, label %.done; .done:; freeze $T {%.sum|%.next}",
	"call $T $callee(i1 $q, $T $a, $T $b)",
)

const (
	atomically    = `syncscope("agent") monotonic`
	atomicMemory  = ", !amdgpu.no.fine.grained.memory !0, !amdgpu.no.remote.memory !0, !amdgpu.ignore.denormal.mode !0"
	orderlessRMW  = "add|sub|and|or|xor|max|min|umax|umin"
	integerUpdate = "{xchg|nand|uinc_wrap|udec_wrap|usub_cond|usub_sat|" + orderlessRMW + "}"
)

var memoryOperations = slices.Concat(
	where(unpadded, integer)("store volatile $T $a, $P $cell; load volatile $T, $P $cell"),
	where(float)(settled("$a")+"store volatile $T %.x, $P $cell; load volatile $T, $P $cell"),
	where(unpadded, integer, func(t, _ Type) bool { return t.Bits*t.Lanes <= 64 })(
		"store <4 x i64> $filler, $P $cell, align 8; %.i = and i32 $n, 1; %.p = getelementptr $T, $P $cell, i32 %.i; store $T $a, $P %.p, align {1|$align};"+
			"%.j = lshr i32 $n, 31; %.q = getelementptr $T, $P $cell, i32 %.j; %.s = getelementptr $T, $P %.q, i32 2;"+
			"%.x = load $T, $P %.q, align $align; %.y = load $T, $P %.s, align $align; sub $T %.x, %.y"),
	where(unpadded, integer, scalar)(slices.Repeat([]string{
		"store volatile $T $a, $P $cell; %.old = atomicrmw " + integerUpdate + " $P $cell, $T $b " + atomically + atomicMemory + ";" +
			"%.new = load volatile $T, $P $cell; %.m = mul $T %.new, 3; add $T %.m, {0|%.old}"}, 3)...),
	where(unpadded, integer, scalar)(
		"%.e = select i1 $q, $T $a, $T $c; store volatile $T $a, $P $cell; %.s = cmpxchg $P $cell, $T %.e, $T $b "+atomically+" monotonic;"+
			"%.old = extractvalue {$T, i1} %.s, 0; %.new = load volatile $T, $P $cell; %.m = mul $T %.new, 3; add $T %.m, %.old"),
	// Small whole numbers, since a float atomic may flush denormals.
	where(float, func(t, _ Type) bool { return t.Lanes == 1 || t.Lanes == 2 && t.Bits == 16 })(
		"%.i = trunc $I $i to $byte; %.j = trunc $I $j to $byte; %.a = sitofp $byte %.i to $T; %.b = sitofp $byte %.j to $T; store volatile $T %.a, $P $cell;"+
			"%.old = atomicrmw {fadd|fadd|fmin|fmax} $P $cell, $T %.b "+atomically+atomicMemory+"; %.new = load volatile $T, $P $cell; fadd $T %.new, {%.new|%.old}"),
)

var operations = slices.Concat(integerOperations, floatOperations, vectorOperations, controlOperations, memoryOperations)

// wholeNumbers never meet a denormal, so they suit kernels that flush them.
// Only those get the unfused multiply-adds, and divisions that switch MODE.
var wholeNumbers = where(float)(each(
	"%.i = ashr $I $i, $halfbits; %.j = ashr $I $j, $halfbits; %.x = sitofp $I %.i to $T; %.y = sitofp $I %.j to $T; %.p = fmul $T %.x, {%.y|%.y|$37}; @@ $T %.p, {%.x|%.y|$1001}",
	"fadd fadd fsub fdiv")...)

// approximations are compared within a tolerance, so nothing may use their results.
var approximations = where(float, sized(16, 32))(
	"%.b = trunc $I $i to $byte; %.w = sitofp $byte %.b to $T; %.x = fdiv $T %.w, $32; call $T @llvm.{sin|cos|exp|exp2|log|log2|log10}($T %.x)",
	"%.b = trunc $I $i to $byte; %.x = uitofp $byte %.b to $T; %.s = call afn contract $T @llvm.sqrt($T %.x); fdiv afn contract $T $1, {%.s|%.x}",
)
