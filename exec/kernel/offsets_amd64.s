#include "textflag.h"
#include "go_asm.h"

DATA dwordSteps<>+0(SB)/8, $0x0000000400000000
DATA dwordSteps<>+8(SB)/8, $0x0000000c00000008
DATA dwordSteps<>+16(SB)/8, $0x0000001400000010
DATA dwordSteps<>+24(SB)/8, $0x0000001c00000018
DATA dwordSteps<>+32(SB)/4, $32
GLOBL dwordSteps<>(SB), RODATA|NOPTR, $36

// Y8 holds the origin, Y9 the last offset, Y10 and Y11 the first lane's hi and
// lo, and Y12 what lo would be in consecutive lanes. The masks fill from the top.
#define SURVEY_8_LANES(i) \
	VMOVDQU   (32*i)(SI), Y0      \
	VPSUBD    Y8, Y0, Y1          \
	VMOVDQU   Y1, (32*i)(DI)      \
	VPMINUD   Y9, Y1, Y2          \
	VPCMPEQD  Y1, Y2, Y2          \
	VPCMPEQD  (32*i)(DX), Y10, Y3 \
	VPAND     Y3, Y2, Y2          \
	VPCMPEQD  Y11, Y0, Y3         \
	VPCMPEQD  Y12, Y0, Y4         \
	VPSUBD    Y13, Y12, Y12       \
	VMOVMSKPS Y2, AX              \
	VMOVMSKPS Y3, BX              \
	VMOVMSKPS Y4, CX              \
	SHLQ      $8, R8              \
	SHLQ      $8, R9              \
	SHLQ      $8, R10             \
	ORQ       AX, R8              \
	ORQ       BX, R9              \
	ORQ       CX, R10

// func surveyNative(s *survey, at, lo, hi *Vec, origin, last, first uint32)
TEXT ·surveyNative(SB), NOSPLIT, $0-44
	MOVQ         at+8(FP), DI
	MOVQ         lo+16(FP), SI
	MOVQ         hi+24(FP), DX
	MOVL         first+40(FP), AX
	VBROADCASTSS origin+32(FP), Y8
	VBROADCASTSS last+36(FP), Y9
	VPBROADCASTD (DX)(AX*4), Y10
	VPBROADCASTD (SI)(AX*4), Y11
	VPBROADCASTD dwordSteps<>+32(SB), Y13
	MOVL         $56, BX
	SUBL         AX, BX
	SHLL         $2, BX
	VMOVD        BX, X12
	VPBROADCASTD X12, Y12
	VPADDD       Y11, Y12, Y12
	VPADDD       dwordSteps<>(SB), Y12, Y12
	SURVEY_8_LANES(7)
	SURVEY_8_LANES(6)
	SURVEY_8_LANES(5)
	SURVEY_8_LANES(4)
	SURVEY_8_LANES(3)
	SURVEY_8_LANES(2)
	SURVEY_8_LANES(1)
	SURVEY_8_LANES(0)
	MOVQ         s+0(FP), AX
	MOVQ         R8, survey_inRange(AX)
	MOVQ         R9, survey_uniform(AX)
	MOVQ         R10, survey_consecutive(AX)
	VZEROUPPER
	RET

// EACH_LANE runs MOVE for the lanes in the mask R8, lowest first, with DI and
// DX moved on so that the lane's place is 4*index. Eight active lanes in a row
// need no tests. Plain moves are as fast as the processor's own gather.
#define EACH_LANE(MOVE) \
eights:                     \
	CMPB  R8B, $0xff        \
	JNE   singles           \
	MOVE(0); MOVE(1); MOVE(2); MOVE(3); MOVE(4); MOVE(5); MOVE(6); MOVE(7) \
	ADDQ  $32, DI           \
	ADDQ  $32, DX           \
	SHRQ  $8, R8            \
	JMP   eights            \
singles:                    \
	MOVQ  DI, R9            \
	MOVQ  DX, R10           \
next:                       \
	BSFQ  R8, CX            \
	JZ    done              \
	LEAQ  (R9)(CX*4), DI    \
	LEAQ  (R10)(CX*4), DX   \
	MOVE(0)                 \
	LEAQ  -1(R8), CX        \
	ANDQ  CX, R8            \
	JMP   next              \
done:                       \
	RET

#define LOAD(index) MOVL (4*index)(DX), AX; MOVL (SI)(AX*1), AX; MOVL AX, (4*index)(DI)

// func gatherNative(dst *Vec, data *byte, at *Vec, lanes uint64)
TEXT ·gatherNative(SB), NOSPLIT, $0-32
	MOVQ dst+0(FP), DI
	MOVQ data+8(FP), SI
	MOVQ at+16(FP), DX
	MOVQ lanes+24(FP), R8
	EACH_LANE(LOAD)

#define STORE(index) MOVL (4*index)(DX), AX; MOVL (4*index)(DI), BX; MOVL BX, (SI)(AX*1)

// func scatterNative(data *byte, src, at *Vec, lanes uint64)
TEXT ·scatterNative(SB), NOSPLIT, $0-32
	MOVQ data+0(FP), SI
	MOVQ src+8(FP), DI
	MOVQ at+16(FP), DX
	MOVQ lanes+24(FP), R8
	EACH_LANE(STORE)
