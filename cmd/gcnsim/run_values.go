package main

import (
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/x448/float16"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/lane"
)

// A style is a way to write a number.
type style uint8

const (
	plainStyle style = iota // unsigned when printed; any number when read
	signedStyle
	hexStyle
	floatStyle
)

// An element is the type of a register or of a buffer's contents.
type element struct {
	bits  int
	style style
}

var elementTypes = map[string]element{
	"u8": {8, plainStyle}, "u16": {16, plainStyle}, "u32": {32, plainStyle}, "u64": {64, plainStyle},
	"i8": {8, signedStyle}, "i16": {16, signedStyle}, "i32": {32, signedStyle}, "i64": {64, signedStyle},
	"f16": {16, floatStyle}, "f32": {32, floatStyle}, "f64": {64, floatStyle},
}

// cutStyle takes the /x, /i or /f off an entry of --print.
func cutStyle(text string) (name string, s style, err error) {
	name, suffix, hasSuffix := strings.Cut(strings.TrimSpace(text), "/")
	s, ok := map[string]style{"i": signedStyle, "x": hexStyle, "f": floatStyle}[suffix]
	if hasSuffix && !ok {
		return "", 0, fmt.Errorf("%q does not end in /x, /i or /f", text)
	}
	return name, s, nil
}

func (e element) mask() uint64 { return ^uint64(0) >> (64 - e.bits) }

func (e element) fromFloat(value float64) uint64 {
	switch e.bits {
	case 16:
		return uint64(float16.Fromfloat32(float32(value)).Bits())
	case 32:
		return uint64(math.Float32bits(float32(value)))
	}
	return math.Float64bits(value)
}

// parseElement gives the bits of a number. One with a point is a float even
// where the type is not, since registers have none.
func parseElement(text string, e element) (uint64, error) {
	text = strings.TrimSpace(text)
	if e.style != floatStyle {
		if value, err := strconv.ParseUint(text, 0, e.bits); err == nil {
			return value, nil
		}
		if value, err := strconv.ParseInt(text, 0, e.bits); err == nil {
			return uint64(value) & e.mask(), nil
		}
	}
	value, err := strconv.ParseFloat(text, 64)
	if err != nil || e.style != floatStyle && (e.bits < 32 || !strings.ContainsAny(text, ".nN")) {
		return 0, fmt.Errorf("%q is not a number of %d bits", text, e.bits)
	}
	return e.fromFloat(value), nil
}

func parseElements(list string, e element) (values []uint64, err error) {
	for text := range strings.SplitSeq(list, ",") {
		value, err := parseElement(text, e)
		if err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, nil
}

// format writes a question mark for what is undefined: for each such digit in
// hex, and else for the whole.
func (e element) format(x lane.Word) string {
	switch {
	case x.Undef&e.mask() == e.mask() || x.Undef != 0 && e.style != hexStyle:
		return "?"
	case e.style == hexStyle:
		digits := fmt.Appendf(nil, "0x%0*x", e.bits/4, x.Val)
		for i := range e.bits / 4 {
			if x.Undef>>(4*i)&15 != 0 {
				digits[len(digits)-1-i] = '?'
			}
		}
		return string(digits)
	case e.style == signedStyle:
		return strconv.FormatInt(int64(x.Val)<<(64-e.bits)>>(64-e.bits), 10)
	case e.style == plainStyle || e.bits < 16:
		return strconv.FormatUint(x.Val, 10)
	case e.bits == 16:
		return float16.Frombits(uint16(x.Val)).String()
	case e.bits == 32:
		return fmt.Sprint(math.Float32frombits(uint32(x.Val)))
	}
	return fmt.Sprint(math.Float64frombits(x.Val))
}

// writeValues prints one value after its name, and more in rows like those of a wave.
func writeValues(out io.Writer, name string, values []lane.Word, e element) {
	if len(values) == 1 {
		fmt.Fprintf(out, "%s = %s\n", name, e.format(values[0]))
		return
	}
	texts, width := make([]string, len(values)), 0
	for i, x := range values {
		texts[i] = e.format(x)
		width = max(width, len(texts[i]))
	}
	const perRow = isa.MaxLanes / 4
	fmt.Fprintf(out, "%s =", name)
	for i, text := range texts {
		if i%perRow == 0 {
			fmt.Fprintf(out, "\n  %*d:", len(strconv.Itoa(len(texts)-1)), i)
		}
		fmt.Fprintf(out, " %*s", width, text)
	}
	fmt.Fprintln(out)
}
