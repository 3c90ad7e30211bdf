package passes

// A FaultTable lists the faults of a pass that keeps its judgements in a value
// of type Rules. Each fault replaces some of them, so the pass itself never
// mentions a fault.
type FaultTable[Rules any] []struct {
	Name, Summary string
	Break         func(*Rules)
}

// List describes the faults, for a Builtin.
func (t FaultTable[Rules]) List() []Fault {
	faults := make([]Fault, len(t))
	for i, f := range t {
		faults[i] = Fault{Name: f.Name, Summary: f.Summary}
	}
	return faults
}

// Apply is rules with the named fault, or as they are if the name is empty. It
// panics on a name that List does not give.
func (t FaultTable[Rules]) Apply(name string, rules Rules) Rules {
	for _, f := range t {
		if f.Name == name {
			f.Break(&rules)
			return rules
		}
	}
	if name != "" {
		panic("passes: no fault " + name)
	}
	return rules
}
