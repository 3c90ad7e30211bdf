; gcnsim bisect --llc llc-22 --mcpu gfx1030 dpp8-sunk.ll
define i32 @dpp8_sunk(i32 %a, i32 %b) {
entry:
  %moved = call i32 @llvm.amdgcn.mov.dpp8.i32(i32 %a, i32 342391)
  %taken = icmp ult i32 %b, 8
  br i1 %taken, label %then, label %join
then:
  %quotient = udiv i32 %moved, %b
  br label %join
join:
  %result = phi i32 [ %b, %entry ], [ %quotient, %then ]
  ret i32 %result
}
