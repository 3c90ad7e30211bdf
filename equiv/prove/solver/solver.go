// Package solver puts questions to an SMT solver, in SMT-LIB on a pipe.
package solver

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
)

// Default is the solver that is used unless another is named.
const Default = "z3"

// A Solver is a program, and the running copies of it: one for each goroutine
// that asks at the same time.
type Solver struct {
	Command string // as Open got it

	ctx  context.Context
	argv []string

	mutex sync.Mutex
	idle  []*process
}

// Open finds a solver and checks that it answers. The command is a program,
// or a program and its arguments with spaces between. When ctx ends, so do all
// questions. The caller must Close the solver.
func Open(ctx context.Context, command string) (*Solver, error) {
	argv := []string{command}
	if _, err := exec.LookPath(command); err != nil {
		argv = append(strings.Fields(command), "")
		if _, err := exec.LookPath(argv[0]); err != nil {
			return nil, fmt.Errorf("proofs need an SMT solver, and %q was not found: install the package z3, or name another with --solver", argv[0])
		}
		argv = argv[:len(argv)-1]
	}
	if len(argv) == 1 && strings.HasPrefix(filepath.Base(argv[0]), Default) {
		argv = append(argv, "-in")
	}
	s := &Solver{Command: command, ctx: ctx, argv: argv}
	answer, err := s.Ask(Question{Script: "(set-logic QF_BV)(assert false)"})
	if err == nil && answer.Status != Unsatisfiable {
		err = errors.New("it cannot refute false")
	}
	if err != nil {
		s.Close()
		return nil, fmt.Errorf("%s does not answer SMT-LIB on its standard input: %w", command, err)
	}
	return s, nil
}

// Close ends the solver's processes. No question may be under way.
func (s *Solver) Close() {
	for _, p := range s.idle {
		p.stop()
	}
	s.idle = nil
}

// A Question is a script of declarations and assertions.
type Question struct {
	Script string
	Wanted []string // the constants whose values a solution should give
	// Effort limits the solver's steps, as it counts them, which gives the same
	// answer on any machine. There is no such limit if it is 0.
	Effort int
}

// A Status says whether there is a solution.
type Status uint8

// The statuses.
const (
	Unknown Status = iota // the solver ran out of effort or time
	Satisfiable
	Unsatisfiable
)

// An Answer has, if it is Satisfiable, the wanted values in order.
type Answer struct {
	Status Status
	Values []uint64
}

// Ask puts one question. No earlier one has a bearing on the answer.
func (s *Solver) Ask(q Question) (Answer, error) {
	p, err := s.take()
	if err != nil {
		return Answer{}, err
	}
	answer, err := p.ask(q)
	if err != nil {
		p.stop()
		if errors.Is(err, errOutOfTime) {
			return Answer{}, nil
		}
		return Answer{}, err
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.idle = append(s.idle, p)
	return answer, nil
}

func (s *Solver) take() (*process, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if last := len(s.idle) - 1; last >= 0 {
		p := s.idle[last]
		s.idle = s.idle[:last]
		return p, nil
	}
	return start(s.ctx, s.argv)
}
