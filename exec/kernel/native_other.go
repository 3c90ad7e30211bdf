//go:build !amd64

package kernel

var available = []Backend{Portable}

const noAssembly = "kernel: only the portable back end exists on this processor"

func enter(*Thread, *step) int          { panic(noAssembly) }
func findHandlers(*handlers)            { panic(noAssembly) }
func splatNative(*Vec, uint32)          { panic(noAssembly) }
func copyNative(*Vec, *Vec)             { panic(noAssembly) }
func mergeNative(*Vec, *Vec, uint64)    { panic(noAssembly) }
func differingNative(*Vec, *Vec) uint64 { panic(noAssembly) }

func gatherNative(*Vec, *byte, *Vec, uint64, uint32, uint32) bool  { panic(noAssembly) }
func scatterNative(*Vec, *byte, *Vec, uint64, uint32, uint32) bool { panic(noAssembly) }
func equalNative(*Vec, uint32) uint64                              { panic(noAssembly) }
