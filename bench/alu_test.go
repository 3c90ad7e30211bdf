//go:build unix

package bench

import (
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"flag"
	"fmt"
	"io"
	"log"
	"math/bits"
	"math/rand/v2"
	"os"
	osexec "os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/sarchlab/mgpusim/v4/amd/emu"
	"github.com/sarchlab/mgpusim/v4/amd/emu/cdna3"
	"github.com/sarchlab/mgpusim/v4/amd/insts"

	"github.com/gcnsim/gcnsim/internal/oracle"
	"github.com/gcnsim/gcnsim/internal/oracle/irgen"
	"github.com/gcnsim/gcnsim/internal/tooltest"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/asm"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/sim"
)

var update = flag.Bool("update", false, "rewrite the record of what MGPUSim has confirmed")

// Sources are in registers 0, 2 and 4 of either file, and results in 6.
const resultReg = 6

// encodings tries every opcode number of the ALU formats of gfx8 and gfx9. The
// table has no part in it: LLVM's disassembler says which are instructions.
func encodings() (all [][]uint32) {
	const v0, v2, v4, s2, s4, dst = 256, 258, 260, 2, 4, resultReg
	for op := range uint32(256) {
		all = append(all,
			[]uint32{0xbe800000 | dst<<16 | op<<8},                // SOP1
			[]uint32{0x80000000 | op%96<<23 | dst<<16 | s2<<8},    // SOP2
			[]uint32{0xbf000000 | op%128<<16 | s2<<8},             // SOPC
			[]uint32{0xb0000000 | op%16<<23 | dst<<16 | 0xfffe},   // SOPK
			[]uint32{0x7e000000 | dst<<17 | op<<9 | v0},           // VOP1
			[]uint32{op%62<<25 | dst<<17 | 2<<9 | v0, 0x40490fdb}, // VOP2, with a literal
			[]uint32{op%62<<25 | dst<<17 | 2<<9 | v0},
			[]uint32{0x7c000000 | op<<17 | 2<<9 | v0}) // VOPC
	}
	for op := range uint32(1024) {
		for _, sources := range []uint32{v0, v0 | v2<<9, v0 | v2<<9 | v4<<18, v0 | v2<<9 | s4<<18} {
			const carryOrAbs, negate, packed = dst << 8, 1 << 29, 3 << 27
			first := 0xd0000000 | op<<16 | dst
			all = append(all, []uint32{first, sources}, []uint32{first | carryOrAbs, sources}, []uint32{first, sources | negate})
			if op >= 0x380 {
				all = append(all, []uint32{first | 1<<14, sources | packed})
			}
		}
	}
	return all
}

var disassembled = regexp.MustCompile(`(?m)^\s*([sv]_[^;]*?)\s*; encoding: \[(.*)\]`)

// disassemble yields each instruction once, with its bytes.
func disassemble(t *testing.T, cpu string) func(func(string, []byte) bool) {
	var input strings.Builder
	for _, words := range encodings() {
		code, _ := binary.Append(nil, binary.LittleEndian, words)
		fmt.Fprintf(&input, "[% #x]\n", code)
	}
	command := osexec.CommandContext(t.Context(), tooltest.Path(t, "llvm-mc-22"), "-triple=amdgcn", "-mcpu="+cpu, "-disassemble", "-show-encoding")
	command.Stdin = strings.NewReader(input.String())
	output, _ := command.Output() // it fails for the numbers that are no opcodes
	return func(yield func(string, []byte) bool) {
		seen := map[string]bool{}
		for _, match := range disassembled.FindAllStringSubmatch(string(output), -1) {
			code, err := hex.DecodeString(strings.NewReplacer("0x", "", ",", "").Replace(match[2]))
			if err == nil && !seen[match[1]] && !strings.Contains(match[1], "/*") && !yield(match[1], code) {
				return
			}
			seen[match[1]] = true
		}
	}
}

// A peerALU is one of MGPUSim's two.
type peerALU interface{ Run(emu.InstEmuState) }

func TestALUAgreesWithMGPUSim(t *testing.T) {
	log.SetOutput(io.Discard) // it logs each opcode that it lacks
	defer log.SetOutput(os.Stderr)
	var record oracle.Record
	for cpu, alu := range map[string]peerALU{"gfx803": emu.NewALU(nil), "gfx942": cdna3.NewALU(nil)} {
		target, _ := isa.LookupTarget(cpu)
		decoder := insts.NewDisassembler()
		decoder.IsCDNA3 = target.Is(isa.GFX942)
		for text, code := range disassemble(t, cpu) {
			module, err := asm.Read(text, []byte(text), asm.Options{Target: target})
			if err != nil {
				continue // an operand that the instruction cannot have
			}
			f := module.Functions[0]
			op := f.Blocks[0].Instrs[0].Op
			if op.Kind != isa.ALU {
				continue
			}
			switch difference, ran := compareALU(t, f, func(w *peerWave) {
				if w.inst, err = decoder.Decode(append(code, make([]byte, 8)...)); err != nil {
					panic(err)
				}
				alu.Run(w)
			}); {
			case !ran:
			case difference == "":
				record.Add(op.Row)
			case oracle.Explain(oracle.MGPUSim, cpu, text) == nil:
				t.Errorf("%s: %s: %s", cpu, text, difference)
			}
		}
	}
	if err := record.Check(oracle.MGPUSim.Path("../internal/oracle"), *update); err != nil {
		t.Error(err)
	}
}

