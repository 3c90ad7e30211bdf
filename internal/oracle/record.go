package oracle

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/sim"
)

// A Source is where expected values come from.
type Source string

// The sources that keep a record.
const (
	Host    Source = "host"
	Kernels Source = "kernels"
	Folding Source = "folding"
	MGPUSim Source = "mgpusim"
	Cases   Source = "cases" // the small programs in the tests of package exec
)

// Path is the file of a source's record, given this package's folder.
func (s Source) Path(folder string) string {
	return filepath.Join(folder, "testdata", string(s)+".txt")
}

// A Record is the rows that have run on the way to a right result.
type Record struct {
	mutex sync.Mutex
	rows  map[*isa.Row]bool
}

// Add notes one row.
func (r *Record) Add(row *isa.Row) { r.Merge(&Record{rows: map[*isa.Row]bool{row: true}}) }

// Trace is for sim.Options. A vector instruction without lanes does not count.
func (r *Record) Trace(e *sim.Event) {
	if op := e.Instr.Op; !r.rows[op.Row] && (e.Exec != 0 || !op.Family.IsVector()) {
		r.Add(op.Row)
	}
}

// Merge notes the rows of another record. Several goroutines may call it at once.
func (r *Record) Merge(other *Record) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.rows == nil {
		r.rows = map[*isa.Row]bool{}
	}
	maps.Copy(r.rows, other.rows)
}

// Check verifies that r has every row that a file names. With update, it writes
// its own there instead.
func (r *Record) Check(path string, update bool) error {
	var ran []string
	for row := range r.rows {
		ran = append(ran, row.Name)
	}
	slices.Sort(ran)
	if update {
		return os.WriteFile(path, []byte(strings.Join(slices.Compact(ran), "\n")+"\n"), 0o644)
	}
	claimed, err := ReadRecord(path)
	if missing := slices.DeleteFunc(claimed, func(name string) bool { return slices.Contains(ran, name) }); len(missing) > 0 {
		return fmt.Errorf("%s names rows that were not checked: %v; run the test with -update, and then go generate", path, missing)
	}
	return err
}

// ReadRecord gives the names of the rows in a file.
func ReadRecord(path string) ([]string, error) {
	text, err := os.ReadFile(path)
	return strings.Fields(string(text)), err
}
