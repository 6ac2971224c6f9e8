"""Application kernels' speed over Clang's, at -O3 -march=native, timed."""

import re

from measure import BENCH, options
from rivals import Suite, chosen, report, work_directory

DIRECTORY = BENCH / "applications"
WORKLOADS = DIRECTORY / "workloads.cpp"

print(__doc__, flush=True)
suite = Suite(work_directory("applications"), sorted(DIRECTORY.glob("*.c")),
              chosen(re.findall(r"^WORKLOAD\((\w+)", WORKLOADS.read_text(),
                                re.M)), WORKLOADS)
report(suite.time(), apart="mandelbrot")
# Flags that name a CPU are for this machine alone.
if not (options().no_arm
        or any(flag.startswith("-march=") for flag in options().flags)):
    print("\nClang's instruction counts over Lanewise's, under QEMU.")
    report(suite.count(["neon", "sve256", "sve512"]), apart="mandelbrot")
