"""The GEMV example against OpenBLAS on one thread, timed."""

import os
import subprocess

from measure import BENCH, EXAMPLES, build, options, widest_native_target

sizes = [1, 2, 4, 8, 16] + ([24, 32, 40] if options().large else [])

# Settings in the user's environment could hold OpenBLAS to slower kernels.
environment = dict(os.environ, OPENBLAS_NUM_THREADS="1")
environment.pop("OPENBLAS_CORETYPE", None)
environment.pop("OPENBLAS_L2_SIZE", None)

print(__doc__, flush=True)
program = build(widest_native_target(),
                [BENCH / "gemv.c", EXAMPLES / "gemv.c"], "-lopenblas")
for size in sizes:
    subprocess.run([program, str(size * 1024)], env=environment, check=True)
