// The steps of a Thread that are not lane functions. Each must mean what package
// exec makes of its op.

#include "textflag.h"
#include "go_asm.h"
#include "step_amd64.h"

// func enter(t *Thread, first *step) (bytes int)
TEXT ·enter(SB), NOSPLIT|NOFRAME, $0-24
	MOVQ t+0(FP), AX
	MOVQ first+8(FP), SI
	MOVQ (Thread_registers+Registers_Vectors)(AX), R13
	MOVQ (Thread_registers+Registers_UndefLanes)(AX), R14
	DISPATCH

// func leave(t *Thread, first *step) (bytes int)
TEXT ·leave(SB), NOSPLIT|NOFRAME, $0-24
	SUBQ first+8(FP), SI
	MOVQ SI, bytes+16(FP)
	VZEROUPPER
	RET

#define MERGE_WORD MOVQ DI, R9; BLEND(FROM_R8, DX)

// merge32 and merge64 take the active lanes of a result from the spare pair.
TEXT ·merge32(SB), NOSPLIT|NOFRAME, $0
	MOVQ DI, R8
	MOVL step_dst(SI), DI
	LOCATE(DI)
	MERGE_WORD
	NEXT

TEXT ·merge64(SB), NOSPLIT|NOFRAME, $0
	LEAQ 256(DI), R8
	MOVL step_dst(SI), DI
	INCL DI
	LOCATE(DI)
	MERGE_WORD
	MOVQ SPARE, DI
	JMP  ·merge32(SB)

TEXT move<>(SB), NOSPLIT|NOFRAME, $0
	FIND_LANES
	MOVL step_a(SI), R8
	MOVL step_dst(SI), DI
	MOVQ LOW(R8), BX
	UNDEFINE(LOW(DI), BX)
	LOCATE(R8)
	LOCATE(DI)
	ORQ   DX, BX
	ANDNQ step_keeps(SI), BX, BX
	JNZ   merge
	COPY_WORD
	NEXT

merge:
	MERGE_WORD
	NEXT

#define IN_Y2_ALREADY(i)

TEXT broadcast<>(SB), NOSPLIT|NOFRAME, $0
	FIND_LANES
	MOVL         step_a(SI), CX
	VPBROADCASTD (R11)(CX*4), Y2
	MOVQ         UNDEF_BITS, BX
	MOVL         (BX)(CX*4), BX
	NEGQ         BX
	SBBQ         BX, BX
	MOVL         step_dst(SI), DI
	UNDEFINE(LOW(DI), BX)
	LOCATE(DI)
	MOVQ         DI, R9
	BLEND(IN_Y2_ALREADY, DX)
	NEXT

// FOLLOW gives each lane its source's bit of a mask. R10 is the shuffle.
#define FOLLOW_32(i, r) \
	VPSHUFB   (shuffle_maskByte+32*i)(R10), Y0, Y1 \
	VMOVDQU   (shuffle_maskBit+32*i)(R10), Y2      \
	VPAND     Y2, Y1, Y1                           \
	VPCMPEQB  Y2, Y1, Y1                           \
	VPMOVMSKB Y1, r

#define FOLLOW(r) \
	VMOVQ        r, X0  \
	VPBROADCASTQ X0, Y0 \
	FOLLOW_32(0, r)     \
	FOLLOW_32(1, CX)    \
	SHLQ         $32, CX \
	ORQ          CX, r

#define SHUFFLED(i) \
	MOVBLZX   (shuffle_chunks+2*i)(R10), BX   \
	MOVBLZX   (shuffle_chunks+2*i+1)(R10), CX \
	VPMOVSXBD (shuffle_index+8*i)(R10), Y4    \
	VMOVDQU   (R8)(BX*1), Y2                  \
	VBLENDVPS Y4, (R8)(CX*1), Y2, Y2          \
	VPERMD    Y2, Y4, Y2

TEXT shuffle<>(SB), NOSPLIT|NOFRAME, $0
	FIND_LANES
	MOVQ step_shuffle(SI), R10
	MOVL step_cond(SI), CX
	MOVQ (R11)(CX*4), R11
	ANDQ Thread_allLanes(AX), R11 // the lanes that may be read
	MOVL step_a(SI), R8
	MOVQ LOW(R8), R9
	ANDQ R11, R9
	JZ   defined
	FOLLOW(R9)

defined:
	FOLLOW(R11)
	ANDQ shuffle_fed(R10), R11
	ANDQ step_imm(SI), R11
	ANDQ DX, R11                  // the lanes that take a source
	MOVQ R11, R12
	SET_FLAG
	XORL R12, R12
	UNDEFINE_FLAG

	MOVQ R9, BX
	MOVL step_b(SI), R9
	XORQ LOW(R9), BX
	ANDQ R11, BX
	XORQ LOW(R9), BX
	TARGET_32
	LOCATE(R8)
	LOCATE(R9)
	BLEND(SHUFFLED, R11)
	COMMIT(·merge32)

