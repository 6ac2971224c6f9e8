"""GEMM written plainly and with the SME library: instructions, not times."""

from icount import count
from measure import EXAMPLES, versus_plain
from targets import TARGETS


def instructions(target: str, kernel: str, size: int) -> int:
    (driver, _), flags = versus_plain("GEMM", size, size, size)
    sources = [driver, EXAMPLES / kernel]
    return count(TARGETS[target], sources, flags)[0].instructions


print(__doc__)
print(f"  {'':18}{'plain':>10}{'library':>10}{'ratio':>7}")
for target, size in [("sme", 32), ("sme", 100), ("sme", 256),
                     ("sve512", 100), ("neon", 100)]:
    plain, library = (instructions(target, kernel, size)
                      for kernel in ("plain_gemm.c", "sme_gemm.c"))
    print(f"  {target:8}{size:4} cubed{plain:10,}{library:10,}"
          f"{plain / library:6.2f}x", flush=True)
