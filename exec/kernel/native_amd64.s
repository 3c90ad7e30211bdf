#include "textflag.h"
#include "step_amd64.h"

// func splatNative(dst *Vec, value uint32)
TEXT ·splatNative(SB), NOSPLIT, $0-12
	MOVQ         dst+0(FP), DI
	VBROADCASTSS value+8(FP), Y0
	VMOVDQU      Y0, 0(DI)
	VMOVDQU      Y0, 32(DI)
	VMOVDQU      Y0, 64(DI)
	VMOVDQU      Y0, 96(DI)
	VMOVDQU      Y0, 128(DI)
	VMOVDQU      Y0, 160(DI)
	VMOVDQU      Y0, 192(DI)
	VMOVDQU      Y0, 224(DI)
	VZEROUPPER
	RET

// func copyNative(dst, src *Vec)
TEXT ·copyNative(SB), NOSPLIT, $0-16
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), R8
	COPY_WORD
	VZEROUPPER
	RET

#define COMPARE_8_LANES(i) \
	VMOVDQU   (32*i)(SI), Y0     \
	VPCMPEQD  (32*i)(DI), Y0, Y0 \
	VMOVMSKPS Y0, BX             \
	SHLQ      $8, AX             \
	ORQ       BX, AX

// func differingNative(a, b *Vec) (lanes uint64)
TEXT ·differingNative(SB), NOSPLIT, $0-24
	MOVQ a+0(FP), SI
	MOVQ b+8(FP), DI
	COMPARE_8_LANES(7)
	COMPARE_8_LANES(6)
	COMPARE_8_LANES(5)
	COMPARE_8_LANES(4)
	COMPARE_8_LANES(3)
	COMPARE_8_LANES(2)
	COMPARE_8_LANES(1)
	COMPARE_8_LANES(0)
	NOTQ AX
	MOVQ AX, lanes+16(FP)
	VZEROUPPER
	RET

// Shifting left by these puts each lane's bit of the top byte in its sign.
DATA ·toSign+0(SB)/8, $0x0000000600000007
DATA ·toSign+8(SB)/8, $0x0000000400000005
DATA ·toSign+16(SB)/8, $0x0000000200000003
DATA ·toSign+24(SB)/8, $0x0000000000000001
GLOBL ·toSign(SB), RODATA|NOPTR, $32

DATA ·lowerBits+0(SB)/8, $0x5555555555555555
DATA ·lowerBits+8(SB)/8, $0x3333333333333333
DATA ·lowerBits+16(SB)/8, $0x0f0f0f0f0f0f0f0f
GLOBL ·lowerBits(SB), RODATA|NOPTR, $24

// func mergeNative(dst, src *Vec, lanes uint64)
TEXT ·mergeNative(SB), NOSPLIT, $0-24
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), R8
	MOVQ lanes+16(FP), DX
	MOVQ DI, R9
	BLEND(FROM_R8, DX)
	VZEROUPPER
	RET
