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

// safeguards are the passes among those without which code is wrong, and not just slow.
var safeguards = []string{"si-insert-waitcnts", "post-RA-hazard-rec", "amdgpu-wait-sgpr-hazards", "si-memory-legalizer"}

// unmodelledPurpose goes by the passes that p names. A stretch of the pipeline
// is also taken to be there for the safeguards that llc says it holds.
func (p *pass) unmodelledPurpose(ctx context.Context) string {
	names := strings.FieldsFunc(p.name, func(c rune) bool { return strings.ContainsRune(",()<>= ", c) })
	if p.isStretch {
		held := p.pipelinePasses(ctx, p.args...)
		names = slices.DeleteFunc(held, func(name string) bool { return !slices.Contains(safeguards, name) && !slices.Contains(names, name) })
	}
	return UnmodelledPurpose(names...)
}
