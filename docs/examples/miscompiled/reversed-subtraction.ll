; gcnsim bisect --llc llc-22 --mcpu gfx900 reversed-subtraction.ll
define i32 @reversed_subtraction(i32 %a, i32 %b) {
  %moved = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %a, i32 177, i32 15, i32 15, i1 true)
  %difference = sub i32 %b, %moved
  ret i32 %difference
}
