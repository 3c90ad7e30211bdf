; gcnsim bisect --llc llc-22 --mcpu gfx906 mix-constant.ll
define float @mix_constant(half %a, half %b) {
  %x = fpext half %a to float
  %y = fpext half %b to float
  ; The addend is the denormal with the bits 0x0000ffff.
  %sum = call float @llvm.fma.f32(float %x, float %y, float 0x379FFFE000000000)
  ret float %sum
}
