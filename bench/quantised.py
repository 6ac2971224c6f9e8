"""Quantised kernels' speed over x86 intrinsics, in three spellings, timed."""

import subprocess

from measure import BENCH, build
from rivals import NATIVE
from targets import TARGETS

print(__doc__, flush=True)
AVX2 = TARGETS["avx2"]
if reason := AVX2.why_not_runnable():
    print(f"  skipped: {reason}")
else:
    for target in (NATIVE, AVX2):
        print(f"{target.name}:", flush=True)
        sources = sorted((BENCH / "quantised").glob("*.c"), reverse=True)
        subprocess.run([build(target, sources, "-mpclmul", "-I", BENCH)],
                       check=True)
