// Package rediscovery checks that the generators alone lead to known faults of
// LLVM. Its test needs the build tag sweep.
package rediscovery
