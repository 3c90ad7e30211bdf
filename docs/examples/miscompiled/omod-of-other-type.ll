; gcnsim bisect --llc llc-22 --mcpu gfx900 omod-of-other-type.ll
define amdgpu_ps half @omod_of_other_type(float %a, float %b) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %product = fmul float %a, %b
  %bits = bitcast float %product to i32
  %low = trunc i32 %bits to i16
  %half = bitcast i16 %low to half
  %scaled = fmul nsz half %half, 4.0
  ret half %scaled
}
