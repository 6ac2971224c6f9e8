"""Branchy code with -fpssa-roundtrip against Clang's, both at -O2, timed."""

import subprocess

from measure import BENCH, build
from run_everywhere import execute
from targets import BUILD, TARGETS

print(__doc__, flush=True)
timer = build(TARGETS["sse2"], [BENCH / "pssa_speed.c"])
# Two libraries, so that the linker cannot merge their template instances.
libraries = [timer.with_name(name) for name in ("round-trip.so", "clang.so")]
flags = ["-O2", "-shared", "-fPIC", "-fvisibility=hidden", "-Wl,-Bsymbolic",
         "-fuse-ld=lld", str(BENCH / "pssa_workloads.cpp"), "-o"]
execute([BUILD / "bin/lanewise-c++", "-fpssa-roundtrip",
         "-fno-supervectorize", *flags, libraries[0]])
execute(["clang++-22", *flags, libraries[1]])
subprocess.run([timer, *libraries], check=True)
