package main

// unsupported names what LLVM 22 has for the supported targets and the table
// lacks. A test keeps the table's own opcodes out of it.
var unsupported = []struct{ Family, Names string }{
	{"Images, exports and interpolation", "IMAGE_* EXP* V_INTERP_* LDS_DIRECT_LOAD LDS_PARAM_LOAD DS_DIRECT_LOAD DS_PARAM_LOAD DS_BVH_*"},
	{"Matrices", "V_MFMA_* V_SMFMAC_* V_WMMA_* V_SWMMAC_*"},
	{"Whole-quad mode and kills", "WQM SOFT_WQM *STRICT_WQM SI_KILL_* SI_DEMOTE_I1 SI_PS_LIVE SI_LIVE_MASK SI_EARLY_TERMINATE_SCC0"},
	{"6-bit floats, and stochastic rounding that no manual defines", "V_CVT_SCALEF32_*P6* V_CVT_SCALEF32_*F6* V_CVT_SCALEF32_SR_* V_CVT_SR_F16_F32 V_CVT_SR_BF16_F32"},
	{"Signalling comparisons of gfx6 and gfx7", "V_CMPS*"},
	{"Buffers that convert, and transfers", "*BUFFER_*_FORMAT_D16_* *_TFE_* BUFFER_STORE_LDS_* *_BLOCK* *_TR_* DS_READ_*_TR_*"},
	{"Rare atomics, and GDS", "S_ATOMIC_* S_BUFFER_ATOMIC_* S_SCRATCH_* DS_CONDXCHG32_* DS_*_SRC2_* DS_ORDERED_COUNT DS_GWS_*"},
	{"Other relative addressing", "*_MOVRELSD_* V_SWAPREL_B32 S_SET_GPR_IDX_IDX S_SET_GPR_IDX_MODE"},
	{"Named barriers and other control", "S_SENDMSGHALT S_BARRIER_INIT* S_BARRIER_JOIN* S_BARRIER_LEAVE S_SENDMSG_RTN_B64 S_CALL_B64 S_CBRANCH_*_FORK S_SUBVECTOR_* S_SETVSKIP S_RFE_* SI_CS_CHAIN_* SI_*WHOLE_WAVE*"},
	{"GlobalISel before selection", "G_*"},
}
