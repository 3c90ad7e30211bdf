package isa

import (
	"cmp"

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
	group{SOPC, sopcRows()},
	group{SOPP, soppRows()},
	group{VOP1, vop1Rows()},
	group{VOP2, vop2Rows()},
	group{VOPC, vopcRows()},
	group{VOP3, vop3Rows()},
	group{VOP3, crossLaneRows()},
	group{SMEM, smemRows()},
	group{FLAT, flatRows()},
	group{MUBUF, bufferRows()},
	group{DS, ldsRows()},
)

type opcodeTable struct {
	opcodes []*Opcode
	byName  map[string]*Opcode
}

func buildTable(groups ...group) opcodeTable {
	t := opcodeTable{byName: map[string]*Opcode{}}
	rows := map[string]*Row{}
	for _, g := range groups {
		for i := range g.rows {
			row := &g.rows[i]
			row.complete(g.family)
			rows[row.Name] = row
			for _, op := range row.deriveOpcodes() {
				row.forms[op.Form] = op
				t.opcodes = append(t.opcodes, op)
				t.byName[op.Name] = op
			}
		}
	}
	for _, row := range rows {
		if row.twin = rows[row.Twin]; row.Twin == Self {
			row.twin = row
		}
	}
	return t
}

// complete fills in what a row may leave out.
func (r *Row) complete(family Family) {
	r.Family = family
	r.On = cmp.Or(r.On, AnyArch)
	if r.Value != nil || r.Flag != nil {
		r.fn = lane.NewFunc(r.Value, r.Flag)
	}
	if r.Saturated != nil {
		r.saturatedFn = lane.NewFunc(r.Saturated, r.Flag)
	}
}
