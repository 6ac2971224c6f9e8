"""Compares random kernels, vectorized, with Clang's code for them at -O0.

One that has no pragma and gets no remark must have the very code that Clang
gives it.

A kernel's seed decides its code, its data, its target and its flags, so
`--first SEED --count 1` repeats a failure.
"""

import argparse
import bisect
import functools
import itertools
import re
import shlex
import sys
import tempfile
from collections import Counter
from pathlib import Path

import block_generator
import counter_generator
import idiom_generator
import nest_generator
from run_everywhere import Failure, execute, run
from targets import BUILD, SUPPORT, TARGETS, select

HERE = Path(__file__).resolve().parent
ALWAYS = "-fplugin-arg-lanewise-supervectorize-always"
KERNELS_PER_FILE = 25
# With a smaller share vectorized, a generator would be testing Clang.
KINDS = {"nests": (nest_generator.Generator, 1 / 3),
         "idioms": (idiom_generator.Generator, 1 / 3),
         "counters": (counter_generator.Generator, 1 / 4),
         "blocks": (block_generator.Generator, 1 / 2)}
# The lengths of these share no factor, so that every combination comes up.
ROTATION = ["avx512", "avx2", "neon", "sse2", "sve256", "avx512", "avx2",
            "avx512", "sve", "avx2", "rvv", "wasm", "sve512"]
COSTS = [[ALWAYS], [ALWAYS], []]
LEVELS = ["-O2", "-O3"]
OTHERS = [[], ["-fno-math-errno"], ["-g"], [], ["-fno-math-errno"],
          ["-fwrapv"], ["-fno-strict-aliasing"]]
REFERENCE = ["-O0", "-DREFERENCE", "-fsanitize-trap=all",
             "-fsanitize=signed-integer-overflow,integer-divide-by-zero,shift,"
             "float-cast-overflow"]


@functools.cache
def runner(target, work):
    code = work / f"runner-{target.name}.o"
    execute(["clang-22", *target.flags, "-O1", "-I", SUPPORT, "-c",
             HERE / "run-nests.c", "-o", code])
    return code


def table_row(generator):
    """The Kernel of nests.h. Valid once its function is written."""
    arrays = ", ".join(
        f"{{sizeof({a.type.name}), {a.type.kind}, {a.restrict:d}, "
        f"{a.type.size}}}"
        for a in generator.arrays)
    return (f"{{{generator.seed}, (Code *)reference{generator.seed}, "
            f"vectorized{generator.seed}, {{{arrays}}}}},\n")


class Batch:
    """Kernels that share a file."""

    def __init__(self, generate, seeds, work, rotation):
        self.generate, self.seeds, self.work = generate, seeds, work
        number = seeds[0] // KERNELS_PER_FILE
        self.target, costs, level, others = (
            choices[number % len(choices)]
            for choices in (rotation, COSTS, LEVELS, OTHERS))
        if self.target.why_not_runnable():
            self.target = TARGETS["sse2"]
        self.source, self.reference = work / "kernels.c", work / "reference.o"
        self.flags = [*self.target.flags, "-ffp-contract=off", *others, "-w",
                      "-ffunction-sections", "-I", HERE, "-c", self.source]
        self.plain = ["clang-22", level, "-Rpass=supervectorize",
                      "-fopenmp-simd", *self.flags]
        self.ours = [BUILD / "bin/lanewise-cc", level, *costs,
                     "-Rpass=supervectorize", "-Rpass-missed=supervectorize",
                     "-fopenmp-simd", *self.flags]

    def write(self):
        """Returns the line at which each kernel starts."""
        text, table, starts = '#include "nests.h"\n', "", []
        for generator in map(self.generate, self.seeds):
            starts.append(text.count("\n") + 1)
            text += generator.function()
            table += table_row(generator)
        names = ", ".join(f"vectorized{seed}" for seed in self.seeds)
        self.source.write_text(
            f"{text}#ifdef REFERENCE\nCode {names};\n"
            f"const Kernel Kernels[] = {{\n{table}{{0}}}};\n#endif\n")
        return starts

    def verdicts_on(self, code):
        program = self.work / "program"
        execute(self.target.build_command(
            [runner(self.target, self.work), self.reference, code], program))
        output = execute(self.target.run_commands(program)[-1])
        return dict(zip(self.seeds, (
            line.partition(" ")[2] for line in output.splitlines()),
            strict=True))

    def changed(self, seeds, code, verdicts):
        """The seeds whose code is not Clang's, though Clang's is as good."""
        plain = self.work / "plain.o"
        try:
            execute([*self.plain, "-o", plain])
        except Failure as failure:
            if not re.search("error in backend|Code generation", str(failure)):
                raise
            return []
        ours, theirs = functions(code), functions(plain)
        return [
            seed for seed in seeds
            # A kernel that can never end may have no code at all.
            if (verdicts[seed] != "untested" or seed in ours | theirs)
            and ours[seed] != theirs[seed]
            and "#pragma" not in self.generate(seed).function()
            and self.verdicts_on(plain)[seed] == verdicts[seed]]

    def test(self):
        """Returns a verdict for each seed, and the vectorized seeds."""
        starts = self.write()
        code = self.work / "code.o"
        execute(["clang-22", *REFERENCE, *self.flags, "-o", self.reference])
        remarks = [
            (self.seeds[bisect.bisect(starts, int(line)) - 1], text)
            for line, text in re.findall(r"kernels\.c:(\d+):\d+: remark: (.*)",
                                         run([*self.ours, "-o", code]).stderr)
            if "-missed" not in text or "could never run" in text]
        verdicts = self.verdicts_on(code)
        for seed in self.changed(set(self.seeds) - dict(remarks).keys(),
                                 code, verdicts):
            verdicts[seed] = "no remark, and yet not Clang's code"
        return verdicts, {seed for seed, text in remarks
                          if "LLVM" not in text and "-missed" not in text}


