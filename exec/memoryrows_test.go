package exec_test

import (
	"encoding/binary"
	"math"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/x448/float16"

	"github.com/gcnsim/gcnsim/exec"
	"github.com/gcnsim/gcnsim/exec/micro"
	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/lane"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/sim"
)

// A memoryOp is what the manuals say an instruction of that name does. It is
// worked out from the name alone, never from the table.
type memoryOp struct {
	name         string
	family, verb string // the verb is LOAD, STORE, or the name of an atomic
	bytes        int
	signed       bool
	stride       int // of the two offsets, if it has two
}

var (
	memoryName = regexp.MustCompile(`^(S_BUFFER|S|FLAT|GLOBAL|SCRATCH|T?BUFFER|DS)_(?:ATOMIC_)?(COND_SUB|SUB_CLAMP|PK_ADD|[A-Z]+)(2ST64|2)?(?:_RTN)?(?:_(\w+))?$`)
	sizeName   = regexp.MustCompile(`^(?:([SU]?)(BYTE|SHORT)|DWORD(?:X(\d+))?|([BIUF]|BF)(\d+)|(X2)|FORMAT_([XYZW]+))`)
	// LDS and ADDTID only change where the data goes.
	placeName = strings.NewReplacer("_LDS", "", "_ADDTID", "")
	verbs     = strings.NewReplacer("READ", "LOAD", "WRITE", "STORE", "WRXCHG", "SWAP", "CMPSTORE", "CMPSWAP", "SUB_CLAMP", "CSUB")
)

func (m *memoryOp) has(part string) bool { return strings.Contains(m.name+"_", "_"+part+"_") }

func parseMemoryOp(name string) *memoryOp {
	parts := memoryName.FindStringSubmatch(placeName.Replace(name))
	m := &memoryOp{name: name, family: strings.TrimPrefix(parts[1], "T"), verb: verbs.Replace(parts[2]), bytes: 4}
	switch size := sizeName.FindStringSubmatch(parts[4]); {
	case size == nil:
	case size[2] != "":
		m.bytes, m.signed = map[string]int{"BYTE": 1, "SHORT": 2}[size[2]], size[1] == "S"
	case size[3] != "":
		words, _ := strconv.Atoi(size[3])
		m.bytes = 4 * words
	case size[7] != "":
		m.bytes = 4 * len(size[7])
	case size[6] != "":
		m.bytes = 8
	case m.verb == "PK_ADD":
		m.verb += "_" + size[0]
	case size[5] != "":
		bits, _ := strconv.Atoi(size[5])
		m.bytes, m.signed = bits/8, size[4] == "I"
		if size[4] == "F" || m.verb == "MIN" || m.verb == "MAX" {
			m.verb = strings.Replace(size[4], "I", "S", 1) + m.verb
		}
	}
	m.stride = map[string]int{"2": m.bytes, "2ST64": 64 * m.bytes}[parts[3]]
	return m
}

// update is an atomic's new contents.
func (m *memoryOp) update(old, data, second uint64) uint64 {
	signed := func(x uint64) int64 { return int64(x) << (64 - 8*m.bytes) }
	pick := func(condition bool, yes, no uint64) uint64 { return map[bool]uint64{true: yes, false: no}[condition] }
	number, sum := math.Float64frombits, math.Float64bits(math.Float64frombits(old)+math.Float64frombits(data))
	if m.bytes == 4 {
		number = func(x uint64) float64 { return float64(math.Float32frombits(uint32(x))) }
		sum = uint64(math.Float32bits(float32(number(old) + number(data))))
	}
	pairwise := func(add func(a, b uint16) uint16) uint64 {
		return uint64(add(uint16(old), uint16(data))) | uint64(add(uint16(old>>16), uint16(data>>16)))<<16
	}
	result, ok := map[string]uint64{
		"SWAP": data, "ADD": old + data, "SUB": old - data, "RSUB": data - old, "AND": old & data, "OR": old | data, "XOR": old ^ data,
		"SMIN": pick(signed(data) < signed(old), data, old), "SMAX": pick(signed(data) > signed(old), data, old),
		"UMIN": min(old, data), "UMAX": max(old, data), "MSKOR": old&^data | second,
		"INC": pick(old >= data, 0, old+1), "DEC": pick(old == 0 || old > data, data, old-1),
		"CMPSWAP": pick(old == second, data, old), "CMPST": pick(old == data, second, old),
		"CSUB": pick(old < data, 0, old-data), "COND_SUB": pick(old >= data, old-data, old),
		"FADD": sum, "FMIN": pick(number(data) < number(old), data, old), "FMAX": pick(number(data) > number(old), data, old),
		"WRAP": pick(old >= data, old-data, old+second), "FCMPST": pick(number(old) == number(data), second, old),
		"FCMPSWAP": pick(number(old) == number(second), data, old),
		"PK_ADD_F16": pairwise(func(a, b uint16) uint16 {
			return float16.Fromfloat32(float16.Frombits(a).Float32() + float16.Frombits(b).Float32()).Bits()
		}),
		"PK_ADD_BF16": pairwise(func(a, b uint16) uint16 {
			mantissa, exponent := math.Frexp(float64(math.Float32frombits(uint32(a)<<16)) + float64(math.Float32frombits(uint32(b)<<16)))
			return uint16(math.Float32bits(float32(math.Ldexp(math.RoundToEven(mantissa*256), exponent-8))) >> 16)
		}),
	}[m.verb]
	if !ok {
		panic("no reference for " + m.name)
	}
	return result
}

