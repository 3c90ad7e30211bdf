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
	uses    map[*node]int
	lastUse map[*node]int // as an index into lines; present once the node is computed
	holder  []*node       // by register
	slots   []*node       // of the room for spills
	lines   []string

	constants []*node  // in the order in which they are first met
	hoisted   []*node  // the constants that stay in a register throughout
	preamble  []string // loads those
}

func schedule(u *unit, results []result) *scheduler {
	s := &scheduler{unit: u, uses: map[*node]int{}, lastUse: map[*node]int{}, holder: make([]*node, u.numRegisters)}
	var roots []*node
	for _, r := range results {
		s.countUses(r.node)
		roots = append(roots, r.node)
	}
	s.hoistConstants()
	// The destination may be a source, so nothing is stored until all is read.
	for _, root := range roots {
		s.compute(root)
	}
	for _, root := range roots {
		s.load(root, roots)
	}
	for _, r := range results {
		s.emit(s.substitute(r.text, "0", r.node))
	}
	return s
}

// hoistConstants gives up to half of the registers to constants. Short kernels
// are otherwise limited by their loads.
func (s *scheduler) hoistConstants() {
	if len(s.constants) > s.numRegisters/2 {
		return
	}
	for i, n := range s.constants {
		s.holder[s.numRegisters-1-i] = n
		s.preamble = append(s.preamble, s.substitute(s.move+" "+n.memory+", %d", "d", n))
		s.uses[n]++ // so that it never dies
	}
	s.hoisted = s.constants
}

func (s *scheduler) countUses(n *node) {
	if s.uses[n]++; s.uses[n] > 1 {
		return
	}
	if strings.HasSuffix(n.memory, "(SB)") {
		s.constants = append(s.constants, n)
	}
	for _, arg := range n.operands() {
		s.countUses(arg)
	}
}

func (n *node) operands() []*node {
	return slices.DeleteFunc(slices.Clone(n.args[:]), func(arg *node) bool { return arg == nil })
}

func (s *scheduler) register(n *node) int { return slices.Index(s.holder, n) }

// address is where n can be loaded from, if anywhere.
func (s *scheduler) address(n *node) string {
	if slot := slices.Index(s.slots, n); slot >= 0 {
		return fmt.Sprintf("(Thread_spills+%d)(AX)", slot*4*s.lanes)
	}
	return n.memory
}

// compute emits n and what it needs, unless that is done.
func (s *scheduler) compute(n *node) {
	if _, done := s.lastUse[n]; done || n.memory != "" {
		return
	}
	operands, text := n.operands(), n.text
	for _, arg := range operands {
		s.compute(arg)
	}
	for i, arg := range operands {
		if i > 0 || !n.folds {
			s.load(arg, operands)
		}
	}
	if n.tied {
		s.assign(n, operands) // before the operands' registers are free, since it is written early
		text = s.move + " %2, %d\n" + text
	}
	for i, arg := range operands {
		text = s.substitute(text, fmt.Sprint(i), arg)
	}
	for _, arg := range operands {
		s.uses[arg]--
		s.lastUse[arg] = len(s.lines)
	}
	s.releaseDead(s.holder)
	if !n.tied {
		s.assign(n, nil)
	}
	s.releaseDead(s.slots) // only now, lest a spill overwrite an operand
	s.emit(s.substitute(text, "d", n))
}

func (s *scheduler) releaseDead(places []*node) {
	for i, n := range places {
		if s.uses[n] == 0 {
			places[i] = nil
		}
	}
}

// load brings n into a register, at the cost of none of the pinned nodes.
func (s *scheduler) load(n *node, pinned []*node) {
	if s.register(n) < 0 {
		s.assign(n, pinned)
		s.emit(s.substitute(s.move+" "+s.address(n)+", %d", "d", n))
	}
}

// assign gives n a register. If none is free, it takes one whose value can be
// loaded again, or else spills the value that has lain unused longest.
func (s *scheduler) assign(n *node, pinned []*node) {
	if s.register(nil) < 0 {
		victims := slices.DeleteFunc(slices.Clone(s.holder), func(held *node) bool { return slices.Contains(pinned, held) || slices.Contains(s.hoisted, held) })
		slices.SortStableFunc(victims, func(a, b *node) int { return s.lastUse[a] - s.lastUse[b] })
		victim := victims[max(0, slices.IndexFunc(victims, func(held *node) bool { return s.address(held) != "" }))]
		if s.address(victim) == "" {
			s.spill(victim)
		}
		s.holder[s.register(victim)] = nil
	}
	s.holder[s.register(nil)], s.lastUse[n] = n, len(s.lines)
}

func (s *scheduler) spill(n *node) {
	if !slices.Contains(s.slots, nil) {
		s.slots = append(s.slots, nil)
	}
	s.slots[slices.Index(s.slots, nil)] = n
	s.emit(s.substitute(s.move+" %0, "+s.address(n), "0", n))
}

func (s *scheduler) emit(text string) { s.lines = append(s.lines, strings.Split(text, "\n")...) }

// substitute puts the place of n wherever the text has its key.
func (s *scheduler) substitute(text, key string, n *node) string {
	r, full := s.register(n), s.address(n)
	if r >= 0 {
		full = fmt.Sprint(s.full, r)
	}
	return strings.NewReplacer("%"+key, full, "%h"+key, fmt.Sprint(s.half, r)).Replace(text)
}
