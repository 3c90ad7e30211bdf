package sim

import (
	"slices"

	"github.com/gcnsim/gcnsim/exec"
	"github.com/gcnsim/gcnsim/exec/micro"
	"github.com/gcnsim/gcnsim/isa"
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

// wordsOf reads every word that an instruction may write. The virtual
// registers of a callee cannot be found.
func wordsOf(w *exec.Wave, index int32) (words []Change) {
	p := w.Program()
	for _, o := range p.Instrs[index].Ops {
		if o.IsVirtual() && p.FunctionOf(index) != p.Function {
			continue
		}
		place, ok := p.Locate(o)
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

func changesSince(before []Change, w *exec.Wave, index int32) (changes []Change) {
	for i, after := range wordsOf(w, index) {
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
	show := func(index int32, mask uint64, changes []Change, sources map[int]int) {
		site.Function, site.Instr = p.FunctionOf(index), p.Instrs[index]
		trace(&Event{Site: site, Exec: mask, Changes: changes, Sources: sources})
	}
	// showIdle shows the instructions from one on that have no micro-operations.
	showIdle := func(index int32) {
		for next := w.Next(); index < next.Instr || index == next.Instr && runsOffEnd(p, next); index++ {
			show(index, w.Mask(micro.Exec).Val, nil, nil)
		}
	}
	if isFresh := w.Next() == &p.Ops[0] && w.Retired() == int(w.Next().Instr)+1; isFresh {
		showIdle(0)
	}
	for !runsOffEnd(p, w.Next()) {
		index, mask := w.Next().Instr, w.Mask(micro.Exec).Val
		before := wordsOf(w, index)
		stop, sources := stepInstruction(w, limit)
		show(index, mask, changesSince(before, w, index), sources)
		switch {
		case hasJumped(w, stop.Op):
			showIdle(stop.Op.Instr + 1 - stop.Op.Retires)
		case stop.Cause == exec.Stepped || stop.Cause == exec.AtBarrier:
			showIdle(index + 1)
		}
		if stop.Cause != exec.Stepped {
			return stop
		}
	}
	return w.Step(limit)
}

func runsOffEnd(p *micro.Program, op *micro.Op) bool {
	return op.Kind == micro.Exit && p.Exits[op.Imm].Instr == nil
}

// stepInstruction runs the micro-operations of one instruction.
func stepInstruction(w *exec.Wave, limit int) (stop exec.Stop, sources map[int]int) {
	p, index := w.Program(), w.Next().Instr
	for stop = w.Step(limit); stop.Cause == exec.Stepped; stop = w.Step(limit) {
		if stop.Op.Kind == micro.Shuffle {
			sources = shuffleSources(w, stop.Op)
		}
		if w.Next().Instr != index || hasJumped(w, stop.Op) || runsOffEnd(p, w.Next()) {
			break
		}
	}
	// A jump to an address in a register leads on through a search at the end of the program.
	kind := p.Instrs[index].Op.Kind
	for searching := (kind == isa.Call || kind == isa.Return) && int(w.Next().Instr) == len(p.Instrs)-1; searching && stop.Cause == exec.Stepped; {
		stop = w.Step(limit)
		searching = !hasJumped(w, stop.Op)
	}
	return stop, sources
}

// shuffleSources reads a shuffle that has just run.
func shuffleSources(w *exec.Wave, op *micro.Op) map[int]int {
	sources := map[int]int{}
	for n := range exec.EachLane(w.Mask(op.Flag).Val) {
		sources[n] = int(op.Perm.Source[n])
	}
	return sources
}

func hasJumped(w *exec.Wave, op *micro.Op) bool {
	isJump := op.Kind == micro.Jump || op.Kind == micro.JumpIfZero || op.Kind == micro.JumpIfNotZero
	return isJump && w.Next() == &w.Program().Ops[op.Imm]
}
