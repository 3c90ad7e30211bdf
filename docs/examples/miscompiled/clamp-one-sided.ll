; gcnsim bisect --llc llc-22 --mcpu gfx900 clamp-one-sided.ll
define float @clamp_one_sided(float %a, float %b) {
  %product = fmul float %a, %b
  %negated = fneg float %product
  %larger = call float @llvm.maxnum.f32(float %product, float %negated)
  %clamped = call float @llvm.amdgcn.fmed3.f32(float %larger, float 0.0, float 1.0)
  ret float %clamped
}
