package llc

import (
	"context"
	"slices"
	"strings"
)

// purposes holds the passes that exist for something that the simulator has no
// model of. All that can be checked of them is that they keep values.
var purposes = map[string]string{
	"si-insert-waitcnts":            "wait counts",
	"post-RA-hazard-rec":            "hazards",
	"amdgpu-wait-sgpr-hazards":      "hazards",
	"si-memory-legalizer":           "cache control",
	"amdgpu-mark-last-scratch-load": "cache control",
	"amdgpu-insert-single-use-vdst": "cache control",
	"si-form-memory-clauses":        "clauses",
	"si-insert-hard-clauses":        "clauses",
	"si-post-ra-bundler":            "clauses",
	"amdgpu-insert-delay-alu":       "delays",
	"amdgpu-set-wave-priority":      "wave priority",
	"amdgpu-release-vgprs":          "the release of registers",
	"branch-relaxation":             "branch distances",
}

// UnmodelledPurpose says what the named passes are for that no check covers. It
// is empty if keeping values is all that correctness asks of them.
func UnmodelledPurpose(names ...string) string {
	var found []string
	for _, name := range names {
		if purpose := purposes[name]; purpose != "" && !slices.Contains(found, purpose) {
			found = append(found, purpose)
		}
	}
	return strings.Join(found, ", ")
}

// unmodelledPurpose asks llc which passes p runs, if p names only the two ends.
func (p *pass) unmodelledPurpose(ctx context.Context) string {
	if p.isStretch {
		return UnmodelledPurpose(p.pipelinePasses(ctx, p.args...)...)
	}
	return UnmodelledPurpose(strings.FieldsFunc(p.name, func(c rune) bool { return strings.ContainsRune(",()<>", c) })...)
}
