// The parts that the steps of a Thread are made of. From step to step, AX is the
// Thread, SI the step, R13 the vectors and R14 their undefined lanes. Within a
// vector step, DX is the active lanes. All else is free.

#define SCALARS    (Thread_registers+Registers_Scalars)(AX)
#define UNDEF_BITS (Thread_registers+Registers_UndefBits)(AX)
#define SPARE      (Thread_registers+Registers_Spare)(AX)

// The undefined lanes of the vector whose number is in a register, and of the next.
#define LOW(r)  (R14)(r*8)
#define HIGH(r) 8(R14)(r*8)

// LOCATE turns the number of a vector into its address.
#define LOCATE(r) SHLQ $8, r; ADDQ R13, r

#define DISPATCH JMP step_handler(SI)
#define NEXT     ADDQ $const_stepBytes, SI; DISPATCH

// FIND_LANES sets DX, and points R11 at the scalars.
#define FIND_LANES \
	MOVQ SCALARS, R11        \
	MOVL step_lanes(SI), DX  \
	MOVQ (R11)(DX*4), DX     \
	ANDQ Thread_allLanes(AX), DX

// FIND_CONDITION moves R11 on to the condition, and puts its undefined lanes in DI.
#define FIND_CONDITION \
	MOVL step_cond(SI), CX \
	LEAQ (R11)(CX*4), R11  \
	MOVQ UNDEF_BITS, DI    \
	MOVQ (DI)(CX*4), DI

// SELECT gives the undefined lanes of a choice by the condition.
#define SELECT(yes, no, r) MOVQ yes, r; XORQ no, r; ANDQ (R11), r; XORQ no, r; ORQ DI, r

// PUT_FLAG writes the active lanes of R12 to the flag's place in a scalar file.
// In a wave of 32, the word after it stays.
#define PUT_FLAG(file, r) \
	ANDQ  DX, R12                 \
	MOVL  step_flag(SI), r        \
	SHLQ  $2, r                   \
	ADDQ  file, r                 \
	MOVQ  Thread_allLanes(AX), CX \
	ANDNQ (r), CX, CX             \
	ORQ   R12, CX                 \
	MOVQ  CX, (r)

#define UNDEFINE_FLAG PUT_FLAG(UNDEF_BITS, DI)
#define SET_FLAG      PUT_FLAG(SCALARS, BX)

// UNDEFINE gives a word's active lanes those of r, and leaves all its undefined lanes in r.
#define UNDEFINE(word, r) MOVQ word, CX; XORQ CX, r; ANDQ DX, r; XORQ CX, r; MOVQ r, word

// A kernel writes every lane. That is harmless if the inactive ones are
// undefined anyway, as in nearly all SSA code, or if there are none. Otherwise
// AIM points DI at the spare pair, and COMMIT merges from there. A conditional
// move would be slower: later loads wait for the address of a store.
#define AIM \
	LOCATE(DI)                   \
	ORQ   DX, BX                 \
	ANDNQ step_keeps(SI), BX, BX \
	JZ    aimed                  \
	MOVQ  SPARE, DI              \
aimed:

#define TARGET_32 MOVL step_dst(SI), DI; UNDEFINE(LOW(DI), BX); AIM
#define TARGET_64 MOVL step_dst(SI), DI; UNDEFINE(LOW(DI), BX); UNDEFINE(HIGH(DI), R12); ANDQ R12, BX; AIM

#define COMMIT(merge) \
	CMPQ DI, SPARE \
	JEQ  spared    \
	NEXT           \
spared:            \
	JMP  merge(SB)

// In a scalar step, R11 is the scalars and R12 their undefined bits. READ puts
// an operand in BX, and collects its undefined bits in DX.
#define FIND_SCALARS MOVQ SCALARS, R11; MOVQ UNDEF_BITS, R12; XORL DX, DX

#define READ_1(field)  MOVL field(SI), CX; MOVL (R11)(CX*4), BX; MOVL (R12)(CX*4), CX; ANDL $1, BX; ANDL $1, CX; ORQ CX, DX
#define READ_32(field) MOVL field(SI), CX; MOVL (R11)(CX*4), BX; MOVL (R12)(CX*4), CX; ORQ CX, DX
#define READ_64(field) MOVL field(SI), CX; MOVQ (R11)(CX*4), BX; ORQ (R12)(CX*4), DX

// WRITE stores a value, with the undefined bits in DX.
#define WRITE(MOVE, value, field) MOVQ value, BX; MOVL field(SI), CX; MOVE BX, (R11)(CX*4); MOVE DX, (R12)(CX*4)

// REVERSE_BYTES mirrors the bits within each byte of BX.
#define SWAP_BITS(n, i) MOVQ BX, CX; SHRQ $n, CX; XORQ BX, CX; ANDQ ·lowerBits+(8*i)(SB), CX; XORQ CX, BX; SHLQ $n, CX; XORQ CX, BX
#define REVERSE_BYTES   SWAP_BITS(1, 0); SWAP_BITS(2, 1); SWAP_BITS(4, 2)

#define COPY_SCALAR(MOVE) \
	FIND_SCALARS              \
	MOVL step_a(SI), CX       \
	MOVE (R11)(CX*4), DI      \
	MOVE (R12)(CX*4), DX      \
	WRITE(MOVE, DI, step_dst) \
	NEXT

// BLEND gives a vector at DI the lanes of a mask from one at R8, and its other
// lanes from one at R9. SOURCE(i) loads the eight lanes of the first into Y2. It
// takes eight bits of the mask at a time from the top of Y0, into each lane's sign.
#define BLEND_8(SOURCE, i) \
	SOURCE(i)                     \
	VMOVDQU   (32*i)(R9), Y1      \
	VBLENDVPS Y0, Y2, Y1, Y1      \
	VMOVDQU   Y1, (32*i)(DI)      \
	VPSLLD    $8, Y0, Y0

#define BLEND(SOURCE, mask) \
	VMOVQ        mask, X3                \
	VPBROADCASTD X3, Y0                  \
	VPSLLVD      ·toSign(SB), Y0, Y0     \
	BLEND_8(SOURCE, 3); BLEND_8(SOURCE, 2); BLEND_8(SOURCE, 1); BLEND_8(SOURCE, 0) \
	VPSRLQ       $32, X3, X3             \
	VPBROADCASTD X3, Y0                  \
	VPSLLVD      ·toSign(SB), Y0, Y0     \
	BLEND_8(SOURCE, 7); BLEND_8(SOURCE, 6); BLEND_8(SOURCE, 5); BLEND_8(SOURCE, 4)

#define FROM_R8(i) VMOVDQU (32*i)(R8), Y2

// COPY_WORD copies a vector from R8 to DI.
#define COPY_8(i) FROM_R8(i); VMOVDQU Y2, (32*i)(DI)
#define COPY_WORD COPY_8(0); COPY_8(1); COPY_8(2); COPY_8(3); COPY_8(4); COPY_8(5); COPY_8(6); COPY_8(7)
