package mir_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/mir"
	"github.com/gcnsim/gcnsim/isa/prog"
)

const selectedDump = `Frame Objects:
  fi#-1: size=4, align=16, fixed, at location [SP]
  fi#0: size=32, align=4, at location [SP]
  fi#1: size=4, align=4, at location [SP]
Function Live Ins: $vgpr0 in %8

bb.0 (%ir-block.0):
  successors: %bb.2(0x80000000); %bb.2(100.00%)
  liveins: $vgpr0
  %8:vgpr_32(s32) = COPY $vgpr0
  %9:vgpr_32 = V_ADD_U32_e32 %stack.0.a, %8:vgpr_32(s32), implicit $exec
  INLINEASM &"; use $0" [sideeffect] [attdialect], $0:[reguse:VGPR_32], %9:vgpr_32
  SI_CALL_ISEL undef %1:sreg_64, @g, <regmask $sgpr30 $sgpr31 and 923 more...>
  S_BRANCH %bb.2

bb.2.stuck:
; predecessors: %bb.0

bb.1.exit:

  SI_RETURN
`

const finishedDump = `Frame Objects:
  fi#-1: size=4, align=16, fixed, at location [SP]
  fi#0: size=32, align=4, at location [SP+8]
  fi#1: dead
  fi#2: size=4, align=4, at location [SP+4]

bb.0:
  BUFFER_STORE_DWORD_OFFSET $vgpr0, $sgpr8_sgpr9_sgpr10_sgpr11, 0, 4, 0, 0, implicit $exec :: (store (s32) into %stack.2, addrspace 5)
  dead $sgpr30_sgpr31 = SI_CALL $sgpr4_sgpr5, @g, <regmask $exec $mode and 21193 more...>
  SI_RETURN
`

func TestDumpsAreReadWithWhatTheModelAndLaterDumpsShow(t *testing.T) {
	dump := func(banner, text string) string {
		return banner + "\n# Machine code for function a: b: TracksLiveness\n" + text + "\n# End machine code for function a: b.\n\n"
	}
	dumps := mir.SplitDumps("*** IR Dump After Module Verifier (verify) ***\ndefine void @x()\n" +
		dump("*** IR Dump After AMDGPU DAG->DAG Pattern Instruction Selection (amdgpu-isel) on a: b ***", selectedDump) +
		dump("# *** IR Dump After Machine code sinking (machine-sink) ***:", selectedDump) +
		dump("# After something, says the verifier", finishedDump) +
		dump("# *** IR Dump After Prologue/Epilogue Insertion & Frame Finalization (prologepilog) ***:", finishedDump))["a: b"]
	if len(dumps) != 2 || dumps[0].Pass != "amdgpu-isel" || dumps[1].Pass != "prologepilog" {
		t.Fatalf("got the dumps %+v", dumps)
	}
	m, err := mir.Read("model", []byte("name: 'a: b'\nmachineFunctionInfo: {ldsSize: 64}\nbody: |\n  bb.0:\n    SI_CALL_ISEL undef %1:sreg_64, @g, csr_amdgpu\n"), mir.Options{})
	if err != nil {
		t.Fatal(err)
	}
	reader := mir.NewDumpReader(m.Functions[0], mir.Newest, dumps)
	var stages [2]*prog.Function
	for i := range stages {
		if stages[i], err = reader.Read(i); err != nil {
			t.Fatal(err)
		}
	}
	first, last := stages[0], stages[1]
	for what, holds := range map[string]bool{
		"the header is the model's":               first.Name == "a: b" && first.ABI.LDSBytes == 64 && slices.Equal(first.ABI.LiveIns, []isa.Reg{isa.V(0, 1)}),
		"an object is where it will be":           first.Stack[1].Placed && first.Stack[1].Offset == 8,
		"one that will be merged away is nowhere": !first.Stack[2].Placed,
		"a later object is a spill slot":          len(last.Stack) == 3 && last.Stack[2].Spill,
		"a block without successors has none":     len(first.Blocks[1].Succs) == 0,
		"the first register mask has its name":    strings.Contains(mir.Body(first), "csr_amdgpu") && !strings.Contains(mir.Body(last), "csr_amdgpu"),
		"the scratch descriptor has moved":        last.ABI.ScratchRsrc == isa.S(8, 4),
		"only the last has its frame":             !first.ABI.FrameLaidOut && last.ABI.FrameLaidOut,
	} {
		if !holds {
			t.Errorf("not so: %s", what)
		}
	}
}
