; gcnsim bisect --llc llc-22 --mcpu gfx900 mul24.ll
define i32 @mul24(i32 %a, i32 %b) {
  %moved = call i32 @llvm.amdgcn.update.dpp.i32(i32 1, i32 %a, i32 273, i32 15, i32 15, i1 false)
  %x = and i32 %moved, 16777215
  %y = and i32 %b, 16777215
  %product = mul i32 %x, %y
  ret i32 %product
}
