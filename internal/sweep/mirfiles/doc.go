// Package mirfiles sweeps the MIR reader and printer over the folder that
// GCNSIM_SHARED names. It needs the build tag sweep.
package mirfiles
