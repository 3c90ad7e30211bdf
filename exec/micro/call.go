package micro

import (
	"cmp"
	"maps"
	"slices"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// Each function that calls can reach is lowered once, after the first. Return
// addresses are real values, and a jump to an address that is in a register
// goes through one dispatcher, which looks it up among all that there are.

// A linkage is the state of a program that has calls.
type linkage struct {
	callees    []*callee
	byName     map[string]*callee
	current    *callee // nil in the first function
	returns    []int   // the labels after calls
	dispatcher int     // a label
	jumpingTo  Place   // the dispatcher's input
	stackShift int
	inMIR      bool
	log        Reg // each lane's offset in CallLog
}

type callee struct {
	body
	label      int
	mayRecurse bool
	saved      []savedWord
}

// A savedWord is a physical register, with the hidden one that keeps its value from the function's entry.
type savedWord struct {
	reg  isa.Reg
	copy Place
}

var returnAddress = isa.S(30, 2)

func labelAddress(label int) uint64 { return programCounter - 4*uint64(label+1) }

// listCallees lists every function whose address the first can come by.
func (l *lowerer) listCallees() {
	c := &linkage{byName: map[string]*callee{}, stackShift: stackShift(l.f)}
	l.calls = c
	c.inMIR = slices.ContainsFunc(l.Instrs, func(in *prog.Instr) bool { return in.Op.Takes(isa.Callee) })
	callers, numCallees := map[*callee][]*callee{}, map[*callee]int{}
	visit := func(f *prog.Function, caller *callee) {
		for i := range f.Symbols {
			name := nameOf(&f.Symbols[i])
			named := l.options.Functions[name]
			if named == nil || named.ABI.Convention == prog.Kernel {
				continue
			}
			if c.byName[name] == nil {
				c.byName[name] = &callee{body: l.list(named), label: l.newLabel(), mayRecurse: true}
				c.callees, c.stackShift = append(c.callees, c.byName[name]), min(c.stackShift, stackShift(named))
			}
			callers[c.byName[name]] = append(callers[c.byName[name]], caller)
			numCallees[caller]++
		}
	}
	visit(l.f, nil)
	for visited := 0; visited != len(c.callees); visited++ {
		visit(c.callees[visited].f, c.callees[visited])
	}
	// What is left after taking leaves away again and again leads to a cycle.
	leaves := slices.DeleteFunc(slices.Clone(c.callees), func(f *callee) bool { return numCallees[f] > 0 })
	for i := 0; i < len(leaves); i++ {
		leaves[i].mayRecurse = false
		for _, caller := range callers[leaves[i]] {
			if numCallees[caller]--; numCallees[caller] == 0 && caller != nil {
				leaves = append(leaves, caller)
			}
		}
	}
}

// FunctionOf is the function that an element of Instrs belongs to.
func (p *Program) FunctionOf(instr int32) *prog.Function {
	if calls := p.lowerer.calls; calls != nil {
		if i, _ := slices.BinarySearchFunc(calls.callees, instr, func(c *callee, instr int32) int { return cmp.Compare(c.first, instr+1) }); i > 0 {
			return calls.callees[i-1].f
		}
	}
	return p.Function
}

func (l *lowerer) prepareCalls() {
	c := l.calls
	c.dispatcher, c.jumpingTo = l.newLabel(), l.allocate(Scalar, 2)
	if l.options.OpaqueCalls {
		l.startCallLog()
	}
}

// callees lowers what follows the first function.
func (l *lowerer) callees() {
	c, virtual := l.calls, l.virtual
	for _, c.current = range c.callees {
		l.functionState, l.virtual = functionState{body: c.current.body}, nil
		if l.enterCallee(); l.err == nil {
			l.function()
		}
	}
	l.virtual, l.index = virtual, int32(len(l.Instrs)-1)
	l.bind(c.dispatcher)
	labels := map[uint64]int{}
	for _, label := range c.returns {
		labels[labelAddress(label)] = label
	}
	for _, f := range c.callees {
		labels[l.addressOf(f.f.Name)] = f.label
	}
	l.dispatch(slices.Sorted(maps.Keys(labels)), labels)
}

var fnIsLess = flagFunc(a64.LtU(b64))

// dispatch finds the dispatcher's input among some addresses, by bisection.
func (l *lowerer) dispatch(addresses []uint64, labels map[uint64]int) {
	l.scalarTemp = firstScalarTemp
	wanted, middle := l.calls.jumpingTo.Reg, len(addresses)/2
	if middle > 0 {
		lower := l.newLabel()
		l.jumpTo(lower, JumpIfNotZero, Place{Scalar, 1, l.test(Scalar, fnIsLess, wanted, l.constant(Scalar, 2, addresses[middle]))})
		l.dispatch(addresses[middle:], labels)
		l.bind(lower)
		l.dispatch(addresses[:middle], labels)
		return
	}
	for _, address := range addresses {
		l.jumpTo(labels[address], JumpIfZero, Place{Scalar, 2, l.compute(Scalar, fnXor[2], wanted, l.constant(Scalar, 2, address))})
	}
	l.refuseIf(AllLanes, "a call of a function that is not in the module")
}

func (l *lowerer) enterCallee() {
	c, f := l.calls.current, l.f
	refuse := func(what string) {
		l.err = cmp.Or(l.err, &Unsupported{What: what + ", in the callee " + f.Name, Pos: f.Pos})
	}
	switch {
	case f.Unsupported != "":
		refuse(f.Unsupported)
	case f.Target != l.target:
		refuse("another target")
	case l.first == l.end:
		refuse("an empty body")
	case c.mayRecurse && l.precedesFrameLayout():
		refuse("recursion before frames are laid out")
	default:
		l.blocks[c.label] = blockStart{int32(len(l.Ops)), l.first}
		l.begin(l.first)
		l.frameBase = l.allocate(Scalar, 1).Reg
		l.apply(Scalar, fnShr, ScalarZero, l.physical(l.stackPointer()).Reg, l.constant(Scalar, 1, uint64(l.calls.stackShift))).Dst = l.frameBase
		if l.calls.inMIR && !c.mayRecurse {
			l.saveRegisters()
		}
	}
}

// saveRegisters stands in for the prologue that a callee in MIR may not have yet.
func (l *lowerer) saveRegisters() {
	written := map[isa.Reg]bool{returnAddress.Slice(0, 1): true, returnAddress.Slice(1, 1): true, l.stackPointer(): true}
	for _, in := range l.Instrs[l.first:l.end] {
		for _, o := range in.Ops {
			for i := 0; o.IsDef() && !o.Reg.IsSpecial() && i < int(o.Reg.Words); i++ {
				written[isa.Reg{File: o.Reg.File, Words: 1, Index: o.Reg.Index + int32(i)}] = true
			}
		}
	}
	l.lanes = AllLanes
	c := l.calls.current
	for _, r := range slices.SortedFunc(maps.Keys(written), func(a, b isa.Reg) int { return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Index, b.Index)) }) {
		place := l.physical(r)
		c.saved = append(c.saved, savedWord{r, l.allocate(place.File, 1)})
		l.move(c.saved[len(c.saved)-1].copy, place)
	}
}

