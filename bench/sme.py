"""The examples on 512-bit SME, against Arm's assembly or plain loops.

On a machine with that SME they are timed. Elsewhere their instructions are
counted under QEMU, and compared with the counts of KleidiAI 1.30.
"""

import re
from dataclasses import dataclass
from pathlib import Path

from icount import count
from measure import BENCH, options, time_versus_plain, versus_plain
from targets import Argument, Target, select


@dataclass(frozen=True)
class Case:
    name: str
    example: str
    sizes: tuple[int, int, int]
    # The instructions of the kernel that docs/performance.md names.
    kleidiai: int
    # The most that Lanewise aims to execute, as a multiple of those.
    goal: float | None = None
    target: str = "sme"
    flags: tuple[str, ...] = ()

    def label(self) -> str:
        return "{:21}{:12}".format(self.name, "x".join(map(str, self.sizes)))

    def program(self) -> tuple[list[Path], list[Argument]]:
        sources, flags = versus_plain(self.example, *self.sizes)
        return sources, [*flags, *self.flags]


SMALL, RAGGED, LARGE = ((size, size, size) for size in (32, 100, 256))
WIDE = (1, 1024, 1024)
CASES = [
    Case("FP32 GEMM", "GEMM", SMALL, 679),
    Case("FP32 GEMM", "GEMM", RAGGED, 19_044, 1.05),
    Case("FP32 GEMM", "GEMM", LARGE, 170_380, 1.00),
    Case("FP32 GEMM, no SVE", "GEMM", LARGE, 170_380, 1.00, "nosve"),
    Case("INT8 GEMM", "GEMM_INT8", RAGGED, 12_358),
    Case("INT8 GEMM", "GEMM_INT8", LARGE, 80_526, 1.08),
    Case("GEMV, 1 panel", "GEMV", WIDE, 176_621, 1.15, flags=("-DPANELS=1",)),
    Case("GEMV, 4 panels", "GEMV", WIDE, 176_621, 0.95),
    Case("FP32 GEMM, SME2", "GEMM", LARGE, 108_685, 1.15, "sme2"),
    Case("INT8 GEMM, SME2", "GEMM_INT8", LARGE, 45_327, 1.00, "sme2"),
    Case("GEMV, 4 panels, SME2", "GEMV", WIDE, 88_367, 0.85, "sme2"),
]


def counted(case: Case, target: Target) -> str:
    ours = count(target, *case.program())[0].instructions
    ratio = ours / case.kleidiai
    text = f"{ours:7,} instructions, KleidiAI {case.kleidiai:7,}: {ratio:.2f}x"
    if case.goal:
        verdict = "met" if ratio <= case.goal else "MISSED"
        text += f", goal {case.goal:.2f}x {verdict}"
    return text


def timed(case: Case, target: Target) -> str:
    speedup, seconds = time_versus_plain(target, *case.program())
    m, n, k = case.sizes
    return (f"{seconds * 1e6:9.2f} us, {2e-9 * m * n * k / seconds:7.1f} "
            f"Gop/s, {speedup:.1f}x plain loops")


def measure(case: Case) -> str:
    [target] = select([case.target])
    if hardware := target.on_hardware():
        return timed(case, hardware)
    if reason := target.why_not_runnable():
        return f"skipped: {reason}"
    return counted(case, target)


def nibbles() -> str:
    """KleidiAI's inner loop takes 22 instructions for 1,024 weights."""
    [target] = select(["sme2"])
    if reason := target.why_not_runnable():
        return f"skipped: {reason}"
    counts = count(target, [BENCH / "nibble_gemv.c"], ["-O3"])
    return ", ".join(f"{own.instructions:,}" for own in counts) + (
        f" instructions, KleidiAI's inner loop alone {22 * 1024:,}")


if __name__ == "__main__":
    print(__doc__)
    for case in CASES:
        if re.search(options().only, case.name):
            print(f"  {case.label()}{measure(case)}", flush=True)
    if re.search(options().only, name := "4-bit GEMV, SME2"):
        print(f"  {name:21}{'1x1024x1024':12}{nibbles()}")
