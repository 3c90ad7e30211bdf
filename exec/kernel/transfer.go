package kernel

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// In a transfer, lane n has the offset at[n] - origin, which wraps at 32 bits.
// A transfer takes the lanes in rising order, and gives up, reporting false, at
// the first one whose element does not lie within the data.

// Gather loads an element of 1, 2 or 4 bytes, zero-extended, into some lanes of dst.
func Gather(backend Backend, dst *Vec, data []byte, size int, at *Vec, origin uint32, lanes uint64) (ok bool) {
	last := len(data) - size
	if backend != Portable && size == 4 && last >= 0 {
		return gatherNative(dst, &data[0], at, lanes, origin, uint32(min(last, math.MaxUint32)))
	}
	for ; lanes != 0; lanes &= lanes - 1 {
		n := bits.TrailingZeros64(lanes) & 63
		switch offset := int(at[n] - origin); {
		case offset > last:
			return false
		case size == 4:
			dst[n] = binary.LittleEndian.Uint32(data[offset:])
		case size == 2:
			dst[n] = uint32(binary.LittleEndian.Uint16(data[offset:]))
		default:
			dst[n] = uint32(data[offset])
		}
	}
	return true
}

// Scatter stores an element of 1 or 2 bytes, or of up to 4 words, from some lanes of src.
func Scatter(backend Backend, data []byte, src []Vec, size int, at *Vec, origin uint32, lanes uint64) (ok bool) {
	last := len(data) - size
	if backend != Portable && size == 4 && last >= 0 {
		return scatterNative(&src[0], &data[0], at, lanes, origin, uint32(min(last, math.MaxUint32)))
	}
	for ; lanes != 0; lanes &= lanes - 1 {
		n := bits.TrailingZeros64(lanes) & 63
		switch offset := int(at[n] - origin); {
		case offset > last:
			return false
		case size == 1:
			data[offset] = byte(src[0][n])
		case size == 2:
			binary.LittleEndian.PutUint16(data[offset:], uint16(src[0][n]))
		default:
			for word := range size / 4 {
				binary.LittleEndian.PutUint32(data[offset+4*word:], src[word][n])
			}
		}
	}
	return true
}

// AllEqual reports whether v has a value in each of some lanes.
func AllEqual(backend Backend, v *Vec, value uint32, lanes uint64) bool {
	if backend != Portable {
		return lanes&^equalNative(v, value) == 0
	}
	for ; lanes != 0; lanes &= lanes - 1 {
		if v[bits.TrailingZeros64(lanes)&63] != value {
			return false
		}
	}
	return true
}
