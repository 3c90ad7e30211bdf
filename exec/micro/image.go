package micro

import (
	"math/bits"
	"regexp"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/prog"
)

// Images have no model. But as long as nothing writes memory, each channel that
// a load or a sample gives is some fixed function of its operands, and a hash
// can stand for it in a comparison. That checks a pass that moves, merges or
// feeds such instructions.

// imageRead matches LLVM's names, which go on to give the sizes of the operands and the encoding.
var imageRead = regexp.MustCompile(`^(IMAGE_(?:LOAD|SAMPLE)\w*?)_V\d_V\d+((?:_nsa)?(?:_gfx\w+)?)$`)

// IsImageRead reports whether Options.OpaqueImages concerns op.
func IsImageRead(op *isa.Opcode) bool { return imageRead.MatchString(op.Name) }

// maxImageAddress is the longest tuple that is never padded.
const maxImageAddress = 8

// stir takes a word into a hash.
func (l *lowerer) stir(hash, word Reg) Reg {
	const oddMultiplier, half = 0x2c1b3c6d, 15
	product := l.compute(Vector, isa.Op("V_MUL_LO_U32_e64").Func(false), l.compute(Vector, fnXor[1], hash, word), l.constant(Vector, 1, oddMultiplier))
	return l.compute(Vector, fnXor[1], product, l.compute(Vector, fnShr, product, l.constant(Vector, 1, half)))
}

// unmodelled lowers what the table lacks, if it is such a read.
func (l *lowerer) unmodelled() {
	name, ops := imageRead.FindStringSubmatch(l.in.Op.Name), l.in.Explicit()
	dmask := slices.IndexFunc(ops, prog.Operand.IsImm)
	if name == nil || !l.options.OpaqueImages || dmask < 2 || !ops[0].IsDef() || !l.imagesAreFixed() {
		l.unsupported("%s", l.in.Op.Name)
		return
	}
	channels, dst := uint8(ops[dmask].Imm&15), l.place(&ops[0])
	if bits.OnesCount8(channels) != int(dst.Words) {
		l.unsupported("%s with packed results or a status word", l.in.Op.Name)
		return
	}
	hash := l.constant(Vector, 1, imageSeed(name[1], name[2], ops[dmask+1:]))
	for i := 1; i < dmask; i++ {
		hash = l.stirIn(hash, &ops[i])
	}
	result := Place{Vector, dst.Words, l.temp(Vector, int(dst.Words))}
	for word := range Reg(dst.Words) {
		l.move(Place{Vector, 1, result.Reg + word}, Place{Vector, 1, l.stir(hash, l.constant(Vector, 1, uint64(channels&-channels)))})
		channels &= channels - 1
	}
	l.move(dst, result)
}

func (l *lowerer) stirIn(hash Reg, o *prog.Operand) Reg {
	if !o.IsReg() || l.isHalf(o) || l.f.IsVector(*o) && l.f.Words(*o) > maxImageAddress {
		l.unsupported("%s", l.in.Op.Name)
		return hash
	}
	words := l.f.Words(*o)
	tuple := l.readTuple(Vector, o, words)
	for word := range Reg(words) {
		hash = l.stir(hash, tuple+word)
	}
	return hash
}

// imageSeed hashes the operation and the fields after dmask, but for the cache policy.
func imageSeed(operation, encoding string, fields []prog.Operand) uint64 {
	policy := 2 // after dim and unorm
	if !strings.Contains(encoding, "gfx1") || strings.HasSuffix(encoding, "gfx12") && strings.Contains(operation, "LOAD") {
		policy = 1 // after only one of them
	}
	text := []byte(operation)
	for i, o := range fields {
		if i != policy {
			text = append(text, byte(o.Imm))
		}
	}
	return xxhash.Sum64(text)
}

// imagesAreFixed reports whether nothing can change an image, or the lanes
// between which a sample takes its derivatives.
func (l *lowerer) imagesAreFixed() bool {
	if l.kinds.has(isa.Store) || l.kinds.has(isa.Atomic) || l.kinds.has(isa.Call) {
		return false
	}
	if strings.Contains(l.in.Op.Name, "SAMPLE") && !l.keepsExec {
		l.keepsExec = !slices.ContainsFunc(l.Instrs, func(in *prog.Instr) bool { return in.Writes(isa.Exec) })
		return l.keepsExec
	}
	return true
}