def functions(code):
    listing = execute(["llvm-objdump-22", "-dr", "--no-addresses", code])
    # WebAssembly fills in an operand that the linker will change, with a
    # figure that depends on the other kernels.
    listing = re.sub(r".*\t(\S+) *\t.*\n(?=.*R_WASM_)", r"\1\n", listing)
    listing = re.sub(r".*\bR_[A-Z].*\n", "", listing)
    return {int(seed): text for seed, text in re.findall(
        r"<vectorized(\d+)>:\n((?:.+\n)*)", re.sub(r"label\d+", "", listing))}


def check(generate, seeds, work, rotation, tally):
    batch = Batch(generate, seeds, work, rotation)
    try:
        verdicts, vectorized = batch.test()
    except Failure as failure:
        if len(seeds) > 1:
            check(generate, seeds[:len(seeds) // 2], work, rotation, tally)
            check(generate, seeds[len(seeds) // 2:], work, rotation, tally)
            return
        verdicts, vectorized = {seeds[0]: str(failure)}, set()
    for seed, verdict in verdicts.items():
        if verdict in ("ok", "untested"):
            tally[verdict] += 1
            tally["vectorized"] += verdict == "ok" and seed in vectorized
            continue
        tally["failed"] += 1
        print(f"seed {seed}: {verdict}\n{shlex.join(map(str, batch.ours))}\n"
              f"{generate(seed).function()}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kind", choices=KINDS, default="nests")
    parser.add_argument("--first", type=int, default=0, metavar="SEED")
    parser.add_argument("--count", type=int, required=True)
    parser.add_argument("--keep", type=Path, metavar="DIRECTORY",
                        help="leave the last files there")
    parser.add_argument("--targets", default=",".join(ROTATION))
    arguments = parser.parse_args()
    rotation = select(arguments.targets.split(","))

    generate, share = KINDS[arguments.kind]
    tally = Counter()
    seeds = range(arguments.first, arguments.first + arguments.count)
    with tempfile.TemporaryDirectory() as temporary:
        work = arguments.keep or Path(temporary)
        work.mkdir(exist_ok=True)
        for _, file in itertools.groupby(
                seeds, lambda seed: seed // KERNELS_PER_FILE):
            check(generate, list(file), work, rotation, tally)

    print(f"{tally['ok']} kernels passed, of which {tally['vectorized']} were "
          f"vectorized, and {tally['failed']} failed. {tally['untested']} "
          "passed only short runs.")
    return bool(tally["failed"] or tally["vectorized"] < share * len(seeds))


if __name__ == "__main__":
    sys.exit(main())
