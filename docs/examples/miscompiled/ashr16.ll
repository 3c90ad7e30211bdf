; gcnsim bisect --llc llc-22 --mcpu gfx900 ashr16.ll
define i32 @ashr16(i16 %a, i32 %b) {
  %shifted = ashr i16 %a, 8
  %wide = zext i16 %shifted to i32
  %result = xor i32 %wide, %b
  ret i32 %result
}
