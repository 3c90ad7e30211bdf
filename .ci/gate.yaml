# Every built-in pass, on both wave sizes.
passes: [fold-operands, dpp-combine, lower-control-flow, collapse-endcf, regalloc-fast, optimize-exec-masking]
targets: [gfx900, gfx1030, gfx1030/wave64, gfx1100, gfx1100/wave64]
programs: 2000
