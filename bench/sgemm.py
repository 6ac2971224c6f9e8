"""The SGEMM example against OpenBLAS on one thread, timed."""

import subprocess

from measure import (BENCH, EXAMPLES, build, openblas_environment,
                     widest_native_target)

print(__doc__, flush=True)
program = build(widest_native_target(),
                [BENCH / "sgemm.c", EXAMPLES / "sgemm.c"], "-lopenblas")
subprocess.run([program, *"32 100 256 512 1024 2048".split()],
               env=openblas_environment(), check=True)
