package verify

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// A Shard is one of the parts that a job is split into. The zero value is the
// whole job.
type Shard struct{ index, count int }

// MaxShards bounds the parts of a job.
const MaxShards = 4096

// Set reads "I/N". Schedulers count from 0 or from 1, so 0/N and N/N are the
// same shard.
func (s *Shard) Set(text string) error {
	left, right, _ := strings.Cut(text, "/")
	index, indexErr := strconv.Atoi(left)
	count, countErr := strconv.Atoi(right)
	if errors.Join(indexErr, countErr) != nil || index < 0 || index > count || count < 1 || count > MaxShards {
		return fmt.Errorf("expected I/N, with N from 1 to %d and I from 1 to N, or from 0 to N-1", MaxShards)
	}
	*s = Shard{index % count, count}
	return nil
}

// Type names the syntax, for a flag's help.
func (s *Shard) Type() string { return "I/N" }

func (s Shard) String() string {
	if s.count == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.index, s.count)
}

// Index is the shard's number, from 0.
func (s Shard) Index() int { return s.index }

// Count is the number of shards.
func (s Shard) Count() int { return max(s.count, 1) }

// Has reports whether item n is this shard's.
func (s Shard) Has(n int) bool { return n%s.Count() == s.index }

// Span is this shard's stretch of that many items.
func (s Shard) Span(items int) (first, end int) {
	each, rest := items/s.Count(), items%s.Count()
	return s.index*each + min(s.index, rest), (s.index+1)*each + min(s.index+1, rest)
}