// restoreRegisters puts back all but what the current return passes on.
func (l *lowerer) restoreRegisters() {
	inactive := l.compute(Scalar, l.masks.andNot, AllLanes, Exec)
	passed := prog.Instr{Ops: l.in.Ops[len(l.in.Explicit()):]}
	for _, word := range l.calls.current.saved {
		if l.lanes = AllLanes; passed.Reads(word.reg) && !returnAddress.Contains(word.reg) {
			if l.lanes = inactive; word.copy.File == Scalar {
				continue
			}
		}
		l.move(l.physical(word.reg), word.copy)
	}
}

// calleeName is empty for an indirect call, and in assembly.
func (l *lowerer) calleeName() string {
	if o := l.in.Arg(isa.Callee); o != nil && o.Kind == prog.Symbolic {
		return nameOf(&l.f.Symbols[o.Imm])
	}
	return ""
}

func (l *lowerer) call() {
	c, name := l.calls, l.calleeName()
	l.move(c.jumpingTo, Place{Scalar, 2, l.read(Scalar, l.in.Arg(isa.Src0), 2)})
	link := prog.Use(returnAddress).With(prog.Def)
	if l.in.Op.Takes(isa.Dst) {
		link = *l.in.Arg(isa.Dst)
	}
	mayBeKnown := c.byName[name] != nil || name == "" && len(c.callees) > 0
	if l.options.OpaqueCalls && l.in.Op.Takes(isa.Callee) && !mayBeKnown {
		l.opaqueCall(name)
		l.undefine(l.place(&link))
	} else {
		back := l.newLabel()
		c.returns = append(c.returns, back)
		l.write(&link, Place{Scalar, 2, l.constant(Scalar, 2, labelAddress(back))})
		l.enter(name)
		l.bind(back)
	}
	l.clobberByMask()
}

// enter jumps to the function with that name or, if it is empty, to the dispatcher.
func (l *lowerer) enter(name string) {
	switch known := l.calls.byName[name]; {
	case known != nil:
		l.jumpTo(known.label, Jump, Place{})
	case name == "":
		l.jumpTo(l.calls.dispatcher, Jump, Place{})
	default:
		l.unsupported("a call of %s, which is not in the module", name)
	}
}

// leave lowers returns, tail calls and long branches.
func (l *lowerer) leave() {
	if succs := l.f.Blocks[l.phis.block].Succs; len(succs) == 1 && l.in.Op.Family == isa.SOP1 {
		l.feedPhis(Scalar)
		l.jumpTo(l.firstBlock+succs[0], Jump, Place{})
		return
	}
	c := l.calls
	if c == nil || c.current == nil {
		l.exit(l.in)
		return
	}
	target := l.in.Arg(isa.Src0)
	if target != nil {
		address := target.Without(prog.Undef) // which LLVM puts on a return address that nothing else uses
		l.move(c.jumpingTo, Place{Scalar, 2, l.read(Scalar, &address, 2)})
	}
	l.restoreRegisters()
	// The copy of the return address that older versions return through may not have been made yet.
	if target == nil || c.current.saved != nil && !l.in.Op.Takes(isa.Callee) {
		l.move(c.jumpingTo, l.physical(returnAddress))
	}
	l.enter(l.calleeName())
}
