// Package llvmtests sweeps verify over LLVM 19's own MIR tests, in the folder
// that GCNSIM_SHARED names. It needs the build tag sweep.
package llvmtests