// The operands of every instruction under test.
const (
	testLanes                    = 5
	laneSpacing                  = 0x1000
	vectorHigh, scalarBase       = 7, 0x9_0004_0000
	testM0                       = 0x840
	bufferStride                 = 3
	testSOffset, offset, offset1 = 0x200, 16, 3
)

// address is where lane n goes.
func (m *memoryOp) address(target isa.Target, n int) (isa.Space, uint64) {
	low := uint64(n) * laneSpacing
	wide := vectorHigh<<32 | low
	only := func(condition bool, x uint64) uint64 { return x * uint64(ifElse(condition, 1, 0)) }
	switch {
	case m.has("ADDTID") && m.family == "DS":
		return isa.Local, testM0 + offset + 4*uint64(n)
	case m.has("ADDTID"):
		return isa.Global, only(m.has("SADDR"), scalarBase) + offset + 4*uint64(n)
	}
	switch m.family {
	case "DS":
		return isa.Local, low + offset*uint64(max(m.stride, 1))
	case "SCRATCH":
		base := only(m.has("SADDR") || m.has("SVS"), scalarBase&math.MaxUint32)
		return isa.Private, uint64(n)<<32 + base + only(!m.has("SADDR") && !m.has("ST"), low) + offset
	case "BUFFER":
		vector := only(m.has("OFFEN"), low) + only(m.has("IDXEN") || m.has("BOTHEN"), low*bufferStride) + only(m.has("BOTHEN"), 4*vectorHigh)
		return isa.Global, scalarBase + testSOffset + vector + only(m.has("ADDR64"), wide) + offset
	case "S", "S_BUFFER":
		return isa.Global, scalarBase + only(m.has("SGPR"), testSOffset) + only(m.has("IMM"), offset) + only(m.has("IMM") && target.Is(isa.GFX6To7), 3*offset)
	}
	return isa.Global, only(m.has("SADDR"), scalarBase+low) + only(!m.has("SADDR"), wide) + offset
}

// ordinary is a word that is a normal number in every float format.
func ordinary(seed uint64) uint32 { return uint32(exec.Mix(seed))&0xbbffbbff | 0x38003800 }

// initialWord is zero in the last lane, for the sake of DEC.
func initialWord(at sim.Location) uint32 {
	return ifElse(at.Address&0xff00 == (testLanes-1)*laneSpacing, 0, ordinary(at.Address+uint64(at.Space)))
}

// A byteMemory is the reference's memory.
type byteMemory map[sim.Location]byte

func (b byteMemory) read(space isa.Space, address uint64, bytes int) []byte {
	data := make([]byte, max(bytes, 8))
	for i := range uint64(bytes) {
		var written bool
		if data[i], written = b[sim.Location{Space: space, Address: address + i}]; !written {
			data[i] = byte(initialWord(sim.Location{Space: space, Address: (address + i) &^ 3}) >> (8 * ((address + i) & 3)))
		}
	}
	return data
}

func (b byteMemory) write(space isa.Space, address uint64, data []byte) {
	for i, x := range data {
		b[sim.Location{Space: space, Address: address + uint64(i)}] = x
	}
}

