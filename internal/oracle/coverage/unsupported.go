package main

// unsupported names what LLVM 22 has for the supported targets and the table
// lacks. A test keeps the table's own opcodes out of it.
var unsupported = []struct{ Family, Names string }{
	{"Images, exports and interpolation", "IMAGE_* EXP* V_INTERP_* LDS_DIRECT_LOAD LDS_PARAM_LOAD DS_DIRECT_LOAD DS_PARAM_LOAD DS_BVH_*"},
	{"Matrices", "V_MFMA_* V_SMFMAC_* V_WMMA_* V_SWMMAC_*"},
	{"Whole-quad mode and kills", "WQM SOFT_WQM *STRICT_WQM SI_KILL_* SI_DEMOTE_I1 SI_PS_LIVE SI_LIVE_MASK SI_EARLY_TERMINATE_SCC0"},
	{"Narrow floats", "V_CVT_*FP8* V_CVT_*BF8* V_CVT_SCALE* V_CVT_SR_* V_CVT_F32_BF16 V_DOT*_BF16 V_DOT4_F32_*"},
	{"Other arithmetic", "V_PK_FMAC_F16 V_MQSAD_U32_U8 V_CVT_PKACCUM_U8_F32 V_PRNG_B32 V_*_CLAMP_F* V_R*_LEGACY_F32 V_CMPS* FPTRUNC_ROUND_* WAVE_REDUCE_F*"},
	{"Buffers that convert, and transfers", "BUFFER_*_FORMAT_* TBUFFER_*_D16_* *_TFE_* *_LDS_* *_ADDTID* *_BLOCK* *_TR_* DS_READ_*_TR_*"},
	{"Rare atomics, and GDS", "S_ATOMIC_* S_BUFFER_ATOMIC_* S_SCRATCH_* DS_WRXCHG2* DS_WRAP_* DS_CONDXCHG32_* DS_CMPST_F* DS_*_SRC2_* DS_APPEND DS_CONSUME DS_ORDERED_COUNT DS_GWS_*"},
	{"Other relative addressing", "*_MOVRELSD_* V_SWAPREL_B32 S_SET_GPR_IDX_IDX S_SET_GPR_IDX_MODE"},
	{"Clocks, named barriers and other control", "S_MEM*TIME S_BARRIER_INIT* S_BARRIER_JOIN* S_BARRIER_LEAVE S_SENDMSG_RTN_B64 S_CALL_B64 S_CBRANCH_*_FORK S_SUBVECTOR_* S_SETVSKIP S_RFE_* SI_CS_CHAIN_* SI_*WHOLE_WAVE*"},
	{"GlobalISel before selection", "G_*"},
}
