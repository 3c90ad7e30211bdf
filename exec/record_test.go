package exec_test

import (
	"flag"
	"log"
	"slices"
	"testing"

	"github.com/gcnsim/gcnsim/internal/oracle"
)

var update = flag.Bool("update", false, "rewrite the record of the rows that the cases use")

// casesUse has the rows of every waveCase that ran. The coverage page relies on it.
var casesUse oracle.Record

func TestMain(m *testing.M) {
	if m.Run() == 0 && ranEveryTest() {
		if err := casesUse.Check(oracle.Cases.Path("../internal/oracle"), *update); err != nil {
			log.Fatal(err)
		}
	}
}

func ranEveryTest() bool {
	return !slices.ContainsFunc([]string{"test.run", "test.skip", "test.list"}, func(name string) bool { return flag.Lookup(name).Value.String() != "" })
}
