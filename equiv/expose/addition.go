package expose

import (
	"slices"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/flow"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// An Addition is one thing that gives a test an input or lets it be observed.
// Any choice among a function's additions makes a legal function.
type Addition struct {
	Kind Kind
	at   place
	reg  isa.Reg
}

// A Kind is what an Addition does.
type Kind uint8

// The kinds.
const (
	Definition Kind = iota // an IMPLICIT_DEF gives a value
	Operand                // a register that is read as undef, or that nothing defines, gets a value
	LiveIn                 // the physical registers that are read before they are written become inputs
	Layout                 // a REG_SEQUENCE whose indices do not fit its pieces takes them in order
	Width                  // a COPY of a physical register that is narrower than its result takes a whole tuple
	KeepAlive              // a no-op shows the registers that it uses, and gives those that it defines values
	Result                 // a result that nothing reads is shown
	Visit                  // a block shows when it runs, and in which lanes
)

// A place is that of an instruction, or of the end of a block.
type place struct{ block, index int }

func (p place) in(f *prog.Function) *prog.Instr { return &f.Blocks[p.block].Instrs[p.index] }

// Additions lists all that could be added to f, inputs first.
func Additions(f *prog.Function) []Addition {
	for _, in := range f.Instrs {
		if in.IsProbe() {
			return nil // it has had its additions
		}
	}
	graph := flow.NewGraph(f)
	liveness := flow.NewLiveness(f, graph)
	additions := slices.Concat(inputs(f, liveness), deadResults(f, graph, liveness), visits(f, graph))
	return additions[:min(len(additions), prog.MaxProbes)]
}

// IsNewUse reports whether a keeps a value or a block alive that was not.
func (a Addition) IsNewUse() bool { return a.Kind == Result || a.Kind == Visit }

// IsInput reports whether a defines something that f leaves undefined.
func (a Addition) IsInput(f *prog.Function) bool {
	return a.Kind < KeepAlive || a.Kind == KeepAlive && slices.ContainsFunc(a.at.in(f).Ops, prog.Operand.IsDef)
}

// With is a copy of f with some of its additions.
func With(f *prog.Function, additions []Addition) *prog.Function {
	e := editor{
		Function: f.Clone(), inserted: map[place][]prog.Operand{}, returned: map[int][]isa.Reg{}, standIns: map[isa.Reg]isa.Reg{},
		defined: definedVirtuals(f), shown: map[isa.Reg]bool{},
	}
	for _, a := range additions {
		e.apply(a)
	}
	e.finish()
	if slices.ContainsFunc(additions, func(a Addition) bool { return a.Kind == LiveIn || a.Kind == Width }) {
		addLiveIns(e.Function)
	}
	return e.Function
}

// An editor puts off what would move instructions, so that places stay good.
type editor struct {
	*prog.Function
	probes         int
	inserted       map[place][]prog.Operand // the registers of a probe to put before an instruction
	returned       map[int][]isa.Reg        // by block, for its exit to use
	standIns       map[isa.Reg]isa.Reg      // for virtual registers, where they are read as undef
	defined, shown map[isa.Reg]bool         // virtual registers, and physical ones word by word
}

func (e *editor) newProbe(registers ...prog.Operand) prog.Instr {
	e.probes++
	return prog.NewProbe(e.probes-1, registers...)
}

func (e *editor) insert(at place, registers ...prog.Operand) {
	e.inserted[at] = append(e.inserted[at], registers...)
}

func (e *editor) apply(a Addition) {
	switch a.Kind {
	case Definition, KeepAlive:
		e.replaceByProbe(a.at.in(e.Function))
	case Operand:
		e.supplyOperand(a)
	case Layout:
		layOutInOrder(e.Function, a.at.in(e.Function))
	case Width:
		copied := a.at.in(e.Function).Ops
		copied[1].Reg.Words, copied[1].Flags = uint8(e.Words(copied[0])), copied[1].Flags&^prog.Killed
	case Result:
		e.show(a)
	case Visit:
		e.insert(a.at)
	}
}

func (e *editor) finish() {
	for b := range e.Blocks {
		block := &e.Blocks[b]
		var instrs []prog.Instr
		for i := 0; i <= len(block.Instrs); i++ {
			if registers, ok := e.inserted[place{b, i}]; ok {
				instrs = append(instrs, e.newProbe(registers...))
			}
			if i < len(block.Instrs) {
				e.mendOperands(&block.Instrs[i])
				instrs = append(instrs, block.Instrs[i])
			}
		}
		if block.Instrs = instrs; len(e.returned[b]) > 0 {
			useAtExit(e.Function, block, e.returned[b])
		}
	}
}

func (e *editor) mendOperands(in *prog.Instr) {
	for i := range in.Ops {
		o := &in.Ops[i]
		if standIn, ok := e.standIns[o.Reg]; ok && (standIn == o.Reg && !isDebug(in) || isSuppliable(e.Function, in, *o)) {
			o.Reg, o.Flags = standIn, o.Flags&^(prog.Undef|prog.Killed)
		}
		for word := range words(o.Reg) {
			if e.shown[word] && (o.IsVirtual() || ignoresUses(in)) {
				o.Flags &^= prog.Dead | prog.Killed
			}
		}
	}
}
