"""Branchy code with -fpssa-roundtrip against Clang's, both at -O2, timed."""

from statistics import geometric_mean

from real_libraries import compile_both, speeds

print(__doc__, flush=True)
ratios: dict[str, float] = {}
for name in ("stb", "libstdc++"):
    ratios |= speeds(*compile_both(
        name, ["-O2"], ["-fpssa-roundtrip", "-fno-supervectorize"]))
for workload, ratio in ratios.items():
    print(f"  {workload:24}{ratio:6.3f}x")
print(f"  {'geometric mean':24}{geometric_mean(ratios.values()):6.3f}x "
      "of Clang's speed")
