package lane

// A Format says how a bit pattern is read as a number.
type Format uint8

// A Half or a BFloat sits in the low 16 bits of a 32-bit value.
const (
	Integer Format = iota
	Half
	Single
	Double
	BFloat // the top half of a Single; no primitive reads it
)

var layouts = [...]struct{ exponent, mantissa uint }{Half: {5, 10}, Single: {8, 23}, Double: {11, 52}, BFloat: {8, 7}}

// Width is that of the values that hold a float of this format.
func (f Format) Width() Width {
	if f == Double {
		return 64
	}
	return 32
}

// Sign is the mask of the sign bit.
func (f Format) Sign() uint64 { return 1 << (layouts[f].exponent + layouts[f].mantissa) }

// Mantissa is the mask of the fraction field.
func (f Format) Mantissa() uint64 { return 1<<layouts[f].mantissa - 1 }

// Exponent is the mask of the exponent field, and the pattern of infinity.
func (f Format) Exponent() uint64 { return (f.Sign() - 1) &^ f.Mantissa() }

// Quiet is the mask of the bit that tells a quiet NaN from a signalling one.
func (f Format) Quiet() uint64 { return 1 << (layouts[f].mantissa - 1) }

// MantissaBits is the size of the fraction field.
func (f Format) MantissaBits() int { return int(layouts[f].mantissa) }

// Bias is the exponent field of 1.
func (f Format) Bias() int { return 1<<(layouts[f].exponent-1) - 1 }

// PowerOfTwo is the pattern of 2^n.
func (f Format) PowerOfTwo(n int) uint64 {
	return uint64(f.Bias()+n) << layouts[f].mantissa
}

// IsNaN reports whether v is a NaN.
func (f Format) IsNaN(v uint64) bool { return v&(f.Sign()-1) > f.Exponent() }

// IsInf reports whether v is an infinity of either sign.
func (f Format) IsInf(v uint64) bool { return v&(f.Sign()-1) == f.Exponent() }

// IsZero reports whether v is a zero of either sign.
func (f Format) IsZero(v uint64) bool { return v&(f.Sign()-1) == 0 }
