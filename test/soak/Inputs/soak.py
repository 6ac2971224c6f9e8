"""Runs all the generators on fresh seeds, and reduces what fails.

A job's number decides its generator, its seeds, its machine and its flags.
"""

import argparse
import itertools
import os
import random
import re
import shlex
import sys
import tempfile
import time
import traceback
from collections import Counter
from concurrent.futures import FIRST_COMPLETED, ProcessPoolExecutor, wait
from pathlib import Path

from families import FAMILIES, machines
from run_everywhere import Failure
from targets import BUILD

SEEDS_PER_JOB = 100
REDUCING_SECONDS = 300


def complaint(family, seeds, text, target, flags):
    """None if all is well."""
    with tempfile.TemporaryDirectory() as work:
        try:
            family.check(seeds, text, target, flags, Path(work))
        except Failure as failure:
            return str(failure)
    return None


def crashes(report):
    return bool(re.search(r"Stack dump|fatal error: error in backend", report))


def without_lines(text, still_fails, deadline):
    """Drops runs of lines, from long ones to single ones, while it can."""
    lines = text.splitlines(keepends=True)
    length = len(lines)
    while length:
        length = length // 2 if length > 8 else length - 1
        start = len(lines) - length
        while length and start >= 0 and time.monotonic() < deadline:
            fewer = lines[:start] + lines[start + length:]
            depth = "".join(lines[start:start + length])
            if (depth.count("{") == depth.count("}")
                    and still_fails("".join(fewer))):
                lines = fewer
                start -= length
            else:
                start -= max(1, length // 2)
    return "".join(lines)


def reduce(family, seeds, target, flags, report):
    """Returns the seeds, the text and the report of a smaller failure."""
    # Each trial of a hang lasts until its timeout.
    deadline = time.monotonic() + REDUCING_SECONDS
    while len(seeds) > 1 and time.monotonic() < deadline:
        for half in seeds[:len(seeds) // 2], seeds[len(seeds) // 2:]:
            if again := complaint(family, half, family.text(half), target,
                                  flags):
                seeds, report = half, again
                break
        else:
            break

    def still_fails(text):
        again = complaint(family, seeds, text, target, flags)
        return (bool(again) and crashes(again) == crashes(report)
                and (crashes(again) or "error:" not in again))

    text = family.text(seeds)
    # Cutting a kernel that has a reference of its own would part the two.
    if crashes(report) or (family.is_own_reference and len(seeds) == 1):
        text = without_lines(text, still_fails, deadline)
    return seeds, text, report


def how_to_repeat(number, options):
    return "repeat it with " + shlex.join([
        "--first", str(number), "--count", "1",
        *[f"--only={options.only}"] * (options.only != ".*"),
        *[f"--flags={' '.join(options.flags)}"] * bool(options.flags)])


def job(number, options):
    """Returns the family's name, the programs that it tried, and any note."""
    chance = random.Random(number)
    families = [family for family in FAMILIES
                if re.fullmatch(options.only, family.name)]
    family = families[number % len(families)]
    target = chance.choice(family.targets(chance.choice(machines())))
    flags = [*family.flags(chance), *options.flags]
    first = number * SEEDS_PER_JOB
    seeds = range(first, first + family.count)
    report = complaint(family, seeds, family.text(seeds), target, flags)
    if not report:
        return family.name, len(seeds), None
    tried = len(seeds)
    seeds, text, report = reduce(family, seeds, target, flags, report)
    directory = options.output / str(number)
    directory.mkdir(parents=True, exist_ok=True)
    (directory / "reduced.c").write_text(text)
    (directory / "report.txt").write_text(report)
    return family.name, tried, (
        f"FAIL {family.name}, seed {seeds[0]}"
        f"{f', on {target.name}' * family.takes_target}: see {directory}, or "
        f"{how_to_repeat(number, options)}")


def guarded_job(number, options):
    """A fault of a generator must not end the run."""
    try:
        return job(number, options)
    except Exception:
        return "broken", 0, (f"FAIL {traceback.format_exc()}"
                             f"{how_to_repeat(number, options)}")


def main():
    parser = argparse.ArgumentParser(prog="./dev soak", description=__doc__)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--first", type=int, default=random.randrange(10**7),
                        help="the number of the first job; else a random one")
    parser.add_argument("--count", type=int, help="stop after so many jobs")
    parser.add_argument("--only", default=".*", metavar="REGEX",
                        help=", ".join(family.name for family in FAMILIES))
    parser.add_argument("--flags", type=str.split, default=[],
                        help="more for the compiler, where a family has flags")
    parser.add_argument("--output", type=Path, default=BUILD / "soak")
    options = parser.parse_args()
    if not any(re.fullmatch(options.only, each.name) for each in FAMILIES):
        parser.error("--only matches no generator")

    os.environ["LANEWISE_VERIFY"] = "1"
    print(f"The first job is {options.first}.", flush=True)
    machines()
    deadline = time.monotonic() + 60 * options.minutes
    numbers = itertools.islice(itertools.count(options.first), options.count)
    tally, failed, running = Counter(), 0, set()
    workers = len(os.sched_getaffinity(0))
    with ProcessPoolExecutor(workers) as pool:
        while True:
            if time.monotonic() < deadline:
                running |= {
                    pool.submit(guarded_job, number, options) for number in
                    itertools.islice(numbers, workers - len(running))}
            if not running:
                break
            done, running = wait(running, return_when=FIRST_COMPLETED)
            for name, tried, note in (each.result() for each in done):
                tally[name] += tried
                if note:
                    failed += 1
                    print(note, flush=True)
    print(", ".join(f"{tally[name]} {name}" for name in sorted(tally)))
    print(f"{tally.total()} programs were tried, and {failed} failed.")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
