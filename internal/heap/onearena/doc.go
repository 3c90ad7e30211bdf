// Package onearena lets a program that imports it run under "ulimit -v".
//
// The flag library imports net, which links in glibc wherever there is a C
// compiler, and glibc reserves 64 MiB of addresses for each thread. It can be
// told not to only at the start of a process, so this package starts the program
// anew. It imports little, so as to run before anything else makes threads.
package onearena
