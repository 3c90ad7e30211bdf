package fuzz

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/gcnsim/gcnsim/equiv/finding"
)

// A scheduler hands strands to workers, and is alone in writing to the folder.
type scheduler struct {
	*session
	folder  *Folder
	idle    []*strand
	unsaved map[int]*strand

	deadline, nextSave time.Time
}

// A stepped is the outcome of a worker's step.
type stepped struct {
	worker *worker
	strand *strand
	found  *finding.Finding
	err    error
}

func (s *scheduler) run(parent context.Context) (err error) {
	ctx, cancel := context.WithCancel(parent)
	defer cancel()
	var free []*worker
	for range min(s.NumJobs(), len(s.idle)) {
		free = append(free, s.newWorker())
	}
	s.deadline = time.Now().Add(s.Time)
	results := make(chan stepped)
	for busy, started := 0, false; ; busy-- {
		for ; len(free) > 0 && ctx.Err() == nil; busy++ {
			w, next := free[0], s.take(started)
			if next == nil {
				break
			}
			free, started = free[1:], true
			go func() {
				after, found, err := w.step(ctx, next)
				results <- stepped{w, after, found, err}
			}()
		}
		if busy == 0 {
			return cmp.Or(err, s.save())
		}
		result := <-results
		if free = append(free, result.worker); ctx.Err() != nil {
			continue // the step may have been cut short; it is done again next time
		}
		if err = s.accept(result); err != nil {
			cancel()
		}
	}
}

// take picks the idle strand that is furthest behind, or nil if none has work.
// Past the deadline, failures are shrunk only if there is no finding to show.
func (s *scheduler) take(started bool) *strand {
	isLate := started && s.Time > 0 && time.Now().After(s.deadline)
	progress := func(one *strand) int {
		if one.wantsToShrink() {
			return -1
		}
		return one.Drawn
	}
	slices.SortFunc(s.idle, func(a, b *strand) int { return cmp.Or(progress(a)-progress(b), a.Number-b.Number) })
	for i, one := range s.idle {
		hasPrograms := one.Drawn < s.quota(one) || len(s.untried(one)) > 0
		if one.wantsToShrink() && (!isLate || len(s.folder.findings) == 0) || hasPrograms && !isLate {
			s.idle = slices.Delete(s.idle, i, i+1)
			return one
		}
	}
	return nil
}

// accept saves a finding before the strand that found it. A run that is killed
// in between finds it again.
func (s *scheduler) accept(result stepped) error {
	if result.err != nil {
		return result.err
	}
	if result.found != nil {
		if err := s.keep(result.found); err != nil {
			return err
		}
	}
	s.idle, s.unsaved[result.strand.Number] = append(s.idle, result.strand), result.strand
	if time.Now().Before(s.nextSave) {
		return nil
	}
	return s.save()
}

func (s *scheduler) keep(found *finding.Finding) error {
	saved, err := found.Render(s.folder.findingDir(found.ID))
	if err != nil {
		return err
	}
	isNew := s.folder.findings[found.ID] == nil
	if err = s.folder.putFinding(saved); err == nil && isNew && s.Found != nil {
		s.Found(saved)
	}
	return err
}

// save writes the strands that have moved on, about once a second but for no
// more than a small part of the time.
func (s *scheduler) save() error {
	const workPerSave = 30
	started := time.Now()
	for number, one := range s.unsaved {
		if err := s.folder.putStrand(one); err != nil {
			return err
		}
		delete(s.unsaved, number)
	}
	if s.Saved != nil {
		s.Saved(s.folder.Overview())
	}
	s.nextSave = time.Now().Add(max(time.Second, workPerSave*time.Since(started)))
	return nil
}
