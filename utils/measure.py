"""What the demo and the benchmarks share."""

import argparse
import functools
import resource
import os
import shlex
from pathlib import Path

from targets import BUILD, ROOT, Argument, Target, select
from run_everywhere import build_and_run, execute

BENCH = ROOT / "bench"
EXAMPLES = ROOT / "examples"
FLAGS: list[Argument] = ["-O3", "-Wall", "-Werror", "-I", EXAMPLES]


@functools.cache
def options() -> argparse.Namespace:
    """One set for all benchmarks, since one command may run them all."""
    parser = argparse.ArgumentParser(prog="./dev bench")
    parser.add_argument("--large", action="store_true",
                        help="add sizes that need about 14 GB of memory")
    parser.add_argument("--only", default=".*", metavar="REGEX",
                        help="run only the kernels with such a name")
    parser.add_argument("--targets", default=".*", metavar="REGEX",
                        help="in spmd, only such of avx512, avx2, neon and "
                             "sve256")
    parser.add_argument("--no-gcc", action="store_true",
                        help="compare kernels with Clang alone")
    parser.add_argument("--no-arm", action="store_true",
                        help="do not count the instructions of kernels")
    parser.add_argument("--flags", type=shlex.split, default=[],
                        help="more flags for every compiler of kernels")
    parser.add_argument("--lanewise-flags", type=shlex.split, default=[],
                        metavar="FLAGS", help="likewise, for Lanewise alone")
    return parser.parse_args()


def cpu_seconds() -> float:
    """The processor time of all the commands that have ended so far."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def widest_native_target() -> Target:
    arm = [target.on_hardware() for target in select(["arm"])]
    native = [*filter(None, arm)] or select(["x86"])
    return [target for target in native if not target.why_not_runnable()][-1]


def openblas_environment() -> dict[str, str]:
    """One thread, and no setting that could hold it to slower kernels."""
    environment = dict(os.environ, OPENBLAS_NUM_THREADS="1")
    environment.pop("OPENBLAS_CORETYPE", None)
    environment.pop("OPENBLAS_L2_SIZE", None)
    return environment


def build(target: Target, sources: list[Path], *flags: Argument) -> Path:
    """Leaves the program in the build tree, for a profiler to look at."""
    program = BUILD / "bench" / sources[0].stem
    program.parent.mkdir(exist_ok=True)
    execute(target.build_command(sources, program, [*FLAGS, *flags]))
    return program


def versus_plain(example: str, m: int, n: int,
                 k: int) -> tuple[list[Path], list[Argument]]:
    """The sources and flags of bench/versus_plain.c."""
    kernel, *flags = {"GEMV": ["gemv.c"], "GEMM": ["sme_gemm.c"],
                      "GEMM_INT8": ["sme_gemm_i8.c", "-DQUANTIZED"]}[example]
    # The plain loops are to be Clang's, not the automatic vectorizer's.
    return ([BENCH / "versus_plain.c", EXAMPLES / kernel],
            [*FLAGS, *flags, "-fno-supervectorize", f"-DEXAMPLE={example}",
             f"-DSIZES={m},{n},{k}"])


def time_versus_plain(target: Target, sources: list[Path],
                      flags: list[Argument]) -> tuple[float, float]:
    """The example's speed-up over plain loops, and its seconds a call."""
    output = build_and_run(target, sources, [*flags, "-DTIMED"])[0]
    speedup, seconds = map(float, output.split())
    return speedup, seconds
