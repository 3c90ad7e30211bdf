package main

import (
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"testing"
)

// Start-up time follows what is allocated, and jumps where the first collection
// comes, at 4 MiB. One look-up in a package's variables can build a whole table.
func TestStartUpAllocatesLittle(t *testing.T) {
	const most = 3 << 20
	command := exec.Command(os.Args[0], "-test.run=^$")
	command.Env = append(os.Environ(), "GODEBUG=inittrace=1")
	trace, err := command.CombinedOutput()
	total := 0
	for _, match := range regexp.MustCompile(`init github.com/gcnsim/.* (\d+) bytes`).FindAllSubmatch(trace, -1) {
		bytes, _ := strconv.Atoi(string(match[1]))
		total += bytes
	}
	if err != nil || total == 0 || total > most {
		t.Errorf("our packages allocate %d bytes before main, and may take %d: %v\n%s", total, most, err, trace)
	}
}
