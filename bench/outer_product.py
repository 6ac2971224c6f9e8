"""Blocks of outer products on AVX-512, timed."""

from measure import BENCH, EXAMPLES, build
from run_everywhere import execute
from targets import TARGETS

print(__doc__)
target = TARGETS["avx512"]
if reason := target.why_not_runnable():
    print(f"  skipped: {reason}")
else:
    for title, sources in {
        "64x6, against intrinsics": [BENCH / "outer_product.c"],
        "32x32, against intrinsics in strips": [BENCH / "large_block.c"],
        "The SME library's INT8 GEMM, against its FP32 GEMM": [
            BENCH / "int8_gemm.c", EXAMPLES / "sme_gemm.c",
            EXAMPLES / "sme_gemm_i8.c"],
    }.items():
        print(f" {title}")
        # No level of x86-64 has VNNI.
        print(execute([build(target, sources, "-march=native")]), end="")
