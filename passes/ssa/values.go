// Package ssa answers questions about the virtual registers of a function in
// SSA form: where each is defined and used, under which EXEC, and whether it
// holds a constant.
package ssa

import (
	"fmt"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/lane"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// A Site is the place of an instruction.
type Site struct {
	Block, Index int32
	// stretch numbers the runs of instructions that start under one EXEC.
	stretch int32
}

// SameExec reports whether two instructions surely start under the same EXEC:
// they are in one block, and nothing between them writes it.
func (s Site) SameExec(other Site) bool { return s.stretch == other.stretch }

// A Use is one operand that reads a register.
type Use struct {
	Site
	Operand int32
	Sub     isa.SubReg // the part that it reads
	next    int32      // one more than the index of the register's next use
}

// Values is the definitions and uses of a function's virtual registers, as
// they were when it was analysed. A pass may overwrite instructions, but must
// not move any until it has called Commit.
type Values struct {
	f              *prog.Function
	regs           []register
	uses           []Use
	writesMode     bool
	marksWholeWave bool
	edited         bool
	interpreter    lane.Interpreter
}

type register struct {
	def         Site  // its stretch is 0 if there is none
	first, last int32 // one more than indices in uses
	extended    bool
}

// Analyse indexes f. It fails if f is not in SSA form.
func Analyse(f *prog.Function) (*Values, error) {
	v := &Values{f: f, regs: make([]register, len(f.VRegs)), uses: make([]Use, 0, f.NumInstrs()*3/2)}
	stretch := int32(0)
	for b := range f.Blocks {
		stretch++
		instrs := f.Blocks[b].Instrs
		for i := range instrs {
			mayWriteExec, err := v.index(&instrs[i], Site{int32(b), int32(i), stretch})
			if err != nil {
				return nil, err
			}
			if mayWriteExec {
				stretch++
			}
		}
	}
	return v, nil
}

func (v *Values) index(in *prog.Instr, site Site) (mayWriteExec bool, err error) {
	mayWriteExec = in.Op.Kind == isa.Unmodelled
	v.writesMode = v.writesMode || mayWriteExec
	v.marksWholeWave = v.marksWholeWave || in.Op.Kind == isa.WholeWaveResult
	for i := range in.Ops {
		switch o := &in.Ops[i]; {
		case o.Reg.File != isa.Virtual:
			if o.Flags&prog.Def != 0 {
				mayWriteExec = mayWriteExec || o.Reg.Overlaps(isa.Exec)
				v.writesMode = v.writesMode || o.Reg == isa.ModeReg
			}
		case o.Flags&prog.Def != 0:
			r := &v.regs[o.Reg.Index]
			if r.def.stretch != 0 || !o.Sub.IsWhole() {
				return false, fmt.Errorf("not in SSA form: %v is written more than once, or in part", o.Reg)
			}
			r.def = site
		default:
			v.addUse(o, site, int32(i))
		}
	}
	return mayWriteExec, nil
}

func (v *Values) addUse(o *prog.Operand, site Site, operand int32) {
	v.uses = append(v.uses, Use{})
	r, use := &v.regs[o.Reg.Index], &v.uses[len(v.uses)-1]
	use.Site, use.Operand, use.Sub = site, operand, o.Sub
	if r.last == 0 {
		r.first = int32(len(v.uses))
	} else {
		v.uses[r.last-1].next = int32(len(v.uses))
	}
	r.last = int32(len(v.uses))
}

// Instr is the instruction at a site.
func (v *Values) Instr(s Site) *prog.Instr { return &v.f.Blocks[s.Block].Instrs[s.Index] }

// Def is the instruction that gives o its value, or nil if o is no virtual
// register or has none.
func (v *Values) Def(o prog.Operand) (*prog.Instr, Site) {
	if !o.IsVirtual() || o.Has(prog.Undef) || int(o.Reg.Index) >= len(v.regs) {
		return nil, Site{}
	}
	site := v.regs[o.Reg.Index].def
	if site.stretch == 0 {
		return nil, site
	}
	return v.Instr(site), site
}

// Uses yields the uses of the virtual register r, in layout order.
func (v *Values) Uses(r isa.Reg) func(yield func(Use) bool) {
	return func(yield func(Use) bool) {
		for i := v.regs[r.Index].first; i != 0 && yield(v.uses[i-1]); {
			i = v.uses[i-1].next
		}
	}
}

// AllUses lists the uses of every virtual register, in layout order. The
// caller must not change it.
func (v *Values) AllUses() []Use { return v.uses }

// IsUsed reports whether anything reads the virtual register r.
func (v *Values) IsUsed(r isa.Reg) bool { return v.regs[r.Index].first != 0 }

// MarksWholeWave reports whether the function has STRICT_WWM, whose producers
// run in all lanes although no instruction says so.
func (v *Values) MarksWholeWave() bool { return v.marksWholeWave }

// FixedMode is the MODE that holds throughout the function, if nothing may
// write it.
func (v *Values) FixedMode() (isa.Mode, bool) { return v.f.Mode, !v.writesMode }
