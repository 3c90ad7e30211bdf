	.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
	.amdhsa_code_object_version 5
	.text
	.protected lookup
	.globl	lookup
	.p2align 8
	.type	lookup,@function
lookup:                                 ; out[x] = table[x], for x below 4
	v_and_b32 v0, 0x3ff, v0
	v_cmp_gt_u32 vcc, /* the size of the table */ 4, v0
	s_and_saveexec_b64 s[6:7], vcc
	s_cbranch_execz .Ldone
	s_getpc_b64 s[6:7]
	s_add_u32 s6, s6, table@rel32@lo+4
	s_addc_u32 s7, s7, table@rel32@hi+12
	v_lshlrev_b32 v0, 2, v0             // in bytes
	global_load_dword v1, v0, s[6:7]
	s_waitcnt vmcnt(0)
	global_store_dword v0, v1, s[2:3]
.Ldone:
	s_endpgm
	.p2align 6

	.section .rodata,"a",@progbits
	.p2align 6
	.amdhsa_kernel lookup
		.amdhsa_group_segment_fixed_size lookup.lds
		.amdhsa_user_sgpr_kernarg_segment_ptr 1
		.amdhsa_user_sgpr_kernarg_preload_length 2
		.amdhsa_system_vgpr_workitem_id 1
		.amdhsa_next_free_vgpr 2
		.amdhsa_next_free_sgpr 8
		.amdhsa_accum_offset 4
	.end_amdhsa_kernel
	.set lookup.lds, max(16, 4 * 8)

	.hidden	table
	.type	table,@object
table:
	.long	1
	.short	-2
	.ascii	"a;"
	.float	1.0
	.fill	4, 1, 7
	.size	table, 16

	.amdgpu_metadata
---
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: lookup
    .symbol: lookup.kd
    .args:
      - {.name: out, .offset: 0, .size: 8, .value_kind: global_buffer, .address_space: global}
      - {.offset: 8, .size: 8, .value_kind: by_value, .type_name: float2}
      - {.offset: 16, .size: 4, .value_kind: hidden_block_count_x}
    .max_flat_workgroup_size: 256
    .group_segment_fixed_size: 32
    .private_segment_fixed_size: 0
    .kernarg_segment_size: 272
    .kernarg_segment_align: 8
    .sgpr_count: 8
    .vgpr_count: 2
    .wavefront_size: 64
...
	.end_amdgpu_metadata
