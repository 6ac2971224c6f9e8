"""The kernels of bench/spmd under Node, as speed over Clang's scalar source.

Ripple has the best of blocks of 4, 8 and 16 floats.
"""

import re
from pathlib import Path
from statistics import geometric_mean

from measure import BENCH, options
from run_everywhere import build_and_run
from targets import TARGETS
from versions import SUITE, Machine, Version

WASM = TARGETS["wasm"]
MACHINE = Machine("WebAssembly", WASM, (*WASM.flags, "-fno-exceptions",
                                        "-Wno-ignored-pragmas"), 4)


def speedup(kernel: Path, language: str, width: str = "") -> float:
    objects = [Version(kernel, "scalar", MACHINE).build(),
               Version(kernel, language, MACHINE, width).build()]
    [output] = build_and_run(
        WASM, [SUITE / "in_one.cpp", kernel / "workload.cpp", *objects],
        ["-std=c++20", "-I", SUITE, "-I", BENCH])
    scalar, other = map(float, output.split())
    return scalar / other


print(__doc__)
print(f"  {'':16}{'Ripple':>10}{'automatic':>10}")
rows = []
for kernel in sorted(path.parent for path in SUITE.glob("*/workload.cpp")):
    if re.fullmatch(options().only, kernel.name):
        rows.append((max(speedup(kernel, "Ripple", lanes)
                         for lanes in ("4", "8", "16")),
                     speedup(kernel, "automatic")))
        print("  {:16}{:10.2f}{:10.2f}".format(kernel.name, *rows[-1]),
              flush=True)
print(f"  {'geometric mean':16}" + "".join(
    f"{geometric_mean(column):10.2f}" for column in zip(*rows)))
