package passes

// A Builtin describes one of our own passes.
type Builtin struct {
	Name     string
	LLVMName string // of the pass that does the same job in llc
	Summary  string
	Variants []string // the settings of its option, all of which verify tries; none if it has no option
	Faults   []Fault
	// New builds the pass with one of Variants and one of Faults; either may be empty.
	New func(variant, fault string) Rewrite
}

// A Fault is a known mistake that can be put into a pass, to show that the
// verifier catches it.
type Fault struct {
	Name    string
	Summary string
}

// FaultNames lists the names of b's faults.
func (b Builtin) FaultNames() []string {
	names := make([]string, len(b.Faults))
	for i, fault := range b.Faults {
		names[i] = fault.Name
	}
	return names
}
