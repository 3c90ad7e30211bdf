package solver

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/gcnsim/gcnsim/internal/child"
)

// patience is the time that one question may take. It is for solvers that
// ignore Question.Effort, which otherwise ends a search long before.
const patience = time.Minute

var errOutOfTime = errors.New("out of time")

type process struct {
	ctx    context.Context
	cancel context.CancelCauseFunc
	cmd    *exec.Cmd
	in     io.Writer
	out    *bufio.Reader
}

func start(ctx context.Context, argv []string) (*process, error) {
	p := new(process)
	p.ctx, p.cancel = context.WithCancelCause(ctx)
	p.cmd = exec.CommandContext(p.ctx, argv[0], argv[1:]...)
	child.KillWithOffspring(p.cmd)
	in, inErr := p.cmd.StdinPipe()
	out, outErr := p.cmd.StdoutPipe()
	p.in, p.out = in, bufio.NewReader(out)
	if err := errors.Join(inErr, outErr, p.cmd.Start()); err != nil {
		p.cancel(err)
		return nil, err
	}
	return p, nil
}

func (p *process) stop() {
	p.cancel(nil)
	_ = p.cmd.Wait() // it was killed
}

func (p *process) ask(q Question) (answer Answer, err error) {
	timer := time.AfterFunc(patience, func() { p.cancel(errOutOfTime) })
	defer func() {
		if timer.Stop(); p.ctx.Err() != nil {
			err = context.Cause(p.ctx)
		}
	}()
	const preamble = "(reset)(set-option :print-success false)(set-option :produce-models true)(set-option :reproducible-resource-limit %d)\n"
	reply, err := p.exchange(fmt.Sprintf(preamble, q.Effort) + q.Script + "(check-sat)")
	switch {
	case err != nil || reply == "unknown":
		return answer, err
	case reply == "unsat":
		return Answer{Status: Unsatisfiable}, nil
	case reply != "sat":
		return answer, unexpected(reply)
	case len(q.Wanted) == 0:
		return Answer{Status: Satisfiable}, nil
	}
	if reply, err = p.exchange("(get-value (" + strings.Join(q.Wanted, " ") + "))"); err != nil {
		return answer, err
	}
	values, err := parseValues(reply, q.Wanted)
	return Answer{Satisfiable, values}, err
}

func unexpected(reply string) error { return fmt.Errorf("it said %.200q", reply) }

// maxReply bounds what is read from a program that turns out to be no solver.
const maxReply = 16 << 20

// exchange sends commands, and gives all that the solver says to them.
func (p *process) exchange(commands string) (string, error) {
	const end = "end-of-reply"
	// A solver that complains a lot would stop reading until it is heard.
	go func() { _, _ = fmt.Fprintf(p.in, "%s\n(echo %q)\n", commands, end) }()
	var reply strings.Builder
	for reply.Len() < maxReply {
		line, err := p.out.ReadString('\n')
		if err != nil {
			return "", errors.New("it ended early")
		}
		switch word := strings.TrimSpace(line); {
		case strings.Contains(word, end):
			return strings.TrimSpace(reply.String()), nil
		case word != "success" && word != "unsupported":
			reply.WriteString(line)
		}
	}
	return "", unexpected(reply.String())
}

var assignment = regexp.MustCompile(`\((\w+)\s+(?:#([bx]\w+)|\(_ bv(\d+) \d+\)|(true|false))\)`)

func parseValues(reply string, names []string) ([]uint64, error) {
	matches := assignment.FindAllStringSubmatch(reply, -1)
	if len(matches) != len(names) {
		return nil, unexpected(reply)
	}
	values := make([]uint64, len(names))
	for i, match := range matches {
		number := match[3]
		switch {
		case match[2] != "":
			number = "0" + match[2]
		case match[4] == "true":
			number = "1"
		case match[4] == "false":
			number = "0"
		}
		var err error
		if values[i], err = strconv.ParseUint(number, 0, 64); err != nil || match[1] != names[i] {
			return nil, unexpected(match[0])
		}
	}
	return values, nil
}
