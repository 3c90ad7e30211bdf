package finding

import (
	"regexp"
	"strings"

	"github.com/gcnsim/gcnsim/equiv"
	"github.com/gcnsim/gcnsim/equiv/trial"
)

// particulars are the parts of a message that vary between cases of one fault.
var particulars = regexp.MustCompile(`[%$][\w.]+|\b[SV]_\w+|-?\b\w*\d\w*\b|"[^"]*"|'[^']*'`)

// Symptom is as much of the cause as shows before shrinking.
func Symptom(c *trial.Case) string {
	switch w := c.Witness; {
	case w == nil:
		reason, _, _ := strings.Cut(c.Reason, "\n")
		if c.Verdict == equiv.Invalid && c.After == nil {
			reason, _, _ = strings.Cut(reason, ": ") // LLVM's verifier goes on to quote the instruction
		}
		return c.Verdict.String() + ": " + particulars.ReplaceAllString(reason, "_")
	case strings.HasPrefix(w.Erratum, "V_SUB"):
		return "DPP on a reversed subtraction (V_SUBREV), which shuffles src1"
	case w.Erratum != "":
		return "DPP on a reversed shift, which shuffles src1"
	}
	return stem(c.Witness.CulpritOpcode)
}

// variantPart matches the parts of an opcode's name that give its types and
// encoding. 24-bit types stay, since they are operations of their own.
var variantPart = regexp.MustCompile(`^([BIUF](8|16|32|64)|CO|e32|e64|term|t16|fake16|gfx\d+|PSEUDO|dpp|DPP|sdwa|SADDR|OFFEN|OFFSET)$`)

func stem(opcode string) string {
	var kept []string
	for part := range strings.SplitSeq(opcode, "_") {
		if !variantPart.MatchString(part) {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, "_")
}