TEXT readLane<>(SB), NOSPLIT|NOFRAME, $0
	FIND_LANES
	MOVQ  UNDEF_BITS, R12
	MOVQ  Thread_lanes(AX), R9
	DECL  R9
	MOVL  step_b(SI), CX
	MOVL  (R11)(CX*4), R10
	ANDL  R9, R10          // the lane
	ANDL  (R12)(CX*4), R9  // the undefined bits of its number
	MOVL  step_a(SI), R8
	NOTQ  DX
	ORQ   LOW(R8), DX
	SHRXQ R10, DX, DX
	ANDL  $1, DX
	ORL   R9, DX
	NEGL  DX
	SBBL  DX, DX
	LOCATE(R8)
	MOVL  (R8)(R10*4), DI
	WRITE(MOVL, DI, step_dst)
	NEXT

TEXT require<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ UNDEF_BITS, BX
	MOVL step_cond(SI), CX
	MOVQ (BX)(CX*4), BX
	ANDQ Thread_allLanes(AX), BX
	JNZ  undefined
	NEXT

undefined:
	JMP ·leave(SB)

#define TAKE_JUMP \
	MOVLQSX step_retires(SI), BX   \
	ADDQ    Thread_retired(AX), BX \
	CMPQ    BX, Thread_limit(AX)   \
	JGT     decline                \
	MOVQ    BX, Thread_retired(AX) \
	ADDQ    step_imm(SI), SI       \
	DISPATCH                       \
decline:                           \
	JMP     ·leave(SB)

#define JUMP_IF(READ, HOLDS) \
	FIND_SCALARS    \
	READ(step_cond) \
	TESTQ DX, DX    \
	JNZ   decline   \
	TESTQ BX, BX    \
	HOLDS taken     \
	NEXT            \
taken:              \
	TAKE_JUMP

TEXT jump<>(SB), NOSPLIT|NOFRAME, $0
	TAKE_JUMP

TEXT jumpIfZero32<>(SB), NOSPLIT|NOFRAME, $0
	JUMP_IF(READ_32, JZ)

TEXT jumpIfZero64<>(SB), NOSPLIT|NOFRAME, $0
	JUMP_IF(READ_64, JZ)

TEXT jumpIfNotZero32<>(SB), NOSPLIT|NOFRAME, $0
	JUMP_IF(READ_32, JNZ)

TEXT jumpIfNotZero64<>(SB), NOSPLIT|NOFRAME, $0
	JUMP_IF(READ_64, JNZ)

// PREPARE_LDS sets up a transfer, if LDS is open and every address is defined.
// It leaves LDS in CX.
#define PREPARE_LDS \
	FIND_LANES                   \
	MOVQ  DX, R8                 \
	MOVL  step_a(SI), DX         \
	TESTQ R8, LOW(DX)            \
	JNZ   decline                \
	LOCATE(DX)                   \
	MOVL  step_cond(SI), CX      \
	MOVQ  UNDEF_BITS, BX         \
	CMPL  (BX)(CX*4), $0         \
	JNE   decline                \
	MOVL  (R11)(CX*4), R11       \
	ADDQ  step_imm(SI), R11      \
	NEGL  R11                    \
	MOVQ  Thread_lds(AX), CX     \
	TESTQ CX, CX                 \
	JZ    decline                \
	MOVQ  (OpenLDS_Data+8)(CX), R12 \
	SUBQ  $4, R12                \
	JLT   decline

#define TRANSFER(routine) \
	LOCATE(DI)                 \
	VMOVQ AX, X14              \
	VMOVQ SI, X15              \
	MOVQ  OpenLDS_Data(CX), SI \
	CALL  routine(SB)          \
	VMOVQ X14, AX              \
	VMOVQ X15, SI              \
	TESTL BX, BX               \
	JZ    decline              \
	NEXT                       \
decline:                       \
	JMP   ·leave(SB)

// A load that fails is made again by the caller, which then stops the wave.
TEXT loadLDS<>(SB), NOSPLIT|NOFRAME, $0
	PREPARE_LDS
	MOVL  step_dst(SI), DI
	ANDNQ LOW(DI), R8, BX
	MOVQ  BX, LOW(DI)
	TRANSFER(·gather)

TEXT storeLDS<>(SB), NOSPLIT|NOFRAME, $0
	PREPARE_LDS
	MOVL  step_c(SI), DI
	TESTQ R8, LOW(DI)
	JNZ   decline
	INCQ  OpenLDS_Stores(CX)
	TRANSFER(·scatter)

#define FOUND(symbol, field) LEAQ symbol(SB), BX; MOVQ BX, (field)(AX)

// func findHandlers(h *handlers)
TEXT ·findHandlers(SB), NOSPLIT, $0-8
	MOVQ h+0(FP), AX
	FOUND(·leave, handlers_leave)
	FOUND(move<>, handlers_move)
	FOUND(broadcast<>, handlers_broadcast)
	FOUND(shuffle<>, handlers_shuffle)
	FOUND(readLane<>, handlers_readLane)
	FOUND(require<>, handlers_require)
	FOUND(loadLDS<>, handlers_loadLDS)
	FOUND(storeLDS<>, handlers_storeLDS)
	FOUND(jump<>, handlers_jump)
	FOUND(jumpIfZero32<>, handlers_jumpIfZero)
	FOUND(jumpIfZero64<>, handlers_jumpIfZero+8)
	FOUND(jumpIfNotZero32<>, handlers_jumpIfNotZero)
	FOUND(jumpIfNotZero64<>, handlers_jumpIfNotZero+8)
	FOUND(·kernelAddresses, handlers_kernels)
	RET
