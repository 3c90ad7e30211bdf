package isa_test

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/lane"
)

// aluRows lists each row that has a lane function, once.
func aluRows() []*isa.Row {
	var rows []*isa.Row
	for _, op := range isa.Opcodes() {
		if op.Kind == isa.ALU && op.Func(false) != nil && (len(rows) == 0 || rows[len(rows)-1] != op.Row) {
			rows = append(rows, op.Row)
		}
	}
	return rows
}

var variantSuffix = regexp.MustCompile(`_[a-z][a-z0-9_]*$`)

// stem is the name that a row shares with its variants.
func stem(row *isa.Row) string { return variantSuffix.ReplaceAllString(row.Name, "") }

func eval(fn *lane.Func, inputs ...uint64) (value, flag lane.Word) {
	var args lane.Args
	for i, x := range inputs {
		args[i].Val = x
	}
	return new(lane.Interpreter).Eval(fn.Code(), &args)
}

// A vector is one line of the files in testdata, which explain the format.
type vector struct {
	where   string
	inputs  [lane.NumParams]uint64
	clamped bool
	choice  uint8
	want    string
}

func readVectors(t *testing.T, paths ...string) map[string][]vector {
	vectors := map[string][]vector{}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for n, line := range strings.Split(string(text), "\n") {
			if fields := strings.Fields(line); len(fields) > 0 && line[0] != '#' {
				given, want, _ := strings.Cut(line, " = ")
				v := vector{where: fmt.Sprintf("%s:%d: %s", path, n+1, given), want: strings.TrimSpace(want)}
				v.parseInputs(t, strings.Fields(given)[1:])
				vectors[fields[0]] = append(vectors[fields[0]], v)
			}
		}
	}
	return vectors
}

func (v *vector) parseInputs(t *testing.T, fields []string) {
	for i, field := range fields {
		digits, isChoice := strings.CutPrefix(field, "choice=")
		switch number, err := strconv.ParseUint(digits, 16, 64); {
		case field == "cond":
			v.inputs[lane.M] = 1
		case field == "clamp":
			v.clamped = true
		case err != nil:
			t.Fatalf("%s: %v", v.where, err)
		case isChoice:
			v.choice = uint8(number)
		default:
			v.inputs[i] = number
		}
	}
}

// result is what row computes, spelt as the vectors spell it.
func (v *vector) result(row *isa.Row) string {
	fn := row.Func(v.clamped)
	if row.ValueFor != nil {
		fn = row.ChosenFunc(v.choice, v.clamped)
	}
	value, flag := eval(fn, v.inputs[:]...)
	var words []string
	switch {
	case row.Value == nil:
	case strings.HasPrefix(v.want, "nan") && row.Sig.Dst.Format.IsNaN(value.Val):
		words = append(words, "nan")
	case value.Undef != 0:
		words = append(words, "undefined")
	default:
		words = append(words, strconv.FormatUint(value.Val, 16))
	}
	if row.Flag != nil {
		words = append(words, [...]string{"clear", "set", "undefined", "undefined"}[flag.Val|flag.Undef<<1])
	}
	return strings.Join(words, " ")
}

func TestEveryRowMatchesItsVectors(t *testing.T) {
	vectors := readVectors(t, "testdata/scalar.txt", "testdata/vector.txt", "testdata/apfloat.txt")
	used := map[string]bool{}
	for _, row := range aluRows() {
		name := stem(row)
		if used[name] = true; len(vectors[name]) == 0 && !comparisonName.MatchString(name) {
			t.Errorf("%s has no vector in testdata", row.Name)
		}
		for _, v := range vectors[name] {
			if got := v.result(row); got != v.want {
				t.Errorf("%s: %s gives %s, want %s", v.where, row.Name, got, v.want)
			}
		}
	}
	for name := range vectors {
		if !used[name] {
			t.Errorf("there are vectors for %s, but no such row", name)
		}
	}
}
