"""Takes other people's programs through Predicated SSA, and runs them.

The programs come from Debian's gcc-12-source and csmith. Each is built in some
of these ways, and must do what it does when Clang alone builds it:

    O0, O2   with -fpssa-roundtrip at that level
    shuffle  with locals in registers, and its items moved at random
"""

import argparse
import itertools
import re
import signal
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from targets import BUILD, Argument

WAYS = ("O0", "O2", "shuffle")
DRIVER = BUILD / "bin/lanewise-cc"
OPT = ("opt", f"-load-pass-plugin={BUILD}/lib/lanewise/LanewiseOpt-22.so")
LINK = ("-fuse-ld=lld", "-lm")

GCC_SOURCE = "/usr/src/gcc-12/gcc-12.2.0-dfsg.tar.xz"
GCC_TESTS = "gcc-12.2.0/gcc/testsuite/gcc.c-torture/execute"
# Those of a test's own options that change what the program means.
GCC_OPTIONS = re.compile(r"-f(?:wrapv|no-strict-\w+|gnu89-inline|no-builtin"
                         r"|no-common|signed-char)\b(?!-)|-std=\w+")
# These depend on what any optimizer may change, and are not shuffled.
FRAGILE = {
    "20000603-1": "reads one struct through the type of another",
    "20010122-1": "follows frame pointers",
    "pr60003": "changes a local that is not volatile after setjmp",
}
CSMITH = ("csmith", "--max-funcs", "4", "--max-block-depth", "4")


class Failure(Exception):
    pass


def run(command: Sequence[Argument], seconds: float = 60,
        cwd: Path | None = None) -> subprocess.CompletedProcess[str]:
    """The limit is on processor time, so a busy machine changes nothing."""
    try:
        return subprocess.run(
            command, capture_output=True, errors="replace", cwd=cwd,
            preexec_fn=lambda: signal.setitimer(signal.ITIMER_PROF, seconds),
            check=True)
    except subprocess.CalledProcessError as error:
        raise Failure(f"{error}\n{error.stderr[-2000:]}") from None


class Program:
    """A C program, of which the first source is the one that is shuffled."""

    def __init__(self, sources: Sequence[Path], flags: Sequence[str],
                 work: Path) -> None:
        self.sources = sources
        self.flags = ["-Wno-everything", *flags]
        self.work = work
        self.binary = work / "program"

    def run_plain(self, way: str, seconds: float) -> str:
        level = "-O2" if way == "O2" else "-O0"
        run(["clang", level, *self.flags, *self.sources, *LINK,
             "-o", self.binary])
        return run([self.binary], seconds, self.work).stdout

    def run_converted(self, way: str, seed: int, remarks: Counter[str]) -> str:
        if way == "shuffle":
            code = self.work / "program.bc"
            # -O1 brings alias metadata and lifetime markers.
            run(["clang", "-O1", "-Xclang", "-disable-llvm-passes", "-c",
                 "-U__OPTIMIZE__", "-emit-llvm", *self.flags, self.sources[0],
                 "-o", code])
            run([*OPT, f"-passes=function(sroa),pssa-shuffle<{seed}>", code,
                 "-o", code])
            run(["clang", *self.flags, code, *self.sources[1:], *LINK,
                 "-o", self.binary])
        else:
            said = run([DRIVER, f"-{way}", "-fpssa-roundtrip", "-Rpass=pssa",
                        "-Rpass-missed=pssa", *self.flags, *self.sources,
                        *LINK, "-o", self.binary]).stderr
            remarks.update(re.findall(r"\[-R(pass\S*)=pssa\]", said))
        return run([self.binary], cwd=self.work).stdout


def unpack_torture() -> Path:
    tests = BUILD / "torture"
    if not tests.exists():
        with tempfile.TemporaryDirectory(dir=BUILD) as staging:
            run(["tar", "-xf", GCC_SOURCE, "-C", staging, GCC_TESTS], 600)
            if not tests.exists():
                Path(staging, GCC_TESTS).rename(tests)
    return tests


def torture_program(test: Path, work: Path) -> Program:
    sources = [test]
    if test.parent.name == "builtins":
        sources += [test.with_stem(test.stem + "-lib"),
                    test.parent / "lib/main.c"]
    directives = re.findall(r"dg-(?:additional-)?options.*",
                            test.read_text(errors="replace"))
    return Program(sources, GCC_OPTIONS.findall(" ".join(directives)), work)


def torture(every: int, work: Path, tally: Counter[str]) -> None:
    tests = [test for test in sorted(unpack_torture().rglob("*.c"))
             if test.parent.name != "lib" and not test.stem.endswith("-lib")]
    for seed, test in enumerate(tests[::every]):
        program = torture_program(test, work)
        for way in WAYS[:-1] if test.stem in FRAGILE else WAYS:
            try:
                program.run_converted(way, seed, tally)
                tally["passed"] += 1
            except Failure as failure:
                try:
                    program.run_plain(way, 60)
                except Failure:
                    tally["skipped"] += 1
                else:
                    tally["failed"] += 1
                    print(f"{test}, {way}: {failure}", flush=True)


def csmith(count: int, work: Path, tally: Counter[str]) -> None:
    source = work / "random.c"
    program = Program([source], ["-I/usr/include/csmith"], work)
    for seed in itertools.count(1):
        if tally["passed"] + tally["failed"] == count:
            return
        if tally["skipped"] > count + 10:
            raise Failure("Clang alone cannot run Csmith's programs")
        run([*CSMITH, "--seed", str(seed), "-o", source], cwd=work)
        try:
            # Some of the programs never end.
            wanted = program.run_plain("O0", 0.1)
        except Failure:
            tally["skipped"] += 1
            continue
        way = WAYS[seed % len(WAYS)]
        try:
            if (got := program.run_converted(way, seed, tally)) != wanted:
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
