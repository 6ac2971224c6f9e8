"""Builds one binary per architecture and level, and runs it on several CPUs.

Its argument says what the CPU has: 0 for the baseline, 1 for AVX2 or SVE, and
2 for AVX-512 or SVE2.
"""

import sys
import tempfile
from pathlib import Path

from run_everywhere import execute
from targets import TARGETS, find_qemu

source, *flags = sys.argv[1:]

x86 = [(["qemu-x86_64", "-cpu", "Nehalem"], 0),
       (["qemu-x86_64", "-cpu", "SandyBridge"], 0),
       (["qemu-x86_64", "-cpu", "Haswell"], 1)]
# QEMU has no AVX-512.
if not TARGETS["avx512"].why_not_runnable():
    x86.append(([], 2))
arm = [([find_qemu().path, "-cpu", cpu], level) for cpu, level in (
    ("cortex-a72", 0), ("neoverse-n1", 0), ("a64fx", 1), ("max", 2))]

with tempfile.TemporaryDirectory() as directory:
    program = Path(directory) / "program"
    for name, machines, extra in (("sse2", x86, ["-fopenmp"]),
                                  ("neon", arm, [])):
        for optimization in ("-O0", "-g"), ("-O2",):
            execute(TARGETS[name].build_command(
                [source], program, [*optimization, *flags, *extra]))
            for emulator, level in machines:
                execute([*emulator, program, str(level)])
