; gcnsim bisect --llc llc-22 --mcpu gfx1100 constant-as-src1.ll
define i32 @constant_as_src1(i32 %a, i32 %b) {
  %moved = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %a, i32 177, i32 15, i32 15, i1 true)
  %mean = call i32 @llvm.amdgcn.lerp(i32 %moved, i32 44, i32 %b)
  ret i32 %mean
}
