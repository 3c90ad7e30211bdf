; gcnsim bisect --llc llc-22 --mcpu gfx900 clamp-of-other-type.ll
define half @clamp_of_other_type(float %a, float %b) {
  %product = fmul float %a, %b
  %bits = bitcast float %product to i32
  %low = trunc i32 %bits to i16
  %half = bitcast i16 %low to half
  %clamped = call half @llvm.amdgcn.fmed3.f16(half %half, half 0.0, half 1.0)
  ret half %clamped
}
