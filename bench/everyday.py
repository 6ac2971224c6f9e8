"""Everyday loops' speed over Clang's, at -O3 -march=native, timed."""

import re

from measure import BENCH
from rivals import Suite, chosen, report, work_directory

DIRECTORY = BENCH / "everyday"
WORKLOADS = DIRECTORY / "workloads.cpp"
SOURCES: dict[str, list[str]] = {
    "library.cpp": ["-std=c++20"],
    "numbers.c": [],
    "openmp.c": ["-fopenmp-simd", "-w"],
    "samples.c": ["-fno-math-errno"]}

print(__doc__, flush=True)
report(Suite(work_directory("everyday"),
             [DIRECTORY / name for name in SOURCES],
             chosen(re.findall(r"^WORKLOAD\((\w+)", WORKLOADS.read_text(),
                               re.M)),
             WORKLOADS, source_flags=SOURCES).time())
