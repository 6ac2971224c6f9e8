"""Application kernels' speed over Clang's, at -O3 -march=native, timed."""

from measure import options
from rivals import applications, report
from targets import TARGETS, select

print(__doc__, flush=True)
suite = applications()
report(suite.time(), apart="mandelbrot")
# Flags that name a CPU are for this machine alone.
if not (options().no_arm
        or any(flag.startswith("-march=") for flag in options().flags)):
    print("\nClang's instruction counts over Lanewise's, under QEMU.")
    report(suite.count(select(["neon", "sve256", "sve512"])),
           apart="mandelbrot")
    report(suite.count(TARGETS["rvv"].on_each_cpu()), apart="mandelbrot")
