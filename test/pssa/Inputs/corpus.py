"""Takes other people's programs through Predicated SSA, and runs them.

The programs come from Debian's gcc-12-source and csmith. Each is built in some
of these ways, and must do what it does when Clang alone builds it:

    O0, O2   with -fpssa-roundtrip at that level
    shuffle  with locals in registers, and its items moved at random
"""

import argparse
import itertools
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

import corpora
from corpora import Program, run
from run_everywhere import Failure
from targets import BUILD

WAYS = ("O0", "O2", "shuffle")
DRIVER = BUILD / "bin/lanewise-cc"
OPT = ("opt", f"-load-pass-plugin={BUILD}/lib/lanewise/LanewiseOpt-22.so")

# These depend on what any optimizer may change, and are not shuffled.
FRAGILE = {
    "20000603-1": "reads one struct through the type of another",
    "20010122-1": "follows frame pointers",
    "pr60003": "changes a local that is not volatile after setjmp",
}


def run_plain(program: Program, way: str, seconds: float) -> str:
    program.build("clang", "-O2" if way == "O2" else "-O0")
    return program.output(seconds)


def run_converted(program: Program, way: str, seed: int,
                  remarks: Counter[str]) -> str:
    if way == "shuffle":
        code = program.work / "program.bc"
        # -O1 brings alias metadata and lifetime markers.
        run(["clang", "-O1", "-Xclang", "-disable-llvm-passes", "-c",
             "-U__OPTIMIZE__", "-emit-llvm", *program.flags,
             program.sources[0], "-o", code])
        run([*OPT, f"-passes=function(sroa),pssa-shuffle<{seed}>", code,
             "-o", code])
        program.build("clang", first=code)
    else:
        said = program.build(DRIVER, f"-{way}", "-fpssa-roundtrip",
                             "-Rpass=pssa", "-Rpass-missed=pssa").stderr
        remarks.update(re.findall(r"\[-R(pass\S*)=pssa\]", said))
    return program.output()


def torture(every: int, work: Path, tally: Counter[str]) -> None:
    for seed, test in enumerate(corpora.gcc_tests(corpora.TORTURE)[::every]):
        program = corpora.gcc_program(test, work)
        for way in WAYS[:-1] if test.stem in FRAGILE else WAYS:
            try:
                run_converted(program, way, seed, tally)
                tally["passed"] += 1
            except Failure as failure:
                try:
                    run_plain(program, way, 60)
                except Failure:
                    tally["skipped"] += 1
                else:
                    tally["failed"] += 1
                    print(f"{test}, {way}: {failure}", flush=True)


def csmith(count: int, work: Path, tally: Counter[str]) -> None:
    for seed in itertools.count(1):
        if tally["passed"] + tally["failed"] == count:
            return
        if tally["skipped"] > count + 10:
            raise Failure("Clang alone cannot run Csmith's programs")
        program = corpora.csmith_program(seed, work)
        try:
            wanted = run_plain(program, "O0", corpora.CSMITH_SECONDS)
        except Failure:
            tally["skipped"] += 1
            continue
        way = WAYS[seed % len(WAYS)]
        try:
            if (got := run_converted(program, way, seed, tally)) != wanted:
                raise Failure(f"{got.strip()}, not {wanted.strip()}")
            tally["passed"] += 1
        except Failure as failure:
            tally["failed"] += 1
            print(f"seed {seed}, {way}: {failure}", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    corpus = parser.add_mutually_exclusive_group(required=True)
    corpus.add_argument("--torture-every", type=int, metavar="N")
    corpus.add_argument("--csmith", type=int, metavar="COUNT")
    arguments = parser.parse_args()

    tally: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as work:
        if arguments.csmith:
            csmith(arguments.csmith, Path(work), tally)
        else:
            torture(arguments.torture_every, Path(work), tally)

    functions = tally["pass"] + tally["pass-missed"]
    print(f"{tally['passed']} builds passed and {tally['failed']} failed; "
          f"{tally['skipped']} do not pass with Clang alone.\n"
          f"{tally['pass']} of {functions} functions were converted whole.")
    return bool(tally["failed"] or not functions
                or tally["pass"] < 0.99 * functions)


if __name__ == "__main__":
    sys.exit(main())