// operands gives lane n's two data: in lane 1 the first is what memory holds, and in lane 2 the second.
func (m *memoryOp) operands(target isa.Target, n int) (data [2][]byte) {
	space, address := m.address(target, n)
	for i := range data {
		for word := range 4 {
			data[i] = binary.LittleEndian.AppendUint32(data[i], ordinary(uint64(100*n+10*i+word)))
		}
		if n == i+1 {
			copy(data[i], byteMemory{}.read(space, address, min(m.bytes, 16))[:min(m.bytes, 16)])
		}
	}
	return data
}

const previous = 0x1111_2222

// run does lane n's part, and gives the bytes of its destination.
func (m *memoryOp) run(memory byteMemory, target isa.Target, n int) []byte {
	space, address := m.address(target, n)
	data, second := m.operands(target, n), address-uint64((offset-offset1)*m.stride)
	old, word := memory.read(space, address, m.bytes), binary.LittleEndian.Uint64
	switch {
	case m.verb == "STORE" && m.has("HI"):
		memory.write(space, address, data[0][2:2+m.bytes])
	case m.verb == "STORE":
		if memory.write(space, address, data[0][:m.bytes]); m.stride != 0 {
			memory.write(space, second, data[1][:m.bytes])
		}
	case m.verb == "SWAP" && m.stride != 0:
		old = append(old[:m.bytes], memory.read(space, second, m.bytes)[:m.bytes]...)
		memory.write(space, address, data[0][:m.bytes])
		memory.write(space, second, data[1][:m.bytes])
		return old
	case m.verb != "LOAD":
		mask := uint64(1)<<(8*m.bytes) - 1
		memory.write(space, address, binary.LittleEndian.AppendUint64(nil, m.update(word(old), word(data[0])&mask, word(data[1])&mask))[:m.bytes])
		return old[:m.bytes]
	case m.stride != 0:
		return append(old[:m.bytes], memory.read(space, second, m.bytes)[:m.bytes]...)
	case m.bytes >= 4:
		return old[:m.bytes]
	default:
		x := uint32(word(old))
		if shift := 32 - 8*m.bytes; m.signed {
			x = uint32(int32(x) << shift >> shift)
		}
		if m.has("D16") || m.has("t16") {
			x = ifElse(m.has("HI"), x<<16|previous&0xffff, x&0xffff|previous&^0xffff)
		}
		return binary.LittleEndian.AppendUint32(nil, x)
	}
	return nil
}

// floatFormat is the typed buffer format of that many singles.
func floatFormat(target isa.Target, words int) int64 {
	switch {
	case target.Is(isa.GFX11Up):
		return map[int]int64{1: 22, 2: 50, 3: 60, 4: 63}[words]
	case target.Is(isa.GFX10):
		return map[int]int64{1: 22, 2: 64, 3: 74, 4: 77}[words]
	}
	return map[int]int64{1: 0x74, 2: 0x7b, 3: 0x7d, 4: 0x7e}[words]
}

// memoryInstr puts each role's operand in registers of its own.
func memoryInstr(target isa.Target, op *isa.Opcode) prog.Instr {
	firstReg := map[isa.Role]int{isa.VAddr: 2, isa.SAddr: 4, isa.Resource: 8, isa.SOffset: 12, isa.Dst: 16, isa.Old: 16, isa.Data0: 32, isa.Data1: 40}
	var operands []prog.Operand
	for _, slot := range op.Slots {
		file := map[isa.Accepts]isa.File{isa.AcceptVGPR: isa.VGPR, isa.AcceptAGPR: isa.AGPR, isa.AcceptSGPR: isa.SGPR}[slot.Accepts&^isa.AcceptInline]
		o := prog.Use(isa.Reg{File: file, Index: int32(firstReg[slot.Role]), Words: uint8(slot.Type.Words(target))})
		if slot.Type.Bits == 16 {
			o.Reg.Part = isa.Lo16
		}
		if file == isa.NoFile {
			o = prog.Imm(map[isa.Role]int64{isa.Offset: offset, isa.Offset1: offset1, isa.Imm: floatFormat(target, op.Memory.Bytes/4)}[slot.Role])
		}
		operands = append(operands, o)
	}
	return prog.NewInstr(target, op, operands...)
}

