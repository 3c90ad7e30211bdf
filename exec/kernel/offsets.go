package kernel

import (
	"encoding/binary"
	"math/bits"
	"unsafe"
)

// Offsets are the places in a run of bytes that some lanes access. Set checks
// them all at once, so that moving the data needs no further checks.
type Offsets struct {
	at      Vec
	lanes   uint64
	found   survey
	backend Backend

	start, last int // the offsets count from start, and none exceeds last
	bytes       int // for each lane
}

// A survey has the lanes whose offset is in range, is that of the first lane,
// and is as many dwords past that as the lane is past the first.
type survey struct{ inRange, uniform, consecutive uint64 }

// Set gives each lane the offset lo - origin. It reports whether, in the given
// lanes, these are at most last and hi is the same throughout. If so, Place or
// PlaceInRow comes next.
func (o *Offsets) Set(backend Backend, lanes uint64, lo, hi *Vec, origin, last uint32) bool {
	first := bits.TrailingZeros64(lanes) & 63
	o.lanes, o.last, o.backend = lanes, int(last), backend
	if backend != Portable {
		surveyNative(&o.found, &o.at, lo, hi, origin, last, uint32(first))
	} else {
		o.found = o.survey(lo, hi, origin, last, first)
	}
	return lanes&^o.found.inRange == 0
}

// Place makes the offsets count from start, for elements of that many bytes.
func (o *Offsets) Place(start, bytes int) { o.start, o.bytes = start, bytes }

// survey finds only whether all the lanes agree, which is all that Set asks.
func (o *Offsets) survey(lo, hi *Vec, origin, last uint32, first int) (s survey) {
	var highest, otherHi, notUniform, notConsecutive uint32
	for rest := o.lanes; rest != 0; rest &= rest - 1 {
		n := bits.TrailingZeros64(rest) & 63
		o.at[n] = lo[n] - origin
		highest, otherHi = max(highest, o.at[n]), otherHi|(hi[n]^hi[first])
		notUniform, notConsecutive = notUniform|(lo[n]^lo[first]), notConsecutive|(lo[n]-4*uint32(n-first))^lo[first]
	}
	all := func(holds bool) uint64 {
		if holds {
			return o.lanes
		}
		return 0
	}
	return survey{all(highest <= last && otherHi == 0), all(notUniform == 0), all(notConsecutive == 0)}
}

// PlaceInRow gives lane n the dword at start + 4n instead.
func (o *Offsets) PlaceInRow(start int) {
	o.at, o.found = dwordRow, survey{consecutive: o.lanes}
	o.start, o.last, o.bytes = start, int(dwordRow[len(dwordRow)-1]), 4
}

var dwordRow = func() (row Vec) {
	for n := range row {
		row[n] = 4 * uint32(n)
	}
	return row
}()

// run gives the lanes' bytes in v, if they are one run that memory has in the same order.
func (o *Offsets) run(v *Vec) (first int, data []byte) {
	first = bits.TrailingZeros64(o.lanes) & 63
	if run := o.lanes >> first; o.lanes&^o.found.consecutive != 0 || o.bytes != 4 || run&(run+1) != 0 || isBigEndian {
		return first, nil
	}
	return first, unsafe.Slice((*byte)(unsafe.Pointer(&v[first])), 4*bits.OnesCount64(o.lanes))
}

var isBigEndian = binary.NativeEndian.Uint16([]byte{0, 1}) == 1

// Gather loads each lane's bytes, zero-extended. Other lanes of dst get rubbish.
func (o *Offsets) Gather(dst *[4]Vec, data []byte) {
	data = data[o.start:len(data):len(data)][:o.last+o.bytes]
	first, run := o.run(&dst[0])
	if run != nil {
		copy(run, data[o.at[first]:])
		return
	}
	for word := range (o.bytes + 3) / 4 {
		from, to := data[4*word:], &dst[word]
		switch {
		case o.lanes&^o.found.uniform == 0:
			Splat(o.backend, to, o.element(from[o.at[first]:]))
		case o.bytes >= 4 && o.backend != Portable:
			gatherNative(to, &from[0], &o.at, o.lanes)
		default:
			for rest := o.lanes; rest != 0; rest &= rest - 1 {
				n := bits.TrailingZeros64(rest) & 63
				to[n] = o.element(from[o.at[n]:])
			}
		}
	}
}

func (o *Offsets) element(data []byte) uint32 {
	switch o.bytes {
	case 1:
		return uint32(data[0])
	case 2:
		return uint32(binary.LittleEndian.Uint16(data))
	}
	return binary.LittleEndian.Uint32(data)
}

// Scatter stores each lane's bytes, the lowest lane first.
func (o *Offsets) Scatter(data []byte, src *[4]Vec) {
	data = data[o.start:len(data):len(data)][:o.last+o.bytes]
	if first, run := o.run(&src[0]); run != nil {
		copy(data[o.at[first]:], run)
		return
	}
	if o.bytes == 4 && o.backend != Portable {
		scatterNative(&data[0], &src[0], &o.at, o.lanes)
		return
	}
	le := binary.LittleEndian
	for rest := o.lanes; rest != 0; rest &= rest - 1 {
		n := bits.TrailingZeros64(rest) & 63
		switch to := data[o.at[n]:]; o.bytes {
		case 4:
			le.PutUint32(to, src[0][n])
		case 1:
			to[0] = byte(src[0][n])
		case 2:
			le.PutUint16(to, uint16(src[0][n]))
		default:
			for word := range o.bytes / 4 {
				le.PutUint32(to[4*word:], src[word&3][n])
			}
		}
	}
}
