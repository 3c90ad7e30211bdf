package main

import (
	"fmt"
	"slices"
	"strings"
)

// A result is a node, and the assembly that delivers it from %0.
type result struct {
	node *node
	text string
}

// A scheduler orders straight-line code depth first, and gives it registers.
type scheduler struct {
	*unit
	uses      map[*node]int
	holder    []*node // by register
	lines     []string
	exhausted bool
}

// schedule fails if the unit has too few registers; it never spills.
func schedule(u *unit, results []result) (lines []string, ok bool) {
	s := &scheduler{unit: u, uses: map[*node]int{}, holder: make([]*node, u.numRegisters)}
	for _, r := range results {
		s.countUses(r.node)
	}
	// The destination may be a source, so nothing is stored until all is read.
	for _, r := range results {
		s.load(r.node)
	}
	for _, r := range results {
		s.load(r.node) // a constant may have given up its register
		s.emit(r.text, nil, [3]*node{r.node})
	}
	return s.lines, !s.exhausted
}

func (s *scheduler) countUses(n *node) {
	if s.uses[n]++; s.uses[n] > 1 {
		return
	}
	for _, arg := range n.args {
		if arg != nil {
			s.countUses(arg)
		}
	}
}

func (s *scheduler) register(n *node) int { return slices.Index(s.holder, n) }

// load brings n into a register, unless it is in one.
func (s *scheduler) load(n *node) {
	if s.exhausted || s.register(n) >= 0 {
		return
	}
	if n.memory != "" {
		s.assign(n)
		s.emit(s.move+" "+n.memory+", %d", n, n.args)
		return
	}
	// Operands that are in memory are loaded last, to hold a register briefly.
	for _, inMemory := range []bool{false, true} {
		for i, arg := range n.args {
			if arg != nil && (arg.memory != "") == inMemory && (!inMemory || i > 0 || !n.folds) {
				s.load(arg)
			}
		}
	}
	if !s.exhausted {
		s.compute(n)
	}
}

func (s *scheduler) compute(n *node) {
	text := n.text
	if n.tied {
		s.assign(n) // before the operands' registers are free, since it is written early
		text = s.move + " %2, %d\n" + text
	}
	text = s.substitute(text, nil, n.args)
	for _, arg := range n.args {
		if arg == nil {
			continue
		}
		// A constant is cheaper to load again than to keep.
		s.uses[arg]--
		if r := s.register(arg); r >= 0 && (s.uses[arg] == 0 || arg.constant) {
			s.holder[r] = nil
		}
	}
	if !n.tied {
		s.assign(n)
	}
	s.emit(text, n, [3]*node{})
}

func (s *scheduler) assign(n *node) {
	free := s.register(nil)
	if s.exhausted = s.exhausted || free < 0; !s.exhausted {
		s.holder[free] = n
	}
}

func (s *scheduler) emit(text string, dst *node, args [3]*node) {
	s.lines = append(s.lines, strings.Split(s.substitute(text, dst, args), "\n")...)
}

func (s *scheduler) substitute(text string, dst *node, args [3]*node) string {
	for i, n := range []*node{args[0], args[1], args[2], dst} {
		if n == nil {
			continue
		}
		key, r := "012d"[i:i+1], s.register(n)
		full := n.memory
		if r >= 0 {
			full = fmt.Sprint(s.full, r)
		}
		text = strings.NewReplacer("%"+key, full, "%h"+key, fmt.Sprint(s.half, r)).Replace(text)
	}
	return text
}
