; gcnsim bisect --llc llc-22 --mcpu gfx803 add-loses-clamp.ll
define i32 @add_loses_clamp(i32 %a) {
  %sum = call i32 @llvm.uadd.sat.i32(i32 %a, i32 4096)
  ret i32 %sum
}
