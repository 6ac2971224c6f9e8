"""The examples on 512-bit SME: instructions counted under QEMU, not times."""

from icount import Count, count
from measure import versus_plain
from targets import TARGETS

# The instructions and outer products that KleidiAI 1.30's assembly executes:
# f32_f32p2vlx1_f32p2vlx1b_2vlx2vl_sme_mopa, f32_f32_f32p2vlx1b_1x8vl_sme_mla.
KLEIDIAI = {
    ("GEMM", 32, 32, 32): (679, 132),
    ("GEMM", 100, 100, 100): (19_044, 6_464),
    ("GEMM", 256, 256, 256): (170_380, 65_792),
    ("GEMV", 1, 256, 256): (11_159, 0),
    ("GEMV", 1, 1024, 1024): (176_621, 0),
}


def count_example(example: str, m: int, n: int, k: int) -> Count:
    return count(TARGETS["sme"], *versus_plain(example, m, n, k))[0]


print(__doc__)
print(f"  {'':18}{'Ripple':>9}{'KleidiAI':>10}{'ratio':>7}"
      f"{'FMOPA':>9}{'KleidiAI':>10}")
for case, (instructions, products) in KLEIDIAI.items():
    ours = count_example(*case)
    name = "{} {}x{}x{}".format(*case)
    print(f"  {name:18}{ours.instructions:9,}{instructions:10,}"
          f"{ours.instructions / instructions:6.2f}x"
          f"{ours.outer_products:9,}{products:10,}", flush=True)

shallow, deep = (count_example("GEMM", 32, 32, k) for k in (32, 96))
print("  Stack accesses for each k of the GEMM: "
      f"{(deep.stack_accesses - shallow.stack_accesses) / 64:g}")
