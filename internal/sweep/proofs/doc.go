// Package proofs runs the prover on real rewrites by llc with known verdicts.
// Its test needs the build tag sweep, and the folder of cases in GCNSIM_SHARED.
package proofs
