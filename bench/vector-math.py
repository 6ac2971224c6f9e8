"""The math functions against glibc's libmvec and ISPC's default library."""

import sys
from collections import defaultdict
from statistics import geometric_mean

from measure import BENCH, build, options
from run_everywhere import execute
from targets import BUILD
from versions import MACHINES, PEERS, Machine, install_peers, make

SOURCES = BENCH / "math"
RIVALS = ("scalar", "libmvec", "ISPC")
# By how many registers wide they are. ISPC gets the best for each function.
ISPC_TARGETS = {
    "avx512": {1: "avx512skx-i32x16", 2: "avx512skx-i16x32",
               4: "avx512skx-i8x64"},
    "avx2": {1: "avx2-i32x8", 2: "avx2-i32x16", 4: "avx2-i8x32"}}
LARGEST_ERROR = 4


def measure(machine: Machine) -> None:
    objects = [
        make(BUILD / f"bench/math/{target}.o",
             [PEERS / "bin/ispc", "-O3", "--pic", "--wno-perf",
              f"--target={target}", f"-DWIDTH={width}",
              SOURCES / "functions.ispc"], sorted(SOURCES.glob("functions.*")))
        for width, target in ISPC_TARGETS[machine.target.name].items()]
    program = build(machine.target, [SOURCES / "time.cpp", *objects],
                    "-std=c++20", "-rdynamic", "-I", BENCH)

    # By function and maker: nanoseconds for an element, and the error.
    runs: dict[str, dict[str, list[tuple[float, float]]]] = defaultdict(
        lambda: defaultdict(list))
    for line in execute([program, options().only]).splitlines():
        function, maker, nanoseconds, ulp = line.split()
        runs[function][maker].append((float(nanoseconds), float(ulp)))

    print(f"\n{machine.title}: nanoseconds for an element, each rival's time "
          "over that, and the largest errors in ULP")
    print(f"  {'':8}" + "".join(f"{maker:>9}{'ULP':>9}"
                                for maker in ("Ripple", *RIVALS)))
    ratios = defaultdict(list)
    for function, makers in runs.items():
        time, error = min(makers["Ripple"])
        if error > LARGEST_ERROR:
            sys.exit(f"{function} is wrong by {error} ULP")
        line = f"  {function:8}{time:9.3f}{error:9.1f}"
        for rival in RIVALS:
            theirs, error = min(makers[rival])
            ratios[rival, function.endswith("f")].append(theirs / time)
            line += f"{theirs / time:9.2f}{error:9.1f}"
        print(line)
    for title, is_float in (("floats", True), ("doubles", False)):
        if (RIVALS[0], is_float) in ratios:
            print(f"  {'geometric mean, ' + title:26}" + "".join(
                f"{geometric_mean(ratios[rival, is_float]):9.2f}{'':9}"
                for rival in RIVALS).rstrip())


print(__doc__, flush=True)
install_peers()
for name in ISPC_TARGETS:
    if not MACHINES[name].target.why_not_runnable():
        measure(MACHINES[name])
