"""Ripple's threads against one thread and against OpenMP, in wall time."""

import os
import subprocess

from measure import BENCH, build, widest_native_target

print(__doc__, flush=True)
# Without fused operations, the scalar reference gives exactly the same image.
program = build(widest_native_target(), [BENCH / "threads.c"], "-fopenmp",
                "-ffp-contract=off", "-fno-supervectorize")
# OpenMP's idle threads would poll for 200 ms, into the next run.
subprocess.run([program], env=dict(os.environ, KMP_BLOCKTIME="1"), check=True)
