#include "textflag.h"

DATA dwordSteps<>+0(SB)/8, $0x0000000400000000
DATA dwordSteps<>+8(SB)/8, $0x0000000c00000008
DATA dwordSteps<>+16(SB)/8, $0x0000001400000010
DATA dwordSteps<>+24(SB)/8, $0x0000001c00000018
GLOBL dwordSteps<>(SB), RODATA|NOPTR, $32

// The bits that are clear in the offset of any dword within 32 bytes, and within 64.
DATA outside<>+0(SB)/4, $0xffffffe3
DATA outside<>+4(SB)/4, $0xffffffc3
GLOBL outside<>(SB), RODATA|NOPTR, $8

// A transfer has the vector in DI, the data in SI, the lanes' places in DX, the
// lanes that are left in R8, the origin in R11 and the last offset in R12. It
// takes eight lanes at a time while all are active, and then one at a time. It
// gives 1 in BX if it succeeds.
#define FROM_GO(routine) \
	MOVQ v+0(FP), DI        \
	MOVQ data+8(FP), SI     \
	MOVQ at+16(FP), DX      \
	MOVQ lanes+24(FP), R8   \
	MOVL origin+32(FP), R11 \
	MOVL last+36(FP), R12   \
	CALL routine(SB)        \
	MOVB BX, ok+40(FP)      \
	VZEROUPPER              \
	RET

// func gatherNative(v *Vec, data *byte, at *Vec, lanes uint64, origin, last uint32) (ok bool)
TEXT ·gatherNative(SB), NOSPLIT|NOFRAME, $0-41
	FROM_GO(·gather)

// func scatterNative(v *Vec, data *byte, at *Vec, lanes uint64, origin, last uint32) (ok bool)
TEXT ·scatterNative(SB), NOSPLIT|NOFRAME, $0-41
	FROM_GO(·scatter)

// DISTANCES gives the first of eight lanes' offset in AX, and each one's distance from it in Y0.
#define DISTANCES \
	MOVL         (DX), AX   \
	SUBL         R11, AX    \
	VMOVDQU      (DX), Y0   \
	VPBROADCASTD (DX), Y1   \
	VPSUBD       Y1, Y0, Y0

#define NEXT_EIGHT \
	ADDQ $32, DI    \
	ADDQ $32, DX    \
	SHRQ $8, R8     \
	CMPB R8B, $0xff \
	JEQ  eight      \
	JMP  singles

#define OFFSET(place) MOVL place, AX; SUBL R11, AX; CMPL AX, R12; JHI fail
#define LOAD(place, lane) OFFSET(place); MOVL (SI)(AX*1), BX; MOVL BX, lane
#define STORE(place, lane) OFFSET(place); MOVL lane, BX; MOVL BX, (SI)(AX*1)

#define EIGHT(MOVE) \
	MOVE(0(DX), 0(DI));   MOVE(4(DX), 4(DI));   MOVE(8(DX), 8(DI));   MOVE(12(DX), 12(DI)) \
	MOVE(16(DX), 16(DI)); MOVE(20(DX), 20(DI)); MOVE(24(DX), 24(DI)); MOVE(28(DX), 28(DI))

#define SINGLES(MOVE) \
singles:                         \
	TESTQ  R8, R8                \
	JZ     done                  \
single:                          \
	TZCNTQ R8, CX                \
	MOVE((DX)(CX*4), (DI)(CX*4)) \
	LEAQ   -1(R8), CX            \
	ANDQ   CX, R8                \
	JNZ    single                \
done:                            \
	MOVL   $1, BX                \
	RET                          \
fail:                            \
	XORL   BX, BX                \
	RET

// Eight lanes that lie within 32 or 64 bytes, as consecutive or equal addresses
// do, take a permutation of those bytes. For the rest, plain moves are as fast
// as the processor's own gather.
TEXT ·gather(SB), NOSPLIT|NOFRAME, $0
	LEAQ         -28(R12), R9
	LEAQ         -60(R12), R10
	VPBROADCASTD outside<>+0(SB), Y8
	VPBROADCASTD outside<>+4(SB), Y9
	CMPB         R8B, $0xff
	JNE          singles

eight:
	DISTANCES
	VPSRLD  $2, Y0, Y2
	CMPQ    AX, R9
	JGT     apart
	VPTEST  Y8, Y0
	JNZ     wide
	VPERMD  (SI)(AX*1), Y2, Y3
	VMOVDQU Y3, (DI)
	NEXT_EIGHT

wide:
	CMPQ      AX, R10
	JGT       apart
	VPTEST    Y9, Y0
	JNZ       apart
	VPERMD    (SI)(AX*1), Y2, Y3
	VPERMD    32(SI)(AX*1), Y2, Y4
	VPSLLD    $26, Y0, Y0
	VBLENDVPS Y0, Y4, Y3, Y3
	VMOVDQU   Y3, (DI)
	NEXT_EIGHT

apart:
	EIGHT(LOAD)
	NEXT_EIGHT
	SINGLES(LOAD)

TEXT ·scatter(SB), NOSPLIT|NOFRAME, $0
	LEAQ -28(R12), R9
	CMPB R8B, $0xff
	JNE  singles

eight:
	DISTANCES
	CMPQ    AX, R9
	JGT     apart
	VPXOR   dwordSteps<>(SB), Y0, Y0
	VPTEST  Y0, Y0
	JNZ     apart
	VMOVDQU (DI), Y0
	VMOVDQU Y0, (SI)(AX*1)
	NEXT_EIGHT

apart:
	EIGHT(STORE)
	NEXT_EIGHT
	SINGLES(STORE)

#define EQUAL_8_LANES(i) \
	VPCMPEQD  (32*i)(SI), Y0, Y1 \
	VMOVMSKPS Y1, BX             \
	SHLQ      $(8*i), BX         \
	ORQ       BX, AX

// func equalNative(v *Vec, value uint32) (lanes uint64)
TEXT ·equalNative(SB), NOSPLIT, $0-24
	MOVQ         v+0(FP), SI
	VBROADCASTSS value+8(FP), Y0
	XORL         AX, AX
	EQUAL_8_LANES(0)
	EQUAL_8_LANES(1)
	EQUAL_8_LANES(2)
	EQUAL_8_LANES(3)
	EQUAL_8_LANES(4)
	EQUAL_8_LANES(5)
	EQUAL_8_LANES(6)
	EQUAL_8_LANES(7)
	MOVQ         AX, lanes+16(FP)
	VZEROUPPER
	RET
