package exec_test

import (
	"math/rand/v2"
	"testing"

	"pgregory.net/rapid"

	"github.com/gcnsim/gcnsim/exec"
	"github.com/gcnsim/gcnsim/exec/kernel"
	"github.com/gcnsim/gcnsim/exec/micro"
	"github.com/gcnsim/gcnsim/internal/proptest"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/lane"
	"github.com/gcnsim/gcnsim/isa/mir"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// The operands of a random instruction come from this many registers of each
// file, so that they often overlap.
const registersInPlay = 8

func randomOperand(rng *rand.Rand, t isa.Target, op *isa.Opcode, i int) prog.Operand {
	slot, accepts := op.Slots[i], op.AcceptsOn(t, i)
	words := max(slot.Type.Words(t), 1)
	index := rng.IntN(registersInPlay-words+1) &^ min(words-1, 1)
	switch {
	case accepts&isa.AcceptInline != 0 && rng.IntN(4) == 0:
		return prog.Imm(rng.Int64N(80) - 16)
	case accepts&isa.AcceptVGPR != 0 && (accepts&isa.AcceptSGPR == 0 || rng.IntN(4) != 0):
		return prog.Use(isa.V(index, words))
	case accepts&isa.AcceptSGPR != 0:
		return prog.Use(isa.S(index, words))
	case accepts&isa.AcceptAGPR != 0:
		return prog.Use(isa.A(index, words))
	}
	return prog.Imm(randomField(rng, t, slot))
}

func randomField(rng *rand.Rand, t isa.Target, slot isa.Slot) int64 {
	limit := map[isa.Role]int64{
		isa.Clamp: 2, isa.OMod: 4, isa.RowMask: 16, isa.BankMask: 16, isa.BoundCtrl: 2, isa.DPPControl: isa.NumDPPCtrls,
		isa.DstSel: 7, isa.Src0Sel: 7, isa.Src1Sel: 7, isa.DstUnused: 3, isa.Mods0: 4, isa.Mods1: 4, isa.Mods2: 4,
		isa.Src0: 1 << 15, isa.Src1: 1 << 15, isa.Src2: 1 << 15,
	}[slot.Role]
	if limit == 0 || rng.IntN(3) == 0 {
		return slot.Default
	}
	value := rng.Int64N(limit)
	if slot.Role == isa.DPPControl && !t.Is(isa.DPPCtrl(value).On()) {
		return slot.Default
	}
	return value
}

// randomInstance lowers op with random operands. Modifiers that mean nothing on
// op are refused, so it tries until there are none.
func randomInstance(t *rapid.T, rng *rand.Rand, op *isa.Opcode) *micro.Program {
	var target isa.Target
	for !target.Is(op.On) {
		names := []string{"tahiti", "bonaire", "gfx803", "gfx900", "gfx906", "gfx908", "gfx90a", "gfx942", "gfx950", "gfx1010", "gfx1030", "gfx1100", "gfx1200"}
		target, _ = isa.LookupTarget(names[rng.IntN(len(names))])
	}
	p := new(micro.Program)
	var err error
	for range 1000 {
		operands := make([]prog.Operand, len(op.Slots))
		for i := range operands {
			operands[i] = randomOperand(rng, target, op, i)
		}
		f := prog.NewFunction(op.Name, target)
		f.Mode ^= isa.Mode(rng.Uint32()) & isa.DefaultMode
		f.Blocks[0].Instrs = []prog.Instr{prog.NewInstr(target, op, operands...)}
		if err = p.Lower(f, micro.Options{AtLeast: micro.RegisterCounts{VGPRs: registersInPlay, AGPRs: registersInPlay}}); err == nil {
			return p
		}
	}
	t.Fatalf("%s: %v", op.Name, err)
	return nil
}

func inPlay(p *micro.Program) (scalars, vectors []micro.Reg) {
	for i := range registersInPlay {
		v, _ := p.Locate(prog.Use(isa.V(i, 1)))
		a, _ := p.Locate(prog.Use(isa.A(i, 1)))
		scalars, vectors = append(scalars, micro.Reg(i)), append(vectors, v.Reg, a.Reg)
	}
	return append(scalars, micro.Reg(isa.VCC.Index), micro.Reg(isa.VCC.Index+1), micro.Reg(isa.SCC.Index)), vectors
}

// runFromSeed starts w in a random state, in which one register may be undefined.
func runFromSeed(w *exec.Wave, p *micro.Program, seed uint64) exec.Cause {
	rng := rand.New(rand.NewPCG(seed, 0))
	word := func() uint32 {
		return [...]uint32{0, 0x3f800000, 0x80003c00, 0x7f800001, 0xffffffff, rng.Uint32N(64), rng.Uint32(), rng.Uint32()}[rng.IntN(8)]
	}
	w.Load(p)
	w.Reset(1)
	scalars, vectors := inPlay(p)
	for _, r := range scalars {
		w.SetScalar(r, 1, lane.Word{Val: uint64(word())})
	}
	for _, r := range vectors {
		var lanes exec.Vec
		for n := range lanes {
			lanes[n] = word()
		}
		if rng.IntN(len(vectors)) != 0 {
			w.SetVector(r, &lanes)
		}
	}
	w.SetScalar(micro.Exec, 2, lane.Word{Val: (rng.Uint64() | -rng.Uint64N(2)) & p.Function.Target.AllLanes()})
	return w.Run(10).Cause
}

// Where the fast engine defines a value, the precise one has the same bits, and
// every back end defines the same values.
func TestEnginesAgreeOnEveryOpcode(t *testing.T) {
	precise := exec.NewPrecise()
	var fast []*exec.Wave
	for _, backend := range kernel.Available() {
		fast = append(fast, exec.NewFast(backend))
	}
	proptest.Check(t, 4, func(t *rapid.T) {
		rng := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		for _, op := range isa.Opcodes() {
			if op.Kind != isa.ALU || op.On == 0 {
				continue
			}
			p, seed := randomInstance(t, rng, op), rng.Uint64()
			runFromSeed(precise, p, seed)
			for _, w := range fast {
				if runFromSeed(w, p, seed) == exec.Exited {
					compareWaves(t, w, fast[0], precise)
				}
			}
		}
	})
}

func compareWaves(t *rapid.T, w, portable, precise *exec.Wave) {
	p := w.Program()
	check := func(r micro.Reg, n int, got, plain, want lane.Word) {
		if got.Undef != plain.Undef || (got.Val^want.Val)&^got.Undef != 0 {
			t.Fatalf("%s on %s: register %d, lane %d: got %#x, portable %#x, precise %#x", mir.Body(p.Function), p.Function.Target.Name, r, n, got, plain, want)
		}
	}
	scalars, vectors := inPlay(p)
	for _, r := range append(scalars, micro.Exec, micro.Exec+1) {
		check(r, -1, w.Scalar(r, 1), portable.Scalar(r, 1), precise.Scalar(r, 1))
	}
	for _, r := range vectors {
		for n := range p.Function.Target.Lanes {
			check(r, n, w.Lane(r, 1, n), portable.Lane(r, 1, n), precise.Lane(r, 1, n))
		}
	}
}
