package isa_test

import (
	"cmp"
	"math"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/x448/float16"

	"github.com/gcnsim/gcnsim/isa/lane"
)

var comparisonName = regexp.MustCompile(`^[SV]_CMP([XK]?)_([A-Z]+)_([IUF])(\d+)$`)

// holdsOn gives the outcomes on which each relation holds; "?" is unordered.
var holdsOn = map[string]string{
	"F": "", "LT": "<", "EQ": "=", "LE": "<=", "GT": ">", "LG": "<>", "NE": "<>", "GE": ">=", "T": "<=>", "O": "<=>",
	"U": "?", "NGE": "<?", "NLG": "=?", "NGT": "<=?", "NLE": ">?", "NEQ": "<>?", "NLT": ">=?", "TRU": "<=>?",
}

// classes has a value of each kind, in the order of the bits of a class mask.
var classes = map[int][10]uint64{
	16: {0x7c01, 0xfe00, 0xfc00, 0x8400, 0x83ff, 0x8000, 0, 1, 0x7bff, 0x7c00},
	32: {0xffbfffff, 0x7fc00000, 0xff800000, 0x80800000, 0x807fffff, 0x80000000, 0, 1, 0x7f7fffff, 0x7f800000},
	64: {0x7ff0000000000001, 0xfff8 << 48, 0xfff0 << 48, 0x8010 << 48, 0x800fffffffffffff, 1 << 63, 0, 1, 0x7fefffffffffffff, 0x7ff0 << 48},
}

func asFloat(x uint64, bits int) float64 {
	switch bits {
	case 16:
		return float64(float16.Frombits(uint16(x)).Float32())
	case 32:
		return float64(math.Float32frombits(uint32(x)))
	}
	return math.Float64frombits(x)
}

func outcome(kind string, a, b uint64, aBits, bBits int) string {
	order := cmp.Compare(a<<(64-aBits)>>(64-aBits), b<<(64-bBits)>>(64-bBits))
	switch x, y := asFloat(a, aBits), asFloat(b, bBits); {
	case kind == "I":
		order = cmp.Compare(int64(a<<(64-aBits))>>(64-aBits), int64(b<<(64-bBits))>>(64-bBits))
	case kind == "F" && (math.IsNaN(x) || math.IsNaN(y)):
		return "?"
	case kind == "F":
		order = cmp.Compare(x, y)
	}
	return [...]string{"<", "=", ">"}[order+1]
}

func TestComparisonsMatchGo(t *testing.T) {
	for _, row := range aluRows() {
		match := comparisonName.FindStringSubmatch(stem(row))
		if match == nil {
			continue
		}
		relation, kind := match[2], match[3]
		bits, _ := strconv.Atoi(match[4])
		bBits, rubbish := bits, uint64(0xabcd)<<bits
		if match[1] == "K" {
			bBits = 16
		}
		for i, a := range classes[bits] {
			for j, b := range classes[bBits] {
				want := strings.Contains(holdsOn[relation], outcome(kind, a, b, bits, bBits))
				if relation == "CLASS" {
					b, want = 1<<j, i == j
				}
				if _, got := eval(row.Func(false), a|rubbish, b); got.Undef != 0 || (got == lane.Word{Val: 1}) != want {
					t.Errorf("%s of %#x and %#x is %v, want %v", row.Name, a, b, got, want)
				}
			}
		}
	}
}
