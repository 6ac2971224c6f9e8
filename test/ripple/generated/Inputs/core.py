"""What the generators share: C's number types, and how kernels are run."""

import argparse
import itertools
import random
import re
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from run_everywhere import Failure, build_and_run
from targets import select

FLAGS = ["-w", "-fno-crash-diagnostics", "-I", Path(__file__).parent]


@dataclass(frozen=True)
class Type:
    kind: str
    bits: int

    def __str__(self):
        return f"{self.kind}{self.bits}"

    @property
    def is_float(self):
        return self.kind == "f"

    @property
    def min(self):
        return -(1 << self.bits - 1) if self.kind == "i" else 0

    @property
    def max(self):
        return self.min + (1 << self.bits) - 1

    @property
    def modular(self):
        """The type in which C's arithmetic on this one wraps round."""
        return Type("u", max(self.bits, 32))

    def wrap(self, value):
        return (value - self.min) % (1 << self.bits) + self.min


INTEGERS = [Type(kind, bits) for kind in "iu" for bits in (8, 16, 32, 64)]
F16, F32, F64 = (Type("f", bits) for bits in (16, 32, 64))
I32, I64, U32, U64 = (Type(kind, bits) for kind in "iu" for bits in (32, 64))


class Random(random.Random):
    def chance(self, probability):
        return self.random() < probability

    def weighted(self, *pairs):
        """One of the options, each of which comes after its weight."""
        weights, options = zip(*pairs)
        return self.choices(options, weights)[0]


def indent(lines):
    return ["  " + line for line in lines]


def braces(head, lines, tail=""):
    return [f"{head} {{".lstrip(), *indent(lines), "}" + tail]


def literal(value):
    """Has the bits of `value`, once it is converted to any type."""
    return str(value) if abs(value) < 1 << 31 else f"{U64.wrap(value):#x}ull"


def array_literal(element, items):
    return f"(const {element}[]){{{', '.join(items) or '0'}}}"


@dataclass
class Array:
    name: str
    type: Type
    # Its length in each run.
    counts: list[int]
    initial: list[int] | None = None
    is_permutation: bool = False

    def describe(self, run):
        holds = ("Permutation" if self.is_permutation else
                 "Floats" if self.type.is_float else "Integers")
        initial = (array_literal(self.type, map(literal, self.initial))
                   if self.initial else "0")
        return (f"{{{holds}, {self.type.bits // 8}, {self.counts[run]}, "
                f"{initial}}}")


class Kernel:
    """A function to test, its reference, and the arguments of each run."""

    # Whether floats may round in another way than the source says.
    contraction = "off"
    attributes = "KERNEL"

    def __init__(self, seed, runs):
        self.name = f"k{seed}"
        self.random = Random(seed)
        self.runs = runs
        self.arrays = []
        # For each parameter, its value in each run.
        self.parameters = []
        self.prologue = []
        self.definitions = []
        self.numbers = itertools.count()

    def fresh(self, prefix):
        return f"{prefix}{next(self.numbers)}"

    def array(self, type, counts, **contents):
        number = len(self.arrays)
        self.arrays.append(Array(f"a{number}", type, counts, **contents))
        self.prologue.append(f"{type} *a{number} = arrays[{number}];")
        return self.arrays[-1]

    def parameter(self, type, values):
        number = len(self.parameters)
        self.parameters.append(values)
        self.prologue.append(f"{type} p{number} = parameters[{number}];")
        return f"p{number}"

    def define(self, body, reference):
        for head, lines in ((f"{self.attributes} u64 {self.name}", body),
                            (f"REFERENCE u64 {self.name}_want", reference)):
            self.definitions += braces(
                f"{head}(void **arrays, const i64 *parameters)",
                [f"#pragma STDC FP_CONTRACT {self.contraction.upper()}",
                 *self.prologue, *lines])

    def case(self):
        runs = ("{%s, %s}" % (
            array_literal("i64", (literal(p[run]) for p in self.parameters)),
            array_literal("struct Array",
                          (array.describe(run) for array in self.arrays)))
                for run in range(self.runs))
        return (f'{{"{self.name}", {self.name}, {self.name}_want, '
                f'{len(self.arrays)}, {self.runs}, '
                f'{array_literal("struct Run", runs)}}},')


def program(kernels):
    return "\n".join([
        '#include "harness.h"',
        *(line for kernel in kernels
          for line in [f'#line 1 "{kernel.name}"', *kernel.definitions]),
        *braces("static const struct Case Cases[] =",
                [kernel.case() for kernel in kernels], ";"),
        f"int main(void) {{ return checkAll(Cases, {len(kernels)}); }}\n"])


def failures(kernels, target, level):
    """Yields each kernel that fails, with what went wrong."""
    with tempfile.TemporaryDirectory() as directory:
        source = Path(directory) / "generated.c"
        source.write_text(program(kernels))
        try:
            build_and_run(target, [source], [
                f"-O{level}", f"-ffp-contract={kernels[0].contraction}",
                *FLAGS])
            return
        except Failure as failure:
            report = str(failure)
    suspects = [kernel for kernel in kernels
                if re.search(rf"\b{kernel.name}\b", report)] or kernels
    groups = [[kernel] for kernel in suspects]
    groups.append([kernel for kernel in kernels if kernel not in suspects])
    apart = [found for group in groups if 0 < len(group) < len(kernels)
             for found in failures(group, target, level)]
    yield from apart or [(suspects[0], report)]


def main(generate, description):
    """Deals kernels from `generate(seed)` to the targets and levels."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--seed", type=int, default=0, help="the first one")
    parser.add_argument("--count", type=int, default=1)
    parser.add_argument("--per-file", type=int, default=20)
    parser.add_argument("--targets", default="all")
    parser.add_argument("--levels", default="0,2")
    parser.add_argument("--print", action="store_true",
                        help="print the program and do not run it")
    options = parser.parse_args()

    seeds = range(options.seed, options.seed + options.count)
    if options.print:
        print(program([generate(seed) for seed in seeds]), end="")
        return
    builds = itertools.cycle(itertools.product(
        select(options.targets.split(",")), options.levels.split(",")))
    failed = 0
    for start, (target, level) in zip(seeds[::options.per_file], builds):
        batch = range(start, min(start + options.per_file, seeds.stop))
        kernels = [kernel for kernel in map(generate, batch)
                   if target.has_halves
                   or "f16" not in "".join(kernel.definitions)]
        for kernel, report in failures(kernels, target, level):
            failed += 1
            print(f"FAIL --seed {kernel.name[1:]} --targets {target.name} "
                  f"--levels {level}\n{report}\n", flush=True)
    print(f"{failed} of {len(seeds)} kernels failed")
    sys.exit(failed != 0)
