// Package oracle checks the opcode table from outside. Both engines are made
// from that table, so comparing them with each other cannot find its mistakes.
//
// The tests run code that LLVM compiled, and take the expected values from the
// host, from Go, and from LLVM's constant folder. Each records in testdata
// which instructions it has checked, and docs/coverage.md is made from that.
//
//	go test ./internal/oracle -rounds 20 -seed 7   # a longer search
//	go test ./internal/oracle -update              # rewrite the records
//	go generate ./internal/oracle/coverage         # rewrite the page
package oracle
