"""Runs a static program on one of QEMU's CPUs: on_cpu.py PROGRAM CPU."""

import subprocess
import sys

from targets import find_qemu

program, cpu = sys.argv[1:]
subprocess.run([find_qemu().path, "-cpu", cpu, program], check=True)
