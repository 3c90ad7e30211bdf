package gate

import (
	"fmt"

	"github.com/gcnsim/gcnsim/equiv"
)

// Thresholds say how much evidence each check needs. The counts are of programs.
type Thresholds struct {
	MinExercised     int // whose change was seen to reach a compared value
	MinPartialExec   int // and to do so with some lanes off
	MaxUnchecked     int // inconclusive or unsupported, in percent of those not left unchanged
	MinDamageNoticed int // in percent of the damaged outputs
	MinProved        int // in percent of the exercised
}

// DefaultThresholds are far from what the built-in passes reach on every target.
var DefaultThresholds = Thresholds{MinExercised: 200, MinPartialExec: 100, MaxUnchecked: 20, MinDamageNoticed: 40}

// A Criterion is one threshold, held against what was measured.
type Criterion struct {
	Name     string `json:"name"` // as in the config file
	Measured int    `json:"measured"`
	Limit    int    `json:"limit"`
	Met      bool   `json:"met"`
	Detail   string `json:"detail"`
}

// The names of the thresholds.
const (
	minExercised     = "min-exercised"
	minPartialExec   = "min-partial-exec"
	maxUnchecked     = "max-unchecked-percent"
	minDamageNoticed = "min-damage-noticed-percent"
	minProved        = "min-proved-percent"
)

// judge holds a check to t. Each of the shards owes its part of the counts.
func (t Thresholds) judge(c *Check, shards int) []Criterion {
	exercised, unchecked := c.Summary.Count(equiv.Verdict.IsEvidence), c.Summary.Count(equiv.Verdict.IsUnchecked)
	var damaged, noticed int
	for _, d := range c.Damage {
		damaged, noticed = damaged+d.Tried, noticed+d.Noticed
	}
	part := func(count int) int { return (count + shards - 1) / shards }
	criteria := []Criterion{
		// No setting lets a pass through that did nothing.
		atLeast(minExercised, exercised, max(1, part(t.MinExercised)), "programs were changed, run and compared"),
		atLeast(minPartialExec, c.Stats.UnderPartialExec, part(t.MinPartialExec), "of them with some lanes off"),
		atMostShare(maxUnchecked, unchecked, c.Stats.Programs-c.Summary[equiv.Unchanged], t.MaxUnchecked, "changed programs were inconclusive or unsupported"),
		atLeastShare(minDamageNoticed, noticed, damaged, t.MinDamageNoticed, "outputs that were damaged on purpose were caught"),
	}
	if t.MinProved > 0 {
		criteria = append(criteria, atLeastShare(minProved, c.Summary[equiv.Proved], exercised, t.MinProved, "exercised programs were proved"))
	}
	return criteria
}

func atLeast(name string, count, limit int, what string) Criterion {
	return Criterion{name, count, limit, count >= limit, fmt.Sprintf("%d %s; at least %d are needed", count, what, limit)}
}

func atLeastShare(name string, count, total, limit int, what string) Criterion {
	percent := 100 * count / max(total, 1)
	return Criterion{name, percent, limit, percent >= limit, fmt.Sprintf("%d of %d %s; at least %d%% are needed", count, total, what, limit)}
}

func atMostShare(name string, count, total, limit int, what string) Criterion {
	percent := (100*count + max(total-1, 0)) / max(total, 1)
	return Criterion{name, percent, limit, percent <= limit, fmt.Sprintf("%d of %d %s; at most %d%% are allowed", count, total, what, limit)}
}
