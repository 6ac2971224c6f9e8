"""Builds a self-checking program for each target and level, and runs it.

Arguments that are not listed here go to the compiler.
"""

import argparse
import functools
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path

from targets import IN_CI, TARGETS, Argument, Target, select

TIME_LIMIT_SECONDS = 300
TIMED_OUT = 124
SHOWN_CHARACTERS = 2000


class Failure(Exception):
    """A command failed. The text has the command and what it printed."""


def run(command: Sequence[Argument]) -> subprocess.CompletedProcess[str]:
    """Captures both streams. Raises Failure unless the command succeeds."""
    line = shlex.join(map(str, command))
    # `timeout` also ends what the command started, such as a hung compiler.
    done = subprocess.run(["timeout", str(TIME_LIMIT_SECONDS), *command],
                          stdin=subprocess.DEVNULL, capture_output=True,
                          text=True, errors="replace")
    if done.returncode == TIMED_OUT:
        raise Failure(f"{line}\ndid not end in time")
    if done.returncode:
        raise Failure(f"{line}\n{done.stdout[-SHOWN_CHARACTERS:]}"
                      f"{done.stderr}exit status {done.returncode}")
    return done


def execute(command: Sequence[Argument]) -> str:
    """Returns what the command prints, or raises Failure."""
    return run(command).stdout


def build_and_run(target: Target, sources: Sequence[Argument],
                  flags: Sequence[Argument] = ()) -> list[str]:
    """Returns the output of each run, or raises Failure.

    A program that this machine cannot run is still built.
    """
    with tempfile.TemporaryDirectory() as directory:
        program = Path(directory) / target.name
        execute(target.build_command(sources, program, flags))
        if not (reason := target.why_not_runnable()):
            return [execute(run) for run in target.run_commands(program)]
    # CI can install an emulator, but it cannot choose its CPU.
    if IN_CI and target.architecture != "x86_64":
        raise Failure(f"CI may not skip {target.name}: {reason}")
    print(f"SKIP {target.name}: {reason}", file=sys.stderr)
    return []


def compare(output: str, expected: str) -> None:
    """Raises Failure, with the first line that differs for each kernel."""
    differences: dict[str, str] = {}
    for got, want in zip_longest(output.splitlines(), expected.splitlines(),
                                 fillvalue=""):
        if got != want:
            differences.setdefault(want.partition(" ")[0],
                                   f"\n   got {got}\nwanted {want}")
    if differences:
        raise Failure("".join(differences.values()))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("source", type=Path)
    parser.add_argument("--targets", default="all",
                        help="names or groups, such as x86,neon,sme")
    parser.add_argument("--levels", default="0,2", help="such as 0,2,s")
    parser.add_argument("--like-sequential", action="store_true",
                        help="expect the output of a build with -DSEQUENTIAL")
    options, flags = parser.parse_known_args()

    @functools.cache
    def sequential(reference: str) -> str:
        return build_and_run(TARGETS[reference], [options.source],
                             ["-DSEQUENTIAL", *flags])[0]

    status = 0
    for target in select(options.targets.split(",")):
        for level in options.levels.split(","):
            try:
                for output in build_and_run(target, [options.source],
                                            [f"-O{level}", *flags]):
                    if options.like_sequential:
                        # There, `long` and pointers are shorter.
                        compare(output, sequential(
                            "wasm" if target.is_wasm else "sse2"))
                    else:
                        print(output, end="")
            except Failure as failure:
                print(f"FAIL {target.name} -O{level}: {failure}\n",
                      file=sys.stderr)
                status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
