package kernel

import "github.com/klauspost/cpuid/v2"

var available = func() []Backend {
	backends := []Backend{Portable}
	if cpuid.CPU.Supports(cpuid.AVX2, cpuid.FMA3, cpuid.F16C) {
		backends = append(backends, AVX2)
		if cpuid.CPU.Supports(cpuid.AVX512F, cpuid.AVX512DQ, cpuid.AVX512BW, cpuid.AVX512VL) {
			backends = append(backends, AVX512)
		}
	}
	return backends
}()

// Run computes all the bound lanes into dst, which may be a source, and
// returns the mask of the flags.
func (call *Call) Run(dst *Pair, cond uint64) (flags uint64) { return dispatch(call, dst, cond) }

// dispatch jumps to call's kernel. A direct call into assembly costs half as
// much as one through a func value.
func dispatch(call *Call, dst *Pair, cond uint64) (flags uint64)

var _ vectorFunc = runPortable // which only assembly refers to

// runPortable is where dispatch jumps for a function that has no assembly.
func runPortable(call *Call, dst *Pair, cond uint64) (flags uint64) {
	return call.portable(call, dst, cond)
}

func nativeAddress(row int, backend Backend) uintptr { return kernelAddress(2*row + int(backend-AVX2)) }

func kernelAddress(index int) uintptr

func shuffleNative(s *Shuffle, dst, src, fallback *Vec, take uint64) {
	if s.backend == AVX512 {
		shuffleAVX512(s, dst, src, fallback, take)
	} else {
		shuffleAVX2(s, dst, src, fallback, take)
	}
}

func shuffleAVX2(s *Shuffle, dst, src, fallback *Vec, take uint64)
func shuffleAVX512(s *Shuffle, dst, src, fallback *Vec, take uint64)
func splatNative(dst *Vec, value uint32)
func mergeNative(dst, src *Vec, lanes uint64)
func differingNative(a, b *Vec) (lanes uint64)
func gatherNative(v *Vec, data *byte, at *Vec, lanes uint64, origin, last uint32) (ok bool)
func scatterNative(v *Vec, data *byte, at *Vec, lanes uint64, origin, last uint32) (ok bool)
func equalNative(v *Vec, value uint32) (lanes uint64)
