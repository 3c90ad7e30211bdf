package sim_test

import (
	"context"
	"fmt"
	"log"

	"github.com/gcnsim/gcnsim/isa"
	"github.com/gcnsim/gcnsim/isa/asm"
	"github.com/gcnsim/gcnsim/sim"
)

func ExampleWave() {
	module, err := asm.Read("shift.s", []byte("v_add_u32 v1, v0, v0 row_shr:1"), asm.Options{})
	if err != nil {
		log.Fatal(err)
	}
	wave := sim.Wave{Function: module.Functions[0], Exec: 0b0111, Set: []sim.Setting{{Reg: isa.V(0, 1), Values: []uint64{21}}}}
	state, err := wave.Run(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	v1, err := state.Register(isa.V(1, 1))
	if err != nil {
		log.Fatal(err)
	}
	for n, x := range v1[:4] {
		if x.Undef == 0 {
			fmt.Println("lane", n, "has", x.Val)
		}
	}
	// Output:
	// lane 1 has 42
	// lane 2 has 42
}

const scale = `
scale:                                  ; data[i] *= factor, in work-groups of 64
	s_load_dwordx4 s[4:7], s[0:1], 0
	v_lshl_add_u32 v0, s2, 6, v0
	v_lshlrev_b32 v0, 2, v0
	s_waitcnt lgkmcnt(0)
	global_load_dword v1, v0, s[4:5]
	s_waitcnt vmcnt(0)
	v_mul_f32 v1, s6, v1
	global_store_dword v0, v1, s[4:5]
	s_endpgm
.amdhsa_kernel scale
	.amdhsa_user_sgpr_kernarg_segment_ptr 1
.end_amdhsa_kernel`

func ExampleLaunch() {
	module, err := asm.Read("scale.s", []byte(scale), asm.Options{})
	if err != nil {
		log.Fatal(err)
	}
	data := sim.BufferOf[float32](1, 2, 3, 4)
	launch := sim.Launch{
		Kernel:    module.Functions[0],
		Grid:      [3]int{4},
		WorkGroup: [3]int{64},
		Arguments: []sim.Argument{data, sim.ValueOf[float32](0.5)},
	}
	if _, err := launch.Run(context.Background()); err != nil {
		log.Fatal(err)
	}
	fmt.Println(sim.Elements[float32](data))

	launch.Grid[0] = 5
	_, err = launch.Run(context.Background())
	fmt.Println(err)
	// Output:
	// [0.5 1 1.5 2]
	// GLOBAL_LOAD_DWORD_SADDR at line 7, in work-group 0,0,0, wave 0, lane 4: out of bounds: 4 bytes at offset 16 of argument 1, which has 16
}
