; gcnsim bisect --llc llc-22 --mcpu gfx1100 or-with-all-ones.ll -- -global-isel
define i64 @or_with_all_ones(i64 %a) {
  %result = or i64 %a, -3
  ret i64 %result
}
