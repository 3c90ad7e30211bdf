// Package compilations runs bisect on LLVM's tests of IR, and on files that LLVM
// 22 is known to miscompile. Its tests need the build tag sweep, and the folder
// that holds those in GCNSIM_SHARED.
package compilations
