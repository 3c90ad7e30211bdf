; gcnsim bisect --llc llc-22 --mcpu gfx1030 dpp8-hoisted.ll
define i32 @dpp8_hoisted(i32 %a, i32 %b) {
entry:
  br label %loop
loop:
  %left = phi i32 [ %b, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
  %moved = call i32 @llvm.amdgcn.mov.dpp8.i32(i32 %a, i32 342391)
  %more = add i32 %sum, %moved
  %next = lshr i32 %left, 8
  %done = icmp eq i32 %next, 0
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %more
}
