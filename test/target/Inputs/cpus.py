"""Compiles the tests' kernels and generated programs for many machines.

A machine is a CPU that Clang names, one for each distinct set of features, or
one of FLAGS. Each gets generated programs of its own.
"""

import argparse
import itertools
import random
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from run_everywhere import Failure, execute, run
from targets import BUILD, ROOT, SUPPORT

TESTS = ROOT / "test"
GENERATORS = [TESTS / directory / "Inputs" for directory in (
    "ripple/generated", "autovec", "autovec/statements")]
sys.path += map(str, GENERATORS)

import core  # noqa: E402
import loops  # noqa: E402
import nest_generator  # noqa: E402
import spmd  # noqa: E402
import statements  # noqa: E402

ALWAYS = "-fplugin-arg-lanewise-supervectorize-always"
CPU_FLAG = {"x86_64": "-march=", "aarch64": "-mcpu="}
FLAGS = {
    "x86_64": [
        "-mavx512f", "-mavx512bw", "-mavx512vl", "-mavx512vbmi2 -mavx512vl",
        "-mavx10.2", "-mavx2", "-march=x86-64-v3 -mprefer-vector-width=128",
        "-march=x86-64-v4 -mprefer-vector-width=512",
        "-march=sapphirerapids -mprefer-vector-width=128",
        "-march=sapphirerapids -mprefer-vector-width=512",
        "-march=znver4 -mprefer-vector-width=256",
        "-march=skylake -mno-gather",
        "-march=znver5 -mno-gather -mno-scatter"],
    "aarch64": [
        "-mstrict-align", "-march=armv9-a -mstrict-align",
        "-march=armv9-a -msve-vector-bits=256 -mstrict-align",
        "-mcpu=neoverse-v1 -msve-vector-bits=256",
        "-mcpu=neoverse-v2 -msve-vector-bits=128",
        "-mcpu=a64fx -msve-vector-bits=512",
        "-march=armv9.5-a+sve2p1 -msve-vector-bits=2048"]}
KERNEL_DIRECTORIES = ["ripple/loops", "lower/math", "block/narrow",
                      "ripple/calls", "ripple/api", "ripple/control",
                      "ripple/cxx", "ripple/locals", "lower/memory",
                      "ripple/generated", "autovec", "autovec/statements",
                      "target"]


def cpus(architecture):
    clang = ["clang-22", f"--target={architecture}-linux-gnu"]
    listing = run([*clang, "--print-supported-cpus"]).stderr
    by_features = {}
    for name in re.findall(r"^\t(\S+)$", listing, re.MULTILINE):
        flag = CPU_FLAG[architecture] + name
        code = subprocess.run([*clang, flag, "-S", "-emit-llvm", "-xc", "-",
                               "-o", "-"], input="void f(void) {}", text=True,
                              capture_output=True).stdout
        # Some have no 64-bit mode.
        if features := re.search(r'"target-features"="[^"]*"', code):
            by_features.setdefault(features[0], flag)
    return list(by_features.values())


def kernels():
    """The tests that run, but for those with one target's intrinsics."""
    texts = {test: test.read_text() for directory in KERNEL_DIRECTORIES
             for test in sorted((TESTS / directory).glob("*.c*"))}
    return [test for test, text in texts.items()
            if re.search(r"RUN: %run-everywhere.* %s", text)
            and "<arm_neon.h>" not in text]


def annotated_loops(seeds):
    return core.program([loops.generate(seed) for seed in seeds])


def block_code(seeds):
    return core.program([spmd.generate(seed) for seed in seeds])


def nests(seeds):
    return '#include "nests.h"\n' + "".join(
        nest_generator.Generator(seed).function() for seed in seeds)


def packs(seeds):
    return '#include "twins.h"\n' + "\n".join(
        statements.Kernel(seed).text() for seed in seeds)


def compile_for(architecture, machine, program, number, work):
    if callable(program):
        seeds = range(10 * number, 10 * number + 10)
        source = work / f"{program.__name__}-{seeds[0]}.c"
        source.write_text(program(seeds))
    else:
        source = program
    execute([BUILD / "bin/lanewise-cc", f"--target={architecture}-linux-gnu",
             *machine.split(), "-O2", *[ALWAYS] * (number % 2), "-w",
             "-fno-crash-diagnostics",
             *["-std=c++20"] * (source.suffix == ".cpp"),
             *(f"-I{path}" for path in [SUPPORT, *GENERATORS]), "-c", source,
             "-o", work / "code.o"])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("architecture", choices=CPU_FLAG)
    parser.add_argument("--each", type=int, metavar="N",
                        help="give each machine a sample of N programs")
    parser.add_argument("--machines", default="", metavar="REGEX")
    parser.add_argument("--keep", type=Path, metavar="DIRECTORY",
                        help="leave the generated programs there")
    options = parser.parse_args()

    machines = cpus(options.architecture) + FLAGS[options.architecture]
    programs = [*kernels(), annotated_loops, block_code, nests, packs]
    jobs = list(enumerate(itertools.product(machines, programs)))
    failed = done = 0
    with tempfile.TemporaryDirectory() as temporary:
        work = options.keep or Path(temporary)
        work.mkdir(exist_ok=True)
        for machine, own in itertools.groupby(jobs, lambda job: job[1][0]):
            if not re.search(options.machines, machine):
                continue
            for number, (_, program) in random.Random(machine).sample(
                    list(own), options.each or len(programs)):
                done += 1
                try:
                    compile_for(options.architecture, machine, program, number,
                                work)
                except Failure as failure:
                    failed += 1
                    print(f"FAIL --machines={shlex.quote(machine + '$')}\n"
                          f"{failure}\n", flush=True)
    print(f"{failed} of {done} compilations failed")
    return bool(failed or not done)


if __name__ == "__main__":
    sys.exit(main())
