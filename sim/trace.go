package sim

import (
	"slices"

	"github.com/gcnsim/gcnsim/exec"
	"github.com/gcnsim/gcnsim/exec/micro"
	"github.com/gcnsim/gcnsim/isa/lane"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// An Event is one instruction that a wave has run.
type Event struct {
	Site
	Exec    uint64 // before the instruction
	Changes []Change
	// Sources gives, under DPP, the lane that each lane read, if it read one.
	Sources map[int]int
}

// A Change is a register that got a new value.
type Change struct {
	Operand prog.Operand
	Word    int         // within the operand
	Lanes   uint64      // of a vector register: those that changed
	Values  []lane.Word // for each lane, or the one value of a scalar register
}

// wordsOf reads every word that an instruction may write.
func wordsOf(w *exec.Wave, in *prog.Instr) (words []Change) {
	for _, o := range in.Ops {
		place, ok := w.Program().Locate(o)
		if !o.IsDef() || !ok || slices.ContainsFunc(words, func(c Change) bool { return c.Operand.SameReg(o) }) {
			continue
		}
		for i := range int(place.Words) {
			word := micro.Place{File: place.File, Words: 1, Reg: place.Reg + micro.Reg(i)}
			words = append(words, Change{Operand: o, Word: i, Values: readPlace(w, word)})
		}
	}
	return words
}

// readPlace reads one or two words: once if they are scalar, and else in each lane.
func readPlace(w *exec.Wave, place micro.Place) []lane.Word {
	if place.File == micro.Scalar {
		return []lane.Word{w.Scalar(place.Reg, int(place.Words))}
	}
	values := make([]lane.Word, w.Program().Function.Target.Lanes)
	for n := range values {
		values[n] = w.Lane(place.Reg, int(place.Words), n)
	}
	return values
}

func changesSince(before []Change, w *exec.Wave, in *prog.Instr) (changes []Change) {
	for i, after := range wordsOf(w, in) {
		for n, x := range after.Values {
			if old := before[i].Values[n]; x.Ones() != old.Ones() || x.Undef != old.Undef {
				after.Lanes |= 1 << n
			}
		}
		if after.Lanes != 0 {
			changes = append(changes, after)
		}
	}
	return changes
}

// RunTraced is w.Run, with an event for each instruction at the site.
func RunTraced(w *exec.Wave, limit int, site Site, trace func(*Event)) exec.Stop {
	p := w.Program()
	for {
		op, mask := w.Next(), w.Mask(micro.Exec).Val
		if op.Instr < 0 || op.Kind == micro.Exit && p.Exits[op.Imm].Instr == nil {
			return w.Step(limit) // it runs off the end
		}
		site.Function, site.Instr = p.FunctionOf(op.Instr), p.Instrs[op.Instr]
		before := wordsOf(w, site.Instr)
		stop := w.Step(limit)
		sources := shuffleSources(w, stop, nil)
		for stop.Cause == exec.Stepped && w.Next().Instr == op.Instr && !isJump(stop.Op) && w.Next().Kind != micro.Exit {
			stop = w.Step(limit)
			sources = shuffleSources(w, stop, sources)
		}
		trace(&Event{Site: site, Exec: mask, Sources: sources, Changes: changesSince(before, w, site.Instr)})
		if stop.Cause != exec.Stepped {
			return stop
		}
	}
}

// shuffleSources reads a shuffle that has just run. After any other step it gives known.
func shuffleSources(w *exec.Wave, stop exec.Stop, known map[int]int) map[int]int {
	if stop.Cause != exec.Stepped || stop.Op.Kind != micro.Shuffle {
		return known
	}
	sources := map[int]int{}
	for n := range exec.EachLane(w.Mask(stop.Op.Flag).Val) {
		sources[n] = int(stop.Op.Perm.Source[n])
	}
	return sources
}

func isJump(op *micro.Op) bool {
	return op.Kind == micro.Jump || op.Kind == micro.JumpIfZero || op.Kind == micro.JumpIfNotZero
}
