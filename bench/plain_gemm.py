"""GEMM written plainly and with the SME library: instructions, not times."""

from icount import count
from measure import EXAMPLES, versus_plain
from targets import TARGETS


def instructions(kernel: str, size: int) -> int:
    (driver, _), flags = versus_plain("GEMM", size, size, size)
    sources = [driver, EXAMPLES / kernel]
    return count(TARGETS["sme"], sources, flags)[0].instructions


print(__doc__)
print(f"  {'':10}{'plain':>10}{'library':>10}{'ratio':>7}")
for size in (32, 100, 256):
    plain, library = (instructions(kernel, size)
                      for kernel in ("plain_gemm.c", "sme_gemm.c"))
    print(f"  {size:4} cubed{plain:10,}{library:10,}{plain / library:6.2f}x",
          flush=True)
