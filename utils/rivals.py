"""Runs plain kernels as Lanewise, Clang and GCC compile them.

Each compiler's objects get a prefix on their symbols, and all go into one
program with bench/rivals.c, so that they take turns on the same data.
"""

import re
import shutil
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import geometric_mean

import icount
from measure import BENCH, options
from run_everywhere import execute
from targets import BUILD, Argument, Target

# Alignment keeps a kernel's speed independent of the kernels before it.
FLAGS = ["-O3", "-ffunction-sections", "-falign-functions=64"]
NATIVE = Target("native", ("-march=native",))
DRIVER_FLAGS: list[Argument] = ["-O1", "-fno-supervectorize", "-I", BENCH]

# By kernel, then by column: how many times better than Clang. None stands for
# the same code as Clang's.
Ratios = dict[str, dict[str, float | None]]


def find_gcc() -> Path | None:
    prefix = BUILD / "gcc"
    if not (prefix / "bin/g++").exists():
        if not shutil.which("micromamba"):
            print("GCC 15 is left out: installing it needs micromamba.")
            return None
        print(f"dev: installing GCC 15 from conda-forge into {prefix}",
              flush=True)
        execute(["micromamba", "create", "-qy", "-p", prefix,
                 "-c", "conda-forge", "gcc=15", "gxx=15"])
    return prefix / "bin/gcc"


@dataclass
class Build:
    """What one compiler made of the kernels."""

    compiler: str
    objects: list[Path]
    disassembly: dict[str, str]

    def code_of(self, name: str) -> list[str]:
        """The function, and those that it calls. None may be recursive."""
        callees = set(re.findall(r"R_\w+\s+(?:\.text\.)?(\w+)",
                                 self.disassembly[name]))
        return [self.disassembly[name]] + [
            code for callee in sorted(callees - {name})
            if callee in self.disassembly for code in self.code_of(callee)]


