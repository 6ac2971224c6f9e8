"""One binary for every length, over a build for the machine's own length.

These are ratios of instruction counts under QEMU, without and with -flto.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from icount import count
from measure import BENCH, options, versus_plain
from rivals import Ratios, applications, report, work_directory
from targets import BUILD, TARGETS, VARIANTS, Argument, Target
from versions import KERNEL_FLAGS, SUITE

LINKS: list[list[str]] = [[], ["-flto"]]

Program = tuple[list[Argument], list[Argument]]
LENGTHS = (256, 512)


def at(target: Target, bits: int) -> Target:
    kind = "sme" if target.name == "streaming" else "sve"
    setting = f"{kind}-default-vector-length={bits // 8}"
    return replace(target, cpus=tuple(cpu for cpu in target.cpus
                                      if setting in cpu.split(",")))


def programs() -> Iterator[tuple[str, Target, Program, int]]:
    """With the index of the count that is the kernel's."""
    for example, sizes in (("GEMM", (100, 100, 100)),
                           ("GEMM_INT8", (100, 100, 100)),
                           ("GEMV", (1, 250, 250))):
        sources, flags = versus_plain(example, *sizes)
        yield example, VARIANTS["streaming"], ([*sources], flags), 0
    for source in sorted(SUITE.glob("*/ripple.cpp")):
        kernel = source.parent
        scalar = work_directory("lengths") / f"{kernel.name}.cpp"
        scalar.write_text(f'#define {kernel.name} scalarVersion\n'
                          f'#include "{kernel}/scalar.cpp"\n')
        other = scalar.with_suffix(".ripple.cpp")
        other.write_text(f'#define {kernel.name} otherVersion\n'
                         f'#include "{source}"\n')
        yield kernel.name, TARGETS["sve"], (
            [SUITE / "count.cpp", kernel / "workload.cpp", scalar, other],
            [*KERNEL_FLAGS, "-std=c++20", "-I", SUITE, "-I", BENCH,
             "-DLANES=(2 * ripple_native_lanes(float))"]), 1


def ratio(target: Target, program: Program, index: int, bits: int,
          *more: str) -> float:
    sources, flags = program
    kind = "streaming-" if target.name == "streaming" else ""
    lengths: list[list[str]] = [[], [f"-msve-{kind}vector-bits={bits}"]]
    own, fixed = (
        count(at(target, bits), sources, [*flags, *more, *length])[index]
        for length in lengths)
    return own.instructions / fixed.instructions


print(__doc__)
print(f"  {'':16}" + "".join(f"{bits:>8}{'-flto':>8}" for bits in LENGTHS))
for name, target, program, index in programs():
    if re.fullmatch(options().only, name):
        print(f"  {name:16}" + "".join(
            f"{ratio(target, program, index, bits, *more):8.3f}"
            for bits in LENGTHS for more in LINKS), flush=True)

print("\nPlain code, likewise.")
suite = applications()
plain: Ratios = {name: {} for name in suite.kernels}
for bits in LENGTHS:
    driver: list[Argument] = [BUILD / "bin/lanewise-cc", "-ffp-contract=off"]
    target = at(TARGETS["sve"], bits)
    found = suite.count_builds(
        [suite.compile("Any", driver, target),
         suite.compile("Fixed", driver, TARGETS[f"sve{bits}"])], target)
    for name in suite.kernels:
        plain[name][str(bits)] = found.get(name)
report(plain)
