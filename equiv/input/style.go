package input

// A Style is a distribution of words.
type Style uint8

// The styles.
const (
	Random    Style = iota
	Tiny            // 0 to 3, so that loops end and comparisons go both ways
	Small           // 0 to 63
	Boundary        // the edges of integer and float arithmetic
	Float           // singles of modest size
	Halves          // pairs of halves of modest size
	NearTop         // aligned offsets just below 4 GiB, where address arithmetic carries
	Mixed           // any of the above, word by word
	Constants       // the program's own constants, and their neighbours
	numStyles

	// Aligned words serve as pointers of any size. Only memory has this style.
	Aligned = numStyles
)

var boundaries = []uint32{
	0, 1, 2, 31, 32, 63, 64, 0x7f, 0x80, 0xff, 0x100, 0x7fff, 0x8000, 0xffff, 0x10000, 0x80008000, 0xffff0000, 0xffff8000,
	0x7fffff, 0x800000, 0xffffff, 0x1000000, 0x7fffffff, 0x80000000, 0x80000001, 0xfffffffe, 0xffffffff,
	0x3f000000, 0x3f800000, 0xbf800000, 0x40000000, 0x4f000000, 0x7f7fffff, 0x80400000, // singles
	0x7f800000, 0xff800000, 0x7fc00000, 0xffc00001, 0x7f800001, // infinities and NaNs
	0x3c00, 0xbc003c00, 0x7c00, 0x7e00, 0x3ff00000, 0x7ff00000, // halves, and high words of doubles
}

// value turns 64 random bits into a word of style s.
func (s Style) value(random uint64, constants []uint32) uint32 {
	word, choice := uint32(random), uint32(random>>32)
	switch {
	case s == Tiny:
		return word & 3
	case s == Small:
		return word & 63
	case s == Boundary:
		return boundaries[word%uint32(len(boundaries))]
	case s == Float:
		const twoToMinusFour = 0x3d800000
		return twoToMinusFour + word&0x83ffffff
	case s == Halves:
		const twoToMinusFour = 0x2c002c00
		return twoToMinusFour + word&0x9fff9fff
	case s == Aligned:
		return word & 0x7f00
	case s == NearTop:
		return -(4 + word&0x3ffc)
	case s == Constants && len(constants) > 0:
		return constants[word%uint32(len(constants))] + [4]uint32{0, 0, 1, ^uint32(0)}[choice&3]
	case s == Mixed || s == Constants:
		return Style(choice%uint32(Mixed)).value(random, nil)
	}
	return word
}

// mask turns random bits into a lane mask with some structure. It may be empty.
func mask(random, more uint64) uint64 {
	position := random >> 58
	switch random >> 54 & 15 {
	case 0, 1:
		return more | random*more // about three lanes in four
	case 2, 3:
		return more & (random * more)
	case 4, 5:
		return ^uint64(0) >> position
	case 6:
		return 1 << position
	case 7:
		return ^uint64(1 << position)
	case 8:
		return (more & 0x0001000100010001) * 0xffff // whole rows
	case 9:
		return (more & 0x1111111111111111) * 0xf // whole quads
	case 10:
		return 0x5555555555555555 << (position & 1)
	case 11:
		return 0xffffffff << (position & 32)
	}
	return more
}
