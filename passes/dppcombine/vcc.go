package dppcombine

import (
	"github.com/gcnsim/gcnsim/isa/flow"
	"github.com/gcnsim/gcnsim/isa/prog"
	"github.com/gcnsim/gcnsim/passes/ssa"
)

// vccLiveness says where VCC is live. Few moves need to know, so it works on
// demand, a block at a time.
type vccLiveness struct {
	f        *prog.Function
	function *flow.Liveness
	blocks   [][]bool // whether VCC is live after each instruction
}

func (l *vccLiveness) isLiveAfter(s ssa.Site) bool {
	if l.blocks == nil {
		l.blocks = make([][]bool, len(l.f.Blocks))
	}
	if l.blocks[s.Block] == nil {
		l.blocks[s.Block] = l.scan(int(s.Block))
	}
	return l.blocks[s.Block][s.Index]
}

func (l *vccLiveness) scan(b int) []bool {
	var live flow.Set
	block := &l.f.Blocks[b]
	if len(block.Succs) > 0 {
		if l.function == nil {
			l.function = flow.NewLiveness(l.f, flow.NewGraph(l.f))
		}
		live.Phys = l.function.Out(b).Phys
	}
	after := make([]bool, len(block.Instrs))
	for i := len(after) - 1; i >= 0; i-- {
		after[i] = live.Has(l.f.Target.VCC())
		live.StepBack(&block.Instrs[i])
	}
	return after
}
