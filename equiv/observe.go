package equiv

import (
	"fmt"
	"math/bits"

	"github.com/gcnsim/gcnsim/exec/micro"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/lane"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/sim"
)

// An Output is a register that the exits of both sides hand over.
type Output struct {
	Operand       prog.Operand // as "before" names it
	Before, After micro.Place
}

// Ignored has the bits of each word that are not handed over: the other half of a 16-bit register.
func (o *Output) Ignored() uint64 {
	return [...]uint64{isa.Lo16: 0xffff0000, isa.Hi16: 0xffff}[o.Operand.Reg.Part|o.Operand.Sub.Part]
}

// MatchOutputs pairs the registers that two exits hand over: physical ones by
// name, virtual ones by position, since passes renumber them. EXEC counts at
// any exit but the end of the program. It fails if a virtual one has no partner.
func MatchOutputs(outputs []Output, before, after *micro.Program, beforeExit, afterExit *prog.Instr) (_ []Output, ok bool) {
	if beforeExit == nil || beforeExit.Op.Kind != isa.EndProgram {
		exec := prog.Use(before.Function.Target.Exec())
		place, _ := before.Locate(exec)
		outputs = append(outputs, Output{exec, place, place})
	}
	theirs := handedOver(afterExit)
	for i, o := range handedOver(beforeExit) {
		partner := o
		if o.IsVirtual() && i >= len(theirs) {
			return outputs, false
		}
		if o.IsVirtual() {
			partner = theirs[i]
		}
		mine, located := before.Locate(o)
		if o.Has(prog.Undef) || !located {
			continue
		}
		other, located := after.Locate(partner)
		if !located || mine.Words != other.Words || mine.File != other.File || o.Sub.Part != partner.Sub.Part {
			return outputs, false
		}
		outputs = append(outputs, Output{o, mine, other})
	}
	return outputs, true
}

// handedOver lists an exit's register uses, but for its own operands: the
// return address is not a result.
func handedOver(exit *prog.Instr) (uses []prog.Operand) {
	if exit == nil {
		return nil
	}
	uses = make([]prog.Operand, 0, len(exit.Ops))
	for _, o := range exit.Ops[len(exit.Op.Slots):] {
		if o.IsUse() && !o.Reg.Overlaps(isa.Exec) && o.Reg != isa.ModeReg {
			uses = append(uses, o)
		}
	}
	return uses
}

// matchExits prepares p.outputs for the runs that have just ended.
func (p *pair) matchExits() (ok bool) {
	if mine, theirs := p.before.stop.Op, p.after.stop.Op; mine != p.outputsAt[0] || theirs != p.outputsAt[1] {
		p.outputs, ok = MatchOutputs(p.outputs[:0], &p.before.program, &p.after.program, p.before.exit(), p.after.exit())
		p.outputsAt, p.outputsDiffer = [2]*micro.Op{mine, theirs}, !ok
		p.listWords()
	}
	return !p.outputsDiffer
}

// EndsDiffer reports whether one exit ends the program and the other returns.
func EndsDiffer(before, after *prog.Instr) bool {
	return before != nil && endsProgram(before) != endsProgram(after)
}

func (p *pair) endsDiffer() bool { return EndsDiffer(p.before.exit(), p.after.exit()) }

// A spot is one observed word: of an output, in one lane if it is a vector, or of memory.
type spot struct {
	output       prog.Operand
	word         int
	lane         int // or scalarLane
	address      sim.Location
	probe, visit int // the immediate of the probe that showed it, or 0
}

const scalarLane = -1

func (s spot) isMemory() bool { return !s.output.IsReg() }

// storedSpot names what a probe has shown by its register.
func (p *pair) storedSpot(at sim.Location) spot {
	if r, ok := p.before.program.ProbeRecordAt(at.Address); ok {
		return spot{output: r.Register, word: r.Word, lane: r.Lane, probe: prog.FirstProbe + r.Number, visit: r.Visit}
	}
	return spot{address: at, lane: scalarLane}
}

func (s spot) String() string {
	switch {
	case s.probe != 0:
		what := "the mark of activity"
		if !s.isMemory() {
			what = spot{output: s.output, word: s.word}.String()
		}
		return fmt.Sprintf("at S_NOP %d, visit %d, %s", s.probe, s.visit+1, what)
	case s.isMemory():
		return fmt.Sprintf("%v memory at %#x", s.address.Space, s.address.Address)
	case s.output.IsVirtual() && (s.word > 0 || !s.output.Sub.IsWhole()):
		return fmt.Sprintf("%v.sub%d", s.output.Reg, s.word+int(s.output.Sub.Offset))
	case s.output.IsVirtual() || s.output.Reg.IsSpecial() && s.output.Reg.Words <= 2:
		return s.output.Reg.String()
	}
	return s.output.Reg.Slice(s.word, 1).String()
}

// eachSpot yields every observed word with its value on both sides. EXEC and
// VCC come whole, as one spot.
func (p *pair) eachSpot(visit func(s spot, before, after lane.Word)) {
	before, after := p.before.wave, p.after.wave
	active := before.Mask(micro.Exec).Val
	for _, o := range p.outputs {
		observed := func(x lane.Word) lane.Word { return lane.Word{Val: x.Val &^ o.Ignored(), Undef: x.Undef | o.Ignored()} }
		if o.Operand.Reg.IsSpecial() && o.Before.Words == 2 {
			visit(spot{output: o.Operand, lane: scalarLane}, before.Scalar(o.Before.Reg, 2), after.Scalar(o.After.Reg, 2))
			continue
		}
		for word := range micro.Reg(o.Before.Words) {
			mine, theirs := o.Before.Reg+word, o.After.Reg+word
			if o.Before.File == micro.Scalar {
				visit(spot{output: o.Operand, word: int(word), lane: scalarLane}, observed(before.Scalar(mine, 1)), observed(after.Scalar(theirs, 1)))
				continue
			}
			for rest := active; rest != 0; rest &= rest - 1 {
				n := bits.TrailingZeros64(rest)
				visit(spot{output: o.Operand, word: int(word), lane: n}, observed(before.Lane(mine, 1, n)), observed(after.Lane(theirs, 1, n)))
			}
		}
	}
	p.eachStoredSpot(visit)
}

// eachStoredSpot yields the dwords that either side stored to, some of them
// twice. Its frame is a function's own business.
func (p *pair) eachStoredSpot(visit func(s spot, before, after lane.Word)) {
	for at, mine := range p.before.memory.Written {
		if at.Space != isa.Private || p.before.isCallersObject(at) {
			visit(p.storedSpot(at), mine, p.after.memory.Read(at))
		}
	}
	for at, theirs := range p.after.memory.Written {
		if at.Space != isa.Private || p.before.isCallersObject(at) {
			visit(p.storedSpot(at), p.before.memory.Read(at), theirs)
		}
	}
}
