package isa

import "github.com/gcnsim/gcnsim/isa/lane"

// A Mode is the value of the MODE hardware register.
type Mode uint32

// The fields of MODE. A set denormal bit keeps denormals; a clear one flushes.
const (
	ModeRounding         Mode = 0xf // 0 rounds to nearest even
	ModeF32DenormalsIn   Mode = 1 << 4
	ModeF32DenormalsOut  Mode = 1 << 5
	ModeF64DenormalsIn   Mode = 1 << 6 // this pair governs halves too
	ModeF64DenormalsOut  Mode = 1 << 7
	ModeDX10Clamp        Mode = 1 << 8
	ModeIEEE             Mode = 1 << 9
	ModeDenormals             = ModeF32DenormalsIn | ModeF32DenormalsOut | ModeF64DenormalsIn | ModeF64DenormalsOut
	DefaultMode               = ModeDenormals | ModeDX10Clamp | ModeIEEE
	DefaultModeInShaders      = DefaultMode &^ ModeIEEE
)

// DenormalBits are the bits that keep denormal inputs and outputs of a format.
func DenormalBits(format lane.Format) (in, out Mode) {
	if format == lane.Single || format == lane.BFloat {
		return ModeF32DenormalsIn, ModeF32DenormalsOut
	}
	return ModeF64DenormalsIn, ModeF64DenormalsOut
}

// KeepsDenormals reports whether m flushes neither inputs nor outputs of a format.
func (m Mode) KeepsDenormals(format lane.Format) bool {
	in, out := DenormalBits(format)
	return m&in != 0 && m&out != 0
}
