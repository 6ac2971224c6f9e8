"""Blocks of outer products on AVX-512, timed."""

from pathlib import Path

from measure import BENCH, EXAMPLES, build
from run_everywhere import execute
from targets import TARGETS

target = TARGETS["avx512"]


def run(title: str, sources: list[Path], *flags: str) -> None:
    print(f" {title}")
    # No level of x86-64 has VNNI.
    print(execute([build(target, sources, "-march=native", *flags)]), end="")


print(__doc__)
if reason := target.why_not_runnable():
    print(f"  skipped: {reason}")
else:
    for columns, rows, strip in (64, 6, 6), (32, 32, 8):
        run(f"{columns}x{rows}, against intrinsics",
            [BENCH / "outer_product.c"],
            f"-DCOLUMNS={columns}", f"-DROWS={rows}", f"-DSTRIP={strip}")
    run("The SME library's INT8 GEMM, against its FP32 GEMM",
        [BENCH / "int8_gemm.c", EXAMPLES / "sme_gemm.c",
         EXAMPLES / "sme_gemm_i8.c"])
