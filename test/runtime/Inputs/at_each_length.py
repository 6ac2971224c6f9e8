"""Checks that a program passes at the given streaming lengths, else traps."""

import resource
import signal
import subprocess
import sys

from targets import find_qemu

program, *passing = sys.argv[1:]
qemu = find_qemu()
assert qemu
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
for bits in (256, 512, 1024):
    cpu = f"max,sme-default-vector-length={bits // 8}"
    status = subprocess.call([qemu.path, "-cpu", cpu, program])
    wanted = 0 if str(bits) in passing else -signal.SIGTRAP
    assert status == wanted, f"status {status} at {bits} bits"
