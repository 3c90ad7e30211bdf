; gcnsim bisect --llc llc-22 --mcpu gfx1100 permlane64.ll -- -mattr=+wavefrontsize64
define i32 @permlane64(i32 %a, i32 %b) {
entry:
  %sum = add i32 %a, 7
  %other = call i32 @llvm.amdgcn.permlane64.i32(i32 %sum)
  %taken = icmp ult i32 %b, 8
  br i1 %taken, label %then, label %join
then:
  %product = mul i32 %other, %b
  %quotient = udiv i32 %product, %a
  br label %join
join:
  %result = phi i32 [ %b, %entry ], [ %quotient, %then ]
  ret i32 %result
}