func (m *memoryOp) setInputs(w *exec.Wave, in *prog.Instr, target isa.Target) {
	const indexOnlyCheck = 1 << 28
	setLanes(w, isa.V(2, 1), func(n uint32) uint32 { return n * laneSpacing })
	setLanes(w, isa.V(3, 1), always(ifElse(m.has("BOTHEN"), 4*vectorHigh, vectorHigh)))
	setLanes(w, isa.V(16, 1), always(previous))
	setScalars(w, int(isa.M0.Index), testM0|1<<20)
	setScalars(w, 4, scalarBase&math.MaxUint32, scalarBase>>32)
	const inOrder = 4 | 5<<3 | 6<<6 | 7<<9
	format := uint32(floatFormat(target, m.bytes/4))
	if target.Is(isa.GFX6To9) {
		format = format&15<<3 | format>>4
	}
	setScalars(w, 8, scalarBase&math.MaxUint32, scalarBase>>32|bufferStride<<16, 1<<20, indexOnlyCheck|format<<12|inOrder, testSOffset)
	for which, role := range []isa.Role{isa.Data0, isa.Data1} {
		for i := 0; in.Op.Takes(role) && i < int(in.Arg(role).Reg.Words); i++ {
			value := func(n uint32) uint32 {
				data := m.operands(target, int(n%testLanes))
				return binary.LittleEndian.Uint32(append(data[which][:max(m.bytes, 4)], data[1]...)[4*i:])
			}
			r := in.Arg(role).Reg.Slice(i, 1)
			if r.Part = isa.Whole; r.File == isa.SGPR {
				setScalars(w, int(r.Index), value(0))
			} else {
				setLanes(w, r, value)
			}
		}
	}
}

func (m *memoryOp) compare(t *testing.T, engine string, w *exec.Wave, in *prog.Instr, lanes int) {
	target, memory, reference := w.Program().Function.Target, w.Memory.(*sim.Sparse), byteMemory{}
	for n := range lanes {
		result := m.run(reference, target, n)
		if m.has("LDS") {
			reference.write(isa.Local, testM0+offset+uint64(n)*uint64(ifElse(m.bytes > 4, 16, 4)), result)
		}
		for i := 0; in.Op.Takes(isa.Dst) && i < len(result)/4; i++ {
			dst := in.Ops[0].Reg
			got := w.Scalar(micro.Reg(int(dst.Index)+i), 1)
			if dst.File != isa.SGPR {
				got = w.Lane(placeOf(w, dst.Slice(i, 1)), 1, n)
			}
			if want := binary.LittleEndian.Uint32(result[4*i:]); known(got) != want {
				t.Errorf("%s, %s: word %d of lane %d is %#x, want %#x", m.name, engine, i, n, known(got), want)
			}
		}
	}
	compare := func(at sim.Location) {
		at.Address &^= 3
		if got, want := known(memory.Read(at)), binary.LittleEndian.Uint32(reference.read(at.Space, at.Address, 4)); got != want {
			t.Fatalf("%s, %s: %v at %#x holds %#x, want %#x", m.name, engine, at.Space, at.Address, got, want)
		}
	}
	for at := range memory.Written {
		compare(at)
	}
	for at := range reference {
		compare(at)
	}
}

func TestEveryMemoryRow(t *testing.T) {
	var targets []isa.Target
	for _, name := range []string{"gfx900", "gfx700", "gfx803", "gfx942", "gfx950", "gfx1030", "gfx1100", "gfx1200"} {
		targets = append(targets, targetNamed(t, name))
	}
	var p micro.Program
	for i, op := range isa.Opcodes() {
		if op.Memory == nil || op.Memory.CountsLanes { // which have cases of their own
			continue
		}
		for !targets[i%len(targets)].Is(op.On) {
			i++
		}
		m, target := parseMemoryOp(op.Name), targets[i%len(targets)]
		f, in := prog.NewFunction(op.Name, target), memoryInstr(target, op)
		f.Blocks[0].Instrs = []prog.Instr{in}
		if err := p.Lower(f, micro.Options{AtLeast: micro.RegisterCounts{VGPRs: 17}}); err != nil {
			t.Fatal(err)
		}
		lanes := testLanes
		if op.Family == isa.SMEM || m.family == "BUFFER" && m.has("OFFSET") {
			lanes = 1 // there is only one address
		}
		eachEngine(&p, 1<<lanes-1, func(engine string, w *exec.Wave) {
			w.Memory = &sim.Sparse{Initial: func(at sim.Location) lane.Word { return lane.Word{Val: uint64(initialWord(at))} }}
			m.setInputs(w, &in, target)
			if stop := w.Run(1); stop.Cause != exec.Exited {
				t.Fatalf("%s, %s: %v", op.Name, engine, stop)
			}
			m.compare(t, engine, w, &in, lanes)
		})
	}
}
