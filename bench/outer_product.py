"""Blocks of outer products against intrinsics, timed."""

from measure import BENCH, EXAMPLES, build
from run_everywhere import execute
from targets import TARGETS

# For each block, the columns and rows of a strip that fills the registers.
STRIPS = {"avx512": {(64, 6): (64, 6), (32, 32): (32, 8)},
          "avx2": {(64, 6): (16, 6), (32, 32): (16, 4)}}

print(__doc__)
for name, strips in STRIPS.items():
    target = TARGETS[name]
    if reason := target.why_not_runnable():
        print(f" {name} is skipped: {reason}")
        continue
    for (columns, rows), (width, height) in strips.items():
        print(f" {columns}x{rows} on {name}, against intrinsics")
        print(execute([build(
            target, [BENCH / "outer_product.c"], f"-DCOLUMNS={columns}",
            f"-DROWS={rows}", f"-DSTRIP_COLUMNS={width}",
            f"-DSTRIP_ROWS={height}")]), end="")
    if name == "avx512":
        print(" The SME library's INT8 GEMM, against its FP32 GEMM")
        # No level of x86-64 has VNNI.
        print(execute([build(
            target, [BENCH / "int8_gemm.c", EXAMPLES / "sme_gemm.c",
                     EXAMPLES / "sme_gemm_i8.c"], "-march=native")]), end="")
