package prove

import (
	"errors"

	"github.com/gcnsim/gcnsim/exec/micro"
)

var errLoop = errors.New("the function has a loop")

// successors lists the ops that may run next after op i.
func successors(ops []micro.Op, i int) []int {
	switch op := &ops[i]; op.Kind {
	case micro.Exit:
		return nil
	case micro.Jump:
		return []int{int(op.Imm)}
	case micro.JumpIfZero, micro.JumpIfNotZero:
		return []int{int(op.Imm), i + 1}
	}
	return []int{i + 1}
}

// schedule orders the reachable ops so that each comes after all that can lead
// to it. It keeps to the layout where it can.
func schedule(ops []micro.Op) ([]int, error) {
	ways, reachable := make([]int, len(ops)), 0
	ways[0] = 1
	for open := []int{0}; len(open) > 0; reachable++ {
		i := open[len(open)-1]
		open = open[:len(open)-1]
		for _, next := range successors(ops, i) {
			if ways[next]++; ways[next] == 1 {
				open = append(open, next)
			}
		}
	}
	var order, ready []int
	arrive := func(i int) {
		if ways[i]--; ways[i] == 0 {
			ready = append(ready, i)
		}
	}
	for arrive(0); len(ready) > 0; {
		i := ready[len(ready)-1]
		order, ready = append(order, i), ready[:len(ready)-1]
		for _, next := range successors(ops, i) {
			arrive(next)
		}
	}
	if len(order) < reachable {
		return nil, errLoop
	}
	return order, nil
}