// compareALU runs a function of one instruction on random registers. MGPUSim
// panics on what it does not implement.
func compareALU(t *testing.T, f *prog.Function, runPeer func(*peerWave)) (difference string, ran bool) {
	op, random := f.Blocks[0].Instrs[0].Op, rand.New(rand.NewPCG(0, 0))
	trials := map[bool]int{true: 8, false: 200}[op.Family.IsVector()]
	for range trials {
		theirs, ours := newPeerWave(), sim.Wave{Function: f, Set: drawRegisters(random, op)}
		for _, setting := range ours.Set {
			theirs.set(setting)
		}
		if panics(func() { runPeer(theirs) }) {
			return "", false
		}
		state, err := ours.Run(t.Context())
		if err != nil {
			t.Logf("%s: %v", op, err)
			return "", false
		}
		for _, r := range []isa.Reg{isa.V(resultReg, 2), isa.S(resultReg, 2), isa.VCC, isa.Exec, isa.SCC} {
			values, _ := state.Register(r)
			for n, x := range values {
				if peer := theirs.get(r, n); (peer^x.Val)&^x.Undef != 0 {
					return fmt.Sprintf("%v is %#x in lane %d, and in MGPUSim %#x, from%s", r, x.Val, n, peer, describe(ours.Set, n, x.Val^peer, r)), true
				}
			}
		}
	}
	return "", true
}

func panics(run func()) (did bool) {
	defer func() { did = recover() != nil }()
	run()
	return false
}

func describe(settings []sim.Setting, lane int, differing uint64, r isa.Reg) (text string) {
	if r.File != isa.VGPR {
		lane = bits.TrailingZeros64(differing)
	}
	for _, s := range settings {
		text += fmt.Sprintf(" %v=%x", s.Reg, s.Values[lane%len(s.Values)])
	}
	return text
}

// drawRegisters gives each source values that suit its type.
func drawRegisters(random *rand.Rand, op *isa.Opcode) []sim.Setting {
	settings := []sim.Setting{
		{Reg: isa.Exec, Values: []uint64{random.Uint64() | random.Uint64()}},
		{Reg: isa.VCC, Values: []uint64{random.Uint64()}},
		{Reg: isa.SCC, Values: []uint64{random.Uint64N(2)}},
	}
	for i, typ := range append(op.Sig.Src[:], op.Sig.Dst) {
		element := irgen.Type{IsFloat: typ.IsFloat(), Bits: cmp.Or(int(typ.Bits), 64), Lanes: 1}
		if typ.Packed {
			element.Bits /= 2
		}
		values := make([]uint64, isa.MaxLanes)
		for n := range values {
			values[n] = element.Draw(random) | element.Draw(random)<<element.Bits
		}
		settings = append(settings, sim.Setting{Reg: isa.S(2*i, 2), Values: values[:1]})
		if op.Family.IsVector() {
			settings = append(settings, sim.Setting{Reg: isa.V(2*i, 2), Values: values})
		}
	}
	return settings
}

func (w *peerWave) set(s sim.Setting) {
	switch index, x := int(s.Reg.Index), s.Values[0]; {
	case s.Reg == isa.Exec:
		w.SetEXEC(x)
	case s.Reg == isa.VCC:
		w.SetVCC(x)
	case s.Reg == isa.SCC:
		w.SetSCC(byte(x))
	case s.Reg.File == isa.SGPR:
		binary.LittleEndian.PutUint64(w.SRegFile[4*index:], x)
	default:
		for n, x := range s.Values {
			w.WriteReg(insts.VReg(index), 2, n, insts.Uint64ToBytes(x))
		}
	}
}

func (w *peerWave) get(r isa.Reg, lane int) uint64 {
	switch {
	case r == isa.Exec:
		return w.EXEC()
	case r == isa.VCC:
		return w.VCC()
	case r == isa.SCC:
		return uint64(w.SCC())
	case r.File == isa.SGPR:
		return binary.LittleEndian.Uint64(w.SRegFile[4*r.Index:])
	}
	return uint64(w.VRegValue(lane, int(r.Index))) | uint64(w.VRegValue(lane, int(r.Index)+1))<<32
}
