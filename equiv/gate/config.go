package gate

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/gcnsim/gcnsim/internal/suggest"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// A Config is what a config file says.
type Config struct {
	Passes     []Subject
	Targets    []isa.Target
	Programs   int
	Thresholds Thresholds
	Accepted   []Acceptance
}

// A Subject is a list of passes to run in order, and where the file names it.
// Whether they exist depends on the compiler.
type Subject struct {
	Passes []string
	Pos    prog.Pos
}

// ReadConfig parses a config file. Its errors are of type *prog.Error.
func ReadConfig(file string, data []byte) (*Config, error) {
	var document, second yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(bytes.ReplaceAll(data, []byte("\t"), []byte("  ")))) // YAML forbids indenting with tabs
	for _, node := range []*yaml.Node{&document, &second} {
		if err := decoder.Decode(node); err != nil && !errors.Is(err, io.EOF) {
			return nil, syntaxError(file, err)
		}
	}
	if second.Kind != 0 {
		return nil, &prog.Error{File: file, Pos: position(&second), Cause: "a config file holds one document"}
	}
	c := &Config{Thresholds: DefaultThresholds}
	if len(document.Content) == 0 {
		return c, nil
	}
	t := &c.Thresholds
	problem := mapping{
		"passes":   list(c.addSubject),
		"targets":  list(c.addTarget),
		"programs": number(&c.Programs, 1, math.MaxInt32),
		"accept":   list(c.addAcceptance),
		"thresholds": mapping{
			minExercised:     number(&t.MinExercised, 1, math.MaxInt32),
			minPartialExec:   number(&t.MinPartialExec, 0, math.MaxInt32),
			maxUnchecked:     number(&t.MaxUnchecked, 0, 100),
			minDamageNoticed: number(&t.MinDamageNoticed, 0, 100),
			minProved:        number(&t.MinProved, 0, 100),
		}.read,
	}.read(document.Content[0])
	if problem != nil {
		problem.File = file
		return nil, problem
	}
	return c, nil
}

func syntaxError(file string, err error) error {
	problem := &prog.Error{File: file, Pos: prog.Pos{Line: 1, Column: 1}, Cause: err.Error()}
	if found, ok := errors.AsType[*yaml.LoadError](err); ok {
		problem.Pos, problem.Cause = prog.Pos{Line: int32(max(found.Mark.Line, 1)), Column: int32(max(found.Mark.Column, 1))}, found.Message
	}
	return problem
}

// A reader takes one value of the file.
type reader func(*yaml.Node) *prog.Error

func position(n *yaml.Node) prog.Pos { return prog.Pos{Line: int32(n.Line), Column: int32(n.Column)} }

func errorAt(n *yaml.Node, err error) *prog.Error {
	if err == nil {
		return nil
	}
	return &prog.Error{Pos: position(n), Cause: err.Error()}
}

// contents are the children of a list or a mapping. A key with nothing after it has none.
func contents(n *yaml.Node, kind yaml.Kind, expected string) ([]*yaml.Node, *prog.Error) {
	if n.Kind != kind && n.Tag != "!!null" {
		return nil, errorAt(n, errors.New("expected "+expected))
	}
	return n.Content, nil
}

type mapping map[string]reader

func (m mapping) read(n *yaml.Node) *prog.Error {
	known := slices.Sorted(maps.Keys(m))
	pairs, problem := contents(n, yaml.MappingNode, "keys with values, from "+strings.Join(known, ", "))
	seen := map[string]bool{}
	for pair := range slices.Chunk(pairs, 2) {
		key := pair[0]
		switch read := m[key.Value]; {
		case problem != nil:
		case read == nil:
			problem = errorAt(key, suggest.Unknown("key", key.Value, known))
		case seen[key.Value]:
			problem = errorAt(key, fmt.Errorf("%s is given twice", key.Value))
		default:
			seen[key.Value], problem = true, read(pair[len(pair)-1])
		}
	}
	return problem
}

func list(each reader) reader {
	return func(n *yaml.Node) *prog.Error {
		items, problem := contents(n, yaml.SequenceNode, "a list")
		for i := 0; i < len(items) && problem == nil; i++ {
			problem = each(items[i])
		}
		return problem
	}
}

func number(to *int, least, most int) reader {
	return func(n *yaml.Node) *prog.Error {
		if n.Tag != "!!int" || n.Decode(to) != nil || *to < least || *to > most {
			return errorAt(n, fmt.Errorf("expected a whole number from %d to %d", least, most))
		}
		return nil
	}
}

func text(to *string) reader {
	return func(n *yaml.Node) *prog.Error {
		if *to = strings.TrimSpace(n.Value); n.Kind != yaml.ScalarNode || n.Tag == "!!null" || *to == "" {
			return errorAt(n, errors.New("expected some text"))
		}
		return nil
	}
}

func (c *Config) addSubject(n *yaml.Node) *prog.Error {
	var names string
	problem := text(&names)(n)
	c.Passes = append(c.Passes, Subject{strings.Split(strings.ReplaceAll(names, " ", ""), ","), position(n)})
	return problem
}

// addTarget reads "gfx1030" or "gfx1030/wave64".
func (c *Config) addTarget(n *yaml.Node) *prog.Error {
	var spelling string
	if problem := text(&spelling)(n); problem != nil {
		return problem
	}
	name, wave, hasWave := strings.Cut(spelling, "/")
	target, err := isa.LookupTarget(name)
	switch lanes := map[string]int{"wave32": 32, "wave64": 64}[wave]; {
	case err != nil || !hasWave:
	case lanes == 0:
		err = fmt.Errorf("expected wave32 or wave64 after the slash, not %q", wave)
	default:
		target, err = target.WithLanes(lanes)
	}
	c.Targets = append(c.Targets, target)
	return errorAt(n, err)
}

func (c *Config) addAcceptance(n *yaml.Node) *prog.Error {
	var a Acceptance
	problem := mapping{"id": text(&a.ID), "reason": text(&a.Reason)}.read(n)
	if problem == nil && (a.ID == "" || a.Reason == "") {
		return errorAt(n, errors.New("an accepted finding needs an id and a reason"))
	}
	c.Accepted = append(c.Accepted, a)
	return problem
}
