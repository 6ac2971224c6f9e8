"""Runs parts of sweep.cpp on each target, at -O0 and -O2."""

import argparse
import itertools
import sys
from pathlib import Path

from run_everywhere import Failure, build_and_run
from targets import select

SOURCE = Path(__file__).with_suffix(".cpp")
PARTS = 128


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--targets", default="all")
    parser.add_argument("--first", type=int, default=0,
                        help="the part to start from")
    parser.add_argument("--parts", type=int, default=PARTS,
                        help="how many each target and level gets")
    options = parser.parse_args()

    # The builds take turns, so that together they cover the most.
    parts = itertools.count(options.first)
    status = 0
    for target in select(options.targets.split(",")):
        for level in ("-O0", "-O2"):
            for part in itertools.islice(parts, options.parts):
                flags = [level, "-std=c++20", f"-DPARTS={PARTS}",
                         f"-DPART={part % PARTS}"]
                try:
                    build_and_run(target, [SOURCE], flags)
                except Failure as failure:
                    print(f"FAIL {target.name}: {failure}\n", file=sys.stderr)
                    status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
