package isa

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/gcnsim/gcnsim/isa/lane"
)

// A group is the rows of one encoding family.
type group struct {
	family Family
	rows   []Row
}

var table = buildTable(
	group{Pseudo, genericRows()},
	group{Pseudo, controlFlowRows()},
	group{Pseudo, spillRows()},
	group{SOP1, sop1Rows()},
	group{SOP1, execMaskRows()},
	group{SOP2, sop2Rows()},
	group{SOP2, scalarPseudoRows()},
	group{SOP2, scalarFloatRows()},
	group{SOPC, sopcRows()},
	group{SOPK, sopkRows()},
	group{SOPP, soppRows()},
	group{VOP1, vop1Rows()},
	group{VOP1, swapRows()},
	group{VOP1, dpp8Rows()},
	group{VOP2, vop2Rows()},
	group{VOPC, vopcRows()},
	group{VOP3, vop3Rows()},
	group{VOP3, wideIntegerRows()},
	group{VOP3, byteRows()},
	group{VOP2, shortIntegerRows()},
	group{VOP3, shortVOP3Rows()},
	group{VOP1, unaryFloatRows()},
	group{VOP2, binaryFloatRows()},
	group{VOP3, multiplyAddRows()},
	group{VOP3, orderingRows()},
	group{VOP3, cubeRows()},
	group{VOP3, divisionRows()},
	group{VOP1, conversionRows()},
	group{VOP3, packingRows()},
	group{VOP1, directedRoundingRows()},
	group{VOP3P, packedRows()},
	group{VOP3P, mixedRows()},
	group{VOP3P, dotRows()},
	group{VOP3, crossLaneRows()},
	group{SMEM, smemRows()},
	group{Pseudo, markerRows()},
	group{Pseudo, callRows()},
	group{Pseudo, wholeWaveRows()},
	group{Pseudo, indirectRows()},
	group{SOPP, waitRows()},
	group{SOPK, hardwareRegisterRows()},
)

// The vector memory families have more rows than all the others together, and
// a run uses few of them, so each is built when a name with its prefix is looked up.
var memoryTables = []struct {
	prefix string
	get    func() *rowTable
}{
	{"GLOBAL_", onDemand(FLAT, globalRows)},
	{"FLAT_", onDemand(FLAT, flatRows)},
	{"SCRATCH_", onDemand(FLAT, scratchRows)},
	{"BUFFER_", onDemand(MUBUF, bufferRows)},
	{"TBUFFER_", onDemand(MUBUF, typedBufferRows)},
	{"DS_", onDemand(DS, ldsRows)},
}

// narrowFloatTable is built on demand too, since its functions are large and rare.
var narrowFloatTable = onDemand(VOP3, narrowFloatRows)

func onDemand(family Family, rows func() []Row) func() *rowTable {
	return sync.OnceValue(func() *rowTable {
		t := buildTable(group{family, rows()})
		return &t
	})
}

func tableFor(name string) *rowTable {
	for _, t := range memoryTables {
		if strings.HasPrefix(name, t.prefix) {
			return t.get()
		}
	}
	return &table
}

type rowTable struct {
	rows   []*Row
	byName map[string]*Row
}

func buildTable(groups ...group) rowTable {
	var t rowTable
	for _, g := range groups {
		for i := range g.rows {
			row := &g.rows[i]
			row.Family, row.On = cmp.Or(row.Family, g.family), cmp.Or(row.On, AnyArch)
			t.rows = appendWithHalfVariants(t.rows, row)
		}
	}
	t.byName = make(map[string]*Row, len(t.rows))
	pending := make([]derived, len(t.rows))
	for i, row := range t.rows {
		row.derived, t.byName[row.Name] = &pending[i], row
	}
	return t
}

func (t *rowTable) lookup(name string) *Opcode {
	// The row's name is what is left without up to two suffixes.
	for stem, cuts := name, 0; cuts <= 2; cuts++ {
		if row := t.byName[stem]; row != nil {
			return row.named(name)
		}
		stem = stem[:max(strings.LastIndexByte(stem, '_'), 0)]
	}
	return nil
}

// derived is what follows from a row. A run uses few of the rows, so start-up
// derives nothing.
type derived struct {
	once            sync.Once
	fn, saturatedFn *lane.Func
	forms           [NumForms]*Opcode
	twin            *Row
}

func (r *Row) derive() *derived {
	d := r.derived
	d.once.Do(func() {
		if r.Value != nil || r.Flag != nil {
			d.fn = lane.NewFunc(r.Value, r.Flag)
		}
		if r.Saturated != nil {
			d.saturatedFn = lane.NewFunc(r.Saturated, r.Flag)
		}
		if d.twin = table.byName[r.Twin]; r.Twin == Self {
			d.twin = r
		}
		for _, op := range r.deriveOpcodes() {
			d.forms[op.Form] = op
		}
	})
	return d
}

// named is the form of r that has this name, or nil.
func (r *Row) named(name string) *Opcode {
	for _, op := range &r.derive().forms {
		if op != nil && op.Name == name {
			return op
		}
	}
	return nil
}

var allOpcodes = sync.OnceValue(func() []*Opcode {
	var opcodes []*Opcode
	rows := slices.Concat(table.rows, narrowFloatTable().rows)
	for _, t := range memoryTables {
		rows = append(rows, t.get().rows...)
	}
	for _, row := range rows {
		for _, op := range &row.derive().forms {
			if op != nil {
				opcodes = append(opcodes, op)
			}
		}
	}
	return opcodes
})
