//go:build linux && cgo

package onearena

import (
	"math"
	"os"
	"syscall"
)

func init() {
	const setting = "MALLOC_ARENA_MAX"
	var addresses syscall.Rlimit
	if _, isSet := os.LookupEnv(setting); isSet || syscall.Getrlimit(syscall.RLIMIT_AS, &addresses) != nil || addresses.Cur >= math.MaxInt64 {
		return
	}
	if self, err := os.Executable(); err == nil {
		_ = syscall.Exec(self, os.Args, append(os.Environ(), setting+"=1")) // failing that, go on as we are
	}
}
