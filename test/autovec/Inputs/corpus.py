"""Vectorizes whatever is legal in other people's programs, and runs them.

Each must do what it does when Clang alone builds it. One that gets no remark
must be the very object file that Clang makes, and is not run.
"""

import argparse
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

import corpora
from run_everywhere import Failure
from targets import BUILD, select

OURS = [BUILD / "bin/lanewise-cc", "-Rpass=supervectorize",
        "-Rpass-missed=supervectorize",
        "-fplugin-arg-lanewise-supervectorize-always"]
NATIVE = [target for target in select(["x86"])
          if not target.why_not_runnable()]


def succeeds(action, *arguments):
    try:
        action(*arguments)
    except Failure:
        return False
    return True


def check(program, number, checks_itself):
    """Returns the outcome, or raises Failure."""
    flags = [*NATIVE[number % len(NATIVE)].flags, f"-O{2 + number % 2}",
             "-ffp-contract=off"]
    code = program.work / "program.o"

    def compile_with(*compiler):
        return corpora.run([*compiler, *flags, *program.flags, "-c",
                            program.sources[0], "-o", code]).stderr

    def output(first, seconds):
        program.build("clang-22", *flags, first=first)
        return program.output(seconds)

    try:
        remarks = compile_with(*OURS)
    except Failure:
        if succeeds(compile_with, "clang-22"):
            raise
        return "skipped"
    if not re.search(r"\[-Rpass=supervectorize]|could never run", remarks):
        ours = code.read_bytes()
        compile_with("clang-22", "-Rpass=supervectorize")
        # The variants of `declare simd` come with no remark.
        if ours != code.read_bytes() and b"_ZGV" not in ours:
            raise Failure(f"{flags}: no remark, and yet not Clang's code")
        return "unchanged"
    if b"main\0" not in code.read_bytes() and len(program.sources) == 1:
        return "compiled"
    if checks_itself and succeeds(output, code, 10):
        return "passed"
    try:
        wanted = output(None, 10 if checks_itself else corpora.CSMITH_SECONDS)
    except Failure:
        return "compiled"
    if (got := output(code, 10)) != wanted:
        raise Failure(f"{flags}: {got.strip()}, not {wanted.strip()}")
    return "passed"


def programs(arguments, work):
    """Each one's name, a number that chooses its flags, and itself."""
    if arguments.corpus == "csmith":
        for seed in range(1, 2001)[arguments.first::arguments.every]:
            yield f"seed {seed}", seed, corpora.csmith_program(seed, work)
        return
    directory = corpora.VECT if arguments.corpus == "vect" else corpora.TORTURE
    tests = list(enumerate(corpora.gcc_tests(directory)))
    for number, test in tests[arguments.first::arguments.every]:
        yield test, number, corpora.gcc_program(test, work)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", choices=["vect", "torture", "csmith"])
    parser.add_argument("--every", type=int, default=1, metavar="N")
    parser.add_argument("--first", type=int, default=0, metavar="INDEX")
    arguments = parser.parse_args()

    tally = Counter()
    checks_itself = arguments.corpus != "csmith"
    with tempfile.TemporaryDirectory() as work:
        for name, number, program in programs(arguments, Path(work)):
            try:
                tally[check(program, number, checks_itself)] += 1
            except Failure as failure:
                tally["failed"] += 1
                print(f"{name}: {failure}", flush=True)

    print(f"{tally['passed']} programs were vectorized and passed, and "
          f"{tally['failed']} failed. {tally['compiled']} more were "
          f"vectorized but do not run with Clang either. {tally['unchanged']} "
          f"were unchanged, and Clang rejects {tally['skipped']}.")
    return bool(tally["failed"] or not tally["passed"])


if __name__ == "__main__":
    sys.exit(main())
