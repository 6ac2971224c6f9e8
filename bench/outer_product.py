"""A 64x6 outer-product block against AVX-512 intrinsics, timed."""

from measure import BENCH, build
from run_everywhere import execute
from targets import TARGETS

print(__doc__)
target = TARGETS["avx512"]
if reason := target.why_not_runnable():
    print(f"  skipped: {reason}")
else:
    print(execute([build(target, [BENCH / "outer_product.c"])]), end="")
