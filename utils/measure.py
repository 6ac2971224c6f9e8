"""What the demo and the benchmarks share."""

import argparse
from pathlib import Path

from targets import BUILD, ROOT, Argument, Target, select
from run_everywhere import execute

BENCH = ROOT / "bench"
EXAMPLES = ROOT / "examples"
FLAGS: list[Argument] = ["-O3", "-Wall", "-Werror", "-I", EXAMPLES]


def wants_large_sizes() -> bool:
    parser = argparse.ArgumentParser(prog="./dev bench")
    parser.add_argument("--large", action="store_true",
                        help="add sizes that need about 14 GB of memory")
    return bool(parser.parse_args().large)


def widest_native_target() -> Target:
    return [target for target in select(["x86"])
            if not target.why_not_runnable()][-1]


def build(target: Target, sources: list[Path], *flags: Argument) -> Path:
    """Leaves the program in the build tree, for a profiler to look at."""
    program = BUILD / "bench" / sources[0].stem
    program.parent.mkdir(exist_ok=True)
    execute(target.build_command(sources, program, [*FLAGS, *flags]))
    return program


def versus_plain(example: str, m: int, n: int,
                 k: int) -> tuple[list[Path], list[Argument]]:
    """The sources and flags of bench/versus_plain.c, for GEMV or GEMM."""
    kernel = {"GEMV": "gemv.c", "GEMM": "sme_gemm.c"}[example]
    return ([BENCH / "versus_plain.c", EXAMPLES / kernel],
            [*FLAGS, f"-DEXAMPLE={example}", f"-DSIZES={m},{n},{k}"])
