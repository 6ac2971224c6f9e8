"""Real libraries at -O3 -march=native against Clang's build, timed."""

from statistics import geometric_mean

from measure import options
from real_libraries import NAMES, compile_both, speeds
from rivals import chosen

REMARKS = ["-Rpass=supervectorize|loop-vectorize", "-fno-caret-diagnostics"]

print(__doc__)
everything: list[float] = []
for name in chosen(NAMES):
    ours, clang = compile_both(
        name, ["-O3", "-march=native", *REMARKS, *options().flags],
        options().lanewise_flags)
    print(f"\n{name}: compiles in {ours.seconds:.1f} s, "
          f"{ours.seconds / clang.seconds:.2f} times Clang's time")
    print(f"  Clang vectorizes {clang.places('vectorized')} loops; Lanewise "
          f"{ours.places('vectorized')}, and packs statements in "
          f"{ours.places('packed')} places")
    ratios = speeds(ours, clang)
    for workload, ratio in ratios.items():
        print(f"  {workload:24}{ratio:6.2f}x")
    print(f"  {'Geometric mean':24}{geometric_mean(ratios.values()):6.2f}x",
          flush=True)
    everything += ratios.values()
print(f"\nAll {len(everything)} results are Clang's, at "
      f"{geometric_mean(everything):.2f} times its speed.")
