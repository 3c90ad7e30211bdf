package asm

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/gcnsim/gcnsim/isa/prog"
)

var repetition = regexp.MustCompile(`^\.(?:rept\s+(\w+)\s*(?:$|;|//)|rept\b|irpc?\b)`)

// checkRepetitions refuses at once what llvm-mc would take minutes and gigabytes
// to expand past the limit. A count that is no plain number is taken for 1.
func checkRepetitions(text string) {
	times, added, number := []int64{1}, int64(0), int32(0)
	for line := range strings.Lines(text) {
		line, number = strings.TrimSpace(line), number+1
		outer := times[len(times)-1]
		switch match := repetition.FindStringSubmatch(line); {
		case match != nil:
			count, err := strconv.ParseInt(match[1], 0, 64)
			if err != nil {
				count = 1
			}
			times = append(times, min(outer*min(count, math.MaxInt32), math.MaxInt32))
		case strings.HasPrefix(line, ".endr"):
			times = times[:max(len(times)-1, 1)]
		case line != "" && unicode.IsLetter(rune(line[0])): // data has a higher limit
			if added += outer - 1; added >= MaxStatements {
				fail(prog.Pos{Line: number, Column: 1}, "repetition takes the file past the limit of %d statements", MaxStatements)
			}
		}
	}
}
