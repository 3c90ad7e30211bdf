package prog

// A Stage is how far code has come on its way from instruction selection. A pass
// takes code of one stage, and may crash on that of an earlier one.
type Stage uint8

// The stages, in order.
const (
	SSA         Stage = iota
	WithoutPHIs       // but perhaps with the pseudos of control flow
	TwoAddress        // with none of those, and with copies for tuples and tied operands
	Allocated
	Late // with no write of EXEC standing as a terminator
)
