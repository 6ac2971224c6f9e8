"""Runs a program at every SVE or streaming length.

At the lengths that are listed it must pass. At the others it must stop, and
say what it needs and what the machine has.
"""

import argparse
import resource
import signal
import subprocess

from targets import find_qemu

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("kind", choices=["sve", "sme"])
parser.add_argument("program")
parser.add_argument("passing", type=int, nargs="*")
parser.add_argument("--needs", default="", help="the flag's value, as in 256+")
parser.add_argument("--argument", action="append", default=[])
options = parser.parse_args()

name, flag = {"sve": ("SVE", "-msve-vector-bits"),
              "sme": ("streaming", "-msve-streaming-vector-bits")
              }[options.kind]
needs = options.needs.rstrip("+") + " bits"
if options.needs.endswith("+"):
    needs += " or more"
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
for bits in (128, 256, 512, 1024, 2048):
    cpu = f"max,sme_fa64=off,{options.kind}-default-vector-length={bits // 8}"
    done = subprocess.run(
        [find_qemu().path, "-L", "/usr/aarch64-linux-gnu", "-cpu", cpu,
         options.program, *options.argument], capture_output=True, text=True)
    passes = not options.needs or bits in options.passing
    assert done.returncode == (0 if passes else -signal.SIGTRAP), done
    assert passes or done.stderr.startswith(
        f"lanewise: this code needs {name} vectors of {needs} "
        f"({flag}={options.needs}), but this machine's have {bits} bits\n"
    ), done
