"""Runs GCC's tests of `omp simd`. Each must pass if it does with Clang."""

import argparse
import sys
import tempfile
from collections import Counter
from pathlib import Path

import corpora
from run_everywhere import Failure
from targets import BUILD, select

NATIVE = [target for target in select(["x86"])
          if not target.why_not_runnable()]
COSTS = [[], ["-fplugin-arg-lanewise-supervectorize-always"]]


def check(test, number, work):
    """Returns the outcome, or raises Failure."""
    program = corpora.gcc_program(test, work)
    is_cxx = test.suffix == ".C"
    flags = [*NATIVE[number % len(NATIVE)].flags, "-O2",
             "-fopenmp" if "libgomp" in test.parts else "-fopenmp-simd"]
    try:
        remarks = program.build(
            BUILD / "bin" / ("lanewise-c++" if is_cxx else "lanewise-cc"),
            *flags, *COSTS[number % 2], "-Rpass=supervectorize").stderr
        program.output()
    except Failure as failure:
        try:
            program.build("clang++-22" if is_cxx else "clang-22", *flags)
            program.output()
        except Failure:
            return "skipped"
        raise failure
    return "vectorized" if "remark:" in remarks else "passed"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every", type=int, default=1, metavar="N")
    every = parser.parse_args().every
    tally = Counter()
    with tempfile.TemporaryDirectory() as work:
        for number, test in list(enumerate(corpora.simd_tests()))[::every]:
            try:
                tally[check(test, number, Path(work))] += 1
            except Failure as failure:
                tally["failed"] += 1
                print(f"{test}: {failure}", flush=True)
    print(f"{tally['vectorized']} programs were vectorized and passed, "
          f"{tally['passed']} more passed, and {tally['failed']} failed. "
          f"{tally['skipped']} fail with Clang too.")
    return bool(tally["failed"] or not tally["vectorized"])


if __name__ == "__main__":
    sys.exit(main())
