// Package bench measures gcnsim beside its peers, in one run, in CPU time. It is
// a module of its own so that users never fetch those peers. In this folder:
//
//	go test -bench . -benchtime 5x
//
// Each iteration runs every contender once, and the fastest run of each counts.
// Every run's result is checked. The benchmarks need clang-22, LLVM 22 and gcc.
package bench
