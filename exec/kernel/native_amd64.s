#include "textflag.h"
#include "go_asm.h"

// func dispatch(call *Call, dst *Pair, cond uint64) (flags uint64)
TEXT ·dispatch(SB), NOSPLIT|NOFRAME, $0-32
	MOVQ  call+0(FP), AX
	MOVQ  Call_native(AX), BX
	TESTQ BX, BX
	JZ    portable
	JMP   BX

portable:
	JMP ·runPortable(SB)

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

// Shifting a byte of the mask left by these puts each lane's bit in its sign.
DATA toSign<>+0(SB)/8, $0x0000001e0000001f
DATA toSign<>+8(SB)/8, $0x0000001c0000001d
DATA toSign<>+16(SB)/8, $0x0000001a0000001b
DATA toSign<>+24(SB)/8, $0x0000001800000019
GLOBL toSign<>(SB), RODATA|NOPTR, $32

#define MERGE_8_LANES(i) \
	VPBROADCASTB i(R8), Y0                  \
	VPSLLVD      Y7, Y0, Y0                 \
	VMOVDQU      (32*i)(DI), Y1             \
	VBLENDVPS    Y0, (32*i)(SI), Y1, Y1     \
	VMOVDQU      Y1, (32*i)(DI)

// func mergeNative(dst, src *Vec, lanes uint64)
TEXT ·mergeNative(SB), NOSPLIT, $0-24
	MOVQ    dst+0(FP), DI
	MOVQ    src+8(FP), SI
	LEAQ    lanes+16(FP), R8
	VMOVDQU toSign<>(SB), Y7
	MERGE_8_LANES(0)
	MERGE_8_LANES(1)
	MERGE_8_LANES(2)
	MERGE_8_LANES(3)
	MERGE_8_LANES(4)
	MERGE_8_LANES(5)
	MERGE_8_LANES(6)
	MERGE_8_LANES(7)
	VZEROUPPER
	RET

#define SHUFFLE_8_LANES(i) \
	MOVL         (Shuffle_chunks+8*i)(AX), CX   \
	MOVL         (Shuffle_chunks+8*i+4)(AX), DX \
	VMOVDQU      (Shuffle_index+32*i)(AX), Y0   \
	VPERMD       (SI)(CX*1), Y0, Y1             \
	VPERMD       (SI)(DX*1), Y0, Y2             \
	VBLENDVPS    Y0, Y2, Y1, Y1                 \
	VPBROADCASTB i(R8), Y3                      \
	VPSLLVD      Y7, Y3, Y3                     \
	VMOVDQU      (32*i)(BX), Y2                 \
	VBLENDVPS    Y3, Y1, Y2, Y1                 \
	VMOVDQU      Y1, (32*i)(DI)

// func shuffleAVX2(s *Shuffle, dst, src, fallback *Vec, take uint64)
TEXT ·shuffleAVX2(SB), NOSPLIT, $0-40
	MOVQ    s+0(FP), AX
	MOVQ    dst+8(FP), DI
	MOVQ    src+16(FP), SI
	MOVQ    fallback+24(FP), BX
	LEAQ    take+32(FP), R8
	VMOVDQU toSign<>(SB), Y7
	SHUFFLE_8_LANES(0)
	SHUFFLE_8_LANES(1)
	SHUFFLE_8_LANES(2)
	SHUFFLE_8_LANES(3)
	SHUFFLE_8_LANES(4)
	SHUFFLE_8_LANES(5)
	SHUFFLE_8_LANES(6)
	SHUFFLE_8_LANES(7)
	VZEROUPPER
	RET

#define SHUFFLE_16_LANES(i) \
	MOVL      (Shuffle_chunks+8*i)(AX), CX   \
	MOVL      (Shuffle_chunks+8*i+4)(AX), DX \
	VMOVDQU32 (Shuffle_index+64*i)(AX), Z0   \
	VPMOVD2M  Z0, K1                         \
	VPERMD    (SI)(CX*1), Z0, Z1             \
	VPERMD    (SI)(DX*1), Z0, K1, Z1         \
	KMOVW     (2*i)(R8), K2                  \
	VMOVDQU32 (64*i)(BX), Z2                 \
	VMOVDQA32 Z1, K2, Z2                     \
	VMOVDQU32 Z2, (64*i)(DI)

// func shuffleAVX512(s *Shuffle, dst, src, fallback *Vec, take uint64)
TEXT ·shuffleAVX512(SB), NOSPLIT, $0-40
	MOVQ s+0(FP), AX
	MOVQ dst+8(FP), DI
	MOVQ src+16(FP), SI
	MOVQ fallback+24(FP), BX
	LEAQ take+32(FP), R8
	SHUFFLE_16_LANES(0)
	SHUFFLE_16_LANES(1)
	SHUFFLE_16_LANES(2)
	SHUFFLE_16_LANES(3)
	VZEROUPPER
	RET
