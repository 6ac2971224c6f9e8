"""One binary for RISC-V V, against intrinsics on groups of eight registers.

These are instruction counts under QEMU, with their ratios to the intrinsics'.
"""

from icount import count
from measure import BENCH, FLAGS
from targets import TARGETS

KERNELS = ["GEMV, 256x250", "dot, 4,099", "if (x > 0) y += x"]

print(__doc__)
for target in TARGETS["rvv"].on_each_cpu():
    counts = iter(count(target, [BENCH / "riscv.c"], FLAGS))
    print(f"  {target.name:20}{'intrinsics':>10}{'Ripple':>14}{'plain':>14}")
    for name, by_hand, *ours in zip(KERNELS, counts, counts, counts):
        print(f"  {name:20}{by_hand.instructions:10,}" + "".join(
            f"{own.instructions:9,}"
            f"{own.instructions / by_hand.instructions:5.2f}" for own in ours))