@dataclass
class Suite:
    work: Path
    # The files that define the kernels, which the rivals compile.
    sources: Sequence[Path]
    kernels: Sequence[str]
    # The file that implements bench/rivals.h, and flags for it.
    workloads: Path
    workload_flags: Sequence[Argument] = ()
    # By the name of a source, the flags that every compiler gets for it.
    source_flags: Mapping[str, Sequence[str]] = field(default_factory=dict)

    def compile(self, compiler: str, command: Sequence[Argument],
                target: Target) -> Build:
        build = Build(compiler, [], {})
        for source in self.sources:
            code = self.work / f"{source.stem}-{target.name}-{compiler}.o"
            execute([*command, *FLAGS, *target.flags, *options().flags,
                     *self.source_flags.get(source.name, ()),
                     "-c", source, "-o", code])
            build.objects.append(code)
            build.disassembly.update(re.findall(
                r"<(\w+)>:\n(.*?)(?:\n\n|\Z)",
                execute(["llvm-objdump-22", "-dr", code]), re.DOTALL))
            symbols = execute(["llvm-nm-22", "-gUj", code]).split()
            execute(["llvm-objcopy-22", code, *(
                f"--redefine-sym={s}={compiler}_{s}" for s in symbols)])
        return build

    def compile_all(self, target: Target, gcc: Path | None) -> list[Build]:
        commands: dict[str, list[Argument]] = {
            "Clang": ["clang-22"],
            "Lanewise": [BUILD / "bin/lanewise-cc", *options().lanewise_flags]}
        if gcc:
            commands["GCC"] = [gcc]
        return [self.compile(compiler, command, target)
                for compiler, command in commands.items()]

    def program_sources(self, entries: dict[str, list[Build]],
                        builds: list[Build]) -> list[Argument]:
        """Writes the table of kernels that bench/rivals.c goes through."""
        declarations, rows = "", ""
        for name, rivals in entries.items():
            symbols = [f"{build.compiler}_{name}" for build in rivals]
            declarations += f"Code {', '.join(symbols)};\n"
            rows += f'{{"{name}", {{{", ".join(symbols)}}}}},\n'
        table = self.work / "table.c"
        table.write_text(f'#include "rivals.h"\n{declarations}'
                         f"const Entry Entries[] = {{\n{rows}{{0}}}};\n")
        return ["-xc", table, BENCH / "rivals.c", "-xnone", self.workloads,
                *(code for build in builds for code in build.objects)]

    def entries(self, builds: list[Build]) -> dict[str, list[Build]]:
        """For each kernel, Clang's build and those that differ from it."""
        clang, *others = builds
        return {name: [clang] + [build for build in others if
                                 build.code_of(name) != clang.code_of(name)]
                for name in self.kernels}

    def time(self) -> Ratios:
        builds = self.compile_all(
            NATIVE, None if options().no_gcc else find_gcc())
        entries = self.entries(builds)
        program = self.work / "program"
        execute(NATIVE.build_command(self.program_sources(entries, builds),
                                     program,
                                     [*DRIVER_FLAGS, *self.workload_flags]))
        results = iter(execute([program]).splitlines())
        ratios: Ratios = {}
        rounded_otherwise = []
        for name, rivals in entries.items():
            ratios[name] = {build.compiler: None for build in builds[1:]}
            clang_seconds, wanted = next(results).split()
            for build in rivals[1:]:
                seconds, digest = next(results).split()
                ratios[name][build.compiler] = (float(clang_seconds)
                                                / float(seconds))
                if digest == wanted:
                    continue
                # GCC fuses other multiplications and additions than Clang.
                if (build.compiler != "GCC"
                        or "-ffp-contract=off" in options().flags):
                    sys.exit(f"{name}: {build.compiler}'s results are wrong")
                rounded_otherwise.append(name)
        print("Lanewise's results are Clang's, bit for bit.")
        if rounded_otherwise:
            print(f"GCC's differ in {len(rounded_otherwise)} kernels; with "
                  "--flags=-ffp-contract=off they must not.")
        return ratios

    def count_builds(self, builds: list[Build],
                     target: Target) -> dict[str, float]:
        """The first's instructions over the second's, if their code differs.

        The program itself fails here if results differ.
        """
        entries = {name: rivals for name, rivals
                   in self.entries(builds).items() if len(rivals) > 1}
        counts = icount.count(target, self.program_sources(entries, builds),
                              [*DRIVER_FLAGS, *self.workload_flags])
        return {name: first.instructions / second.instructions
                for name, first, second
                in zip(entries, counts[::2], counts[1::2], strict=True)}

    def count(self, targets: Sequence[Target]) -> Ratios:
        ratios: Ratios = {name: {} for name in self.kernels}
        for target in targets:
            # On Arm, LLVM's vectorizer splits the fused products of a sum, so
            # Clang's results are comparable only when none are fused.
            builds = self.compile_all(
                replace(target, flags=(*target.flags, "-ffp-contract=off")),
                None)
            found = self.count_builds(builds, target)
            for name in self.kernels:
                ratios[name][target.name] = found.get(name)
        return ratios


def applications() -> Suite:
    directory = BENCH / "applications"
    workloads = directory / "workloads.cpp"
    names = re.findall(r"^WORKLOAD\((\w+)", workloads.read_text(), re.M)
    return Suite(work_directory("applications"), sorted(directory.glob("*.c")),
                 chosen(names), workloads)


def work_directory(name: str) -> Path:
    """The objects stay there, for a disassembler or profiler to look at."""
    work = BUILD / "bench" / name
    work.mkdir(parents=True, exist_ok=True)
    return work


def chosen(kernels: Sequence[str]) -> list[str]:
    names = [name for name in kernels if re.fullmatch(options().only, name)]
    if not names:
        print(f"No kernel is named like '{options().only}'.")
        sys.exit()
    return names


def report(ratios: Ratios, apart: str = "") -> None:
    """Prints a table. The kernel `apart` does not count towards the mean."""
    def print_row(label: str, cells: Sequence[str]) -> None:
        print(f"  {label:22}" + "".join(f"{cell:>24}" for cell in cells))

    def print_kernel(name: str) -> None:
        print_row(name, [f"{ratio:.2f}" if ratio else "same code 1.00"
                         for ratio in ratios[name].values()])

    columns = list(next(iter(ratios.values())))
    print_row("", columns)
    if names := [name for name in ratios if name != apart]:
        for name in names:
            print_kernel(name)
        table = [[(ratios[name][column] or 1, name) for name in names]
                 for column in columns]
        print_row(f"Geometric mean of {len(names)}",
                  [f"{geometric_mean(ratio for ratio, _ in column):.2f}"
                   for column in table])
        print_row("Worst", ["{1} {0:.2f}".format(*min(column))
                            for column in table])
    if apart in ratios:
        print_kernel(apart)
    sys.stdout.flush()
