//go:build !amd64

package kernel

var available = []Backend{Portable}

// Run computes all the bound lanes into dst, which may be a source, and
// returns the mask of the flags.
func (call *Call) Run(dst *Pair, cond uint64) (flags uint64) { return call.portable(call, dst, cond) }

const noAssembly = "kernel: only the portable back end exists on this processor"

func nativeAddress(int, Backend) uintptr               { panic(noAssembly) }
func shuffleNative(*Shuffle, *Vec, *Vec, *Vec, uint64) { panic(noAssembly) }
func splatNative(*Vec, uint32)                         { panic(noAssembly) }
func mergeNative(*Vec, *Vec, uint64)                   { panic(noAssembly) }
func differingNative(*Vec, *Vec) uint64                { panic(noAssembly) }

func gatherNative(*Vec, *byte, *Vec, uint64, uint32, uint32) bool  { panic(noAssembly) }
func scatterNative(*Vec, *byte, *Vec, uint64, uint32, uint32) bool { panic(noAssembly) }
func equalNative(*Vec, uint32) uint64                              { panic(noAssembly) }
