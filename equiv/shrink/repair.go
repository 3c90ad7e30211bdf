package shrink

import (
	"slices"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/flow"
	"github.com/gcnsim/gcnsim/isa/prog"
)

func definedVirtuals(f *prog.Function) []bool {
	defined := make([]bool, len(f.VRegs))
	for _, in := range f.Instrs {
		for _, o := range in.Ops {
			if o.IsVirtual() && o.IsDef() {
				defined[o.Reg.Index] = true
			}
		}
	}
	return defined
}

// defineDangling makes an input of each virtual register whose definition an
// edit has taken from the earlier function. It fails for the masks that
// structured control flow keeps, which may not be arbitrary.
func defineDangling(f, earlier *prog.Function) bool {
	was, defined := definedVirtuals(earlier), definedVirtuals(f)
	var dangling []isa.Reg
	for _, in := range f.Instrs {
		for _, o := range in.Ops {
			if o.IsVirtual() && !defined[o.Reg.Index] && was[o.Reg.Index] {
				defined[o.Reg.Index], dangling = true, append(dangling, o.Reg)
			}
		}
	}
	if len(dangling) == 0 {
		return true
	}
	entry, used, masks := &f.Blocks[0], physicalRegisters(f), keptMasks(f)
	var copies []prog.Instr
	for _, r := range dangling {
		class := f.VRegs[r.Index]
		if masks[r] || class.IsLaneBool() {
			return false
		}
		source, ok := newInput(entry, used, class)
		if !ok {
			return false
		}
		copies = append(copies, prog.NewInstr(f.Target, opCopy, prog.Use(r), prog.Use(source)))
	}
	slices.Reverse(copies)
	entry.Instrs = append(copies, entry.Instrs...)
	return true
}

// newInput falls back on an input that is there already, once the registers run out.
func newInput(entry *prog.Block, used *flow.PhysSet, class *isa.Class) (r isa.Reg, ok bool) {
	if r, ok = freeRegister(used, class.File, class.Words); ok {
		entry.LiveIns = append(entry.LiveIns, r)
		return r, true
	}
	for _, r := range slices.Backward(entry.LiveIns) {
		if r.File == class.File && int(r.Words) == class.Words && !r.IsSpecial() {
			return r, true
		}
	}
	return r, false
}

// freeRegister takes an unused, aligned run of registers. The lowest SGPRs may
// be reserved for the stack, as are those from 32 up.
func freeRegister(used *flow.PhysSet, file isa.File, words int) (r isa.Reg, ok bool) {
	first, end := 0, isa.NumVGPRs
	if file == isa.SGPR {
		first, end = 4, 32
	}
	alignment := [...]int{1: 1, 2: 2, 3: 4}[min(words, 3)]
	for index := first; index+words <= end; index += alignment {
		if r = (isa.Reg{File: file, Index: int32(index), Words: uint8(words)}); !used.Has(r) {
			used.Add(r)
			return r, true
		}
	}
	return r, false
}

// tidy brings the liveness annotations up to date. A physical register that is
// read but no longer written becomes an input.
func tidy(f *prog.Function) {
	if !f.TracksLiveness && len(f.Blocks) == 1 { // passes go by the lists of later blocks even so
		return
	}
	declared := f.Blocks[0].LiveIns
	f.Blocks[0].LiveIns = nil
	flow.RecomputeLiveIns(f)

	// Keep tuples whole where they were: a pair is given other values than two words.
	entry := &f.Blocks[0]
	for _, tuple := range declared {
		if tuple.Words > 1 && slices.ContainsFunc(entry.LiveIns, tuple.Overlaps) {
			entry.LiveIns = append(slices.DeleteFunc(entry.LiveIns, tuple.Contains), tuple)
		}
	}
}
