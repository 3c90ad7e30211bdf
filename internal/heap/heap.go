// Package heap tunes the garbage collector for checking many small programs,
// and to the limits that the process runs under.
package heap

import "runtime"

// Ballast spaces out collections until release is called. The live heap is tiny
// beside what passes through it, so they would otherwise come every few hundred
// programs. The ballast is never touched, and so takes no memory itself.
func Ballast() (release func()) {
	const size = 32 << 20
	var ballast []byte
	if Room() > 16*size { // a limit counts it all the same
		ballast = make([]byte, size)
	}
	return func() { runtime.KeepAlive(ballast) }
}
