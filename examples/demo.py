"""Runs the examples on every target, checks them, and prints how they do."""

from icount import count
from measure import time_versus_plain, versus_plain
from targets import TARGETS, Target


def describe(target: Target, example: str, m: int, n: int, k: int) -> str:
    if reason := target.why_not_runnable():
        return f"skipped: {reason}"
    program = versus_plain(example, m, n, k)
    if not target.emulated:
        speedup, _ = time_versus_plain(target, *program)
        return f"correct {speedup:6.1f}x faster"
    ours, plain = (each.instructions for each in count(target, *program))
    return (f"correct {plain / ours:6.1f}x fewer instructions: "
            f"{ours:,} for {plain:,}")


print("\nRipple against the same job as plain loops under Clang, at -O3.\n"
      "x86 and WebAssembly are timed. Arm and RISC-V are emulated, so "
      "their instructions are counted.")
print("\nexamples/gemv.c, 250 x 250")
for name, target in TARGETS.items():
    print(f"  {name:8}{describe(target, 'GEMV', 1, 250, 250)}", flush=True)
print("\nexamples/sme_gemm.c, 100 x 100 x 100")
print(f"  {'sme':8}{describe(TARGETS['sme'], 'GEMM', 100, 100, 100)}")
