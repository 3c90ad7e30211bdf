package kernel

import "github.com/klauspost/cpuid/v2"

var available = func() []Backend {
	backends := []Backend{Portable}
	if cpuid.CPU.Supports(cpuid.AVX2, cpuid.FMA3, cpuid.F16C, cpuid.BMI1, cpuid.BMI2, cpuid.LZCNT) {
		backends = append(backends, AVX2)
		if cpuid.CPU.Supports(cpuid.AVX512F, cpuid.AVX512DQ, cpuid.AVX512BW, cpuid.AVX512VL) {
			backends = append(backends, AVX512)
		}
	}
	return backends
}()

// enter runs steps from the first on, and gives the distance to the one that it
// leaves to its caller.
func enter(t *Thread, first *step) (bytes int)

// Only assembly jumps to these, or calls them, and with registers of its own choice.
func leave(t *Thread, first *step) (bytes int)
func merge32()
func merge64()
func gather()
func scatter()

var _ = []any{leave, merge32, merge64, gather, scatter}

func findHandlers(h *handlers)
func splatNative(dst *Vec, value uint32)
func copyNative(dst, src *Vec)
func mergeNative(dst, src *Vec, lanes uint64)
func differingNative(a, b *Vec) (lanes uint64)
func gatherNative(v *Vec, data *byte, at *Vec, lanes uint64, origin, last uint32) (ok bool)
func scatterNative(v *Vec, data *byte, at *Vec, lanes uint64, origin, last uint32) (ok bool)
func equalNative(v *Vec, value uint32) (lanes uint64)
