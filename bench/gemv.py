"""The GEMV example against OpenBLAS on one thread, timed."""

import subprocess

from measure import (BENCH, EXAMPLES, build, openblas_environment, options,
                     widest_native_target)

sizes = [1, 2, 4, 8, 16] + ([24, 32, 40] if options().large else [])

print(__doc__, flush=True)
program = build(widest_native_target(),
                [BENCH / "gemv.c", EXAMPLES / "gemv.c"], "-lopenblas")
for size in sizes:
    subprocess.run([program, str(size * 1024)], env=openblas_environment(),
                   check=True)
