"""Builds, times and counts the versions of the kernels in bench/spmd.

A kernel is a directory. It holds workload.cpp, and a source file for each
language, which defines a C function that has the directory's name.
"""

import functools
import hashlib
import re
import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import icount
from measure import BENCH, options
from rivals import find_gcc
from run_everywhere import execute
from targets import BUILD, ROOT, TARGETS, Argument, Target

SUITE = BENCH / "spmd"
WORK = BUILD / "bench/spmd"
PEERS = BUILD / "peers"
# The automatic version is the scalar source as Lanewise compiles it. OpenMP's
# is compiled by Lanewise, and again by GCC.
SOURCES = {"scalar": "scalar.cpp", "automatic": "scalar.cpp",
           "OpenMP": "openmp.cpp", "GCC": "openmp.cpp",
           "Ripple": "ripple.cpp", "ISPC": "ispc.ispc",
           "Highway": "highway.cpp"}

CLANG: list[Argument] = ["clang++-22", "-std=c++20", "-Wall", "-Werror",
                         "-I", SUITE, "-I", BENCH]
ISPC: list[Argument] = [PEERS / "bin/ispc", "-O3", "--pic", "--wno-perf",
                        "--werror"]
SHARED = ["-shared", "-fPIC", "-fuse-ld=lld"]
# ISPC too fuses multiplications with additions, and does not set errno.
KERNEL_FLAGS = ["-O3", "-DNDEBUG", "-ffp-contract=fast", "-fno-math-errno"]


@dataclass(frozen=True)
class Machine:
    title: str
    target: Target
    # Highway takes a target only if its cryptographic extensions come too.
    flags: tuple[str, ...]
    float_lanes: int
    ispc_targets: tuple[str, ...] = ()


MACHINES = {machine.target.name: machine for machine in (
    Machine("AVX-512", TARGETS["avx512"], ("-march=native",), 16,
            ("avx512skx-i32x8", "avx512skx-i32x16", "avx512skx-i16x32",
             "avx512skx-i8x64")),
    Machine("AVX2", TARGETS["avx2"],
            (*TARGETS["avx2"].flags, "-maes", "-mpclmul"), 8,
            ("avx2-i32x8", "avx2-i32x16", "avx2-i16x16", "avx2-i8x32")),
    Machine("NEON", TARGETS["neon"], TARGETS["neon"].flags, 4),
    Machine("SVE-256", TARGETS["sve256"], TARGETS["sve256"].flags, 8),
)}


def install_peers() -> None:
    if PEERS.exists():
        return
    if not shutil.which("micromamba"):
        sys.exit("dev: installing ISPC and Highway needs micromamba")
    print(f"dev: installing ISPC and Highway from conda-forge into {PEERS}",
          flush=True)
    execute(["micromamba", "create", "-qy", "-p", PEERS, "-c", "conda-forge",
             "ispc", "libhwy"])


def make(output: Path, command: Sequence[Argument],
         inputs: Sequence[Path]) -> Path:
    """Runs the command, unless neither it nor an input has changed."""
    state = [command, [(path, path.stat().st_mtime_ns)
                       for path in [*inputs, *sorted(SUITE.glob("*.h"))]]]
    digest = hashlib.sha256(repr(state).encode()).hexdigest()
    stamp = output.with_name(output.name + ".stamp")
    if not (output.exists() and stamp.exists()
            and stamp.read_text() == digest):
        output.parent.mkdir(parents=True, exist_ok=True)
        execute([*command, "-o", output])
        stamp.write_text(digest)
    return output


@functools.cache
def lanewise_files() -> list[Path]:
    return sorted([*(BUILD / "lib/lanewise").glob("*.so"),
                   *(ROOT / "include").rglob("*.h")])


@dataclass(frozen=True)
class Version:
    kernel: Path
    language: str
    machine: Machine
    # ISPC's target, or the macro LANES of a Ripple kernel.
    width: str = ""

    def output(self, suffix: str) -> Path:
        parts = [self.language, self.machine.target.name, self.width]
        return WORK / self.kernel.name / ("-".join(filter(None, parts))
                                          + suffix)

    def build(self) -> Path:
        """A shared library for this machine, or else an object."""
        source = self.kernel / SOURCES[self.language]
        inputs = [source, *sorted(self.kernel.glob("*.h")),
                  *self.kernel.glob("*.inc")]
        if self.language == "ISPC":
            code = make(self.output(".o"),
                        [*ISPC, f"--target={self.width}", source], inputs)
            return make(self.output(".so"), [CLANG[0], *SHARED, code], [code])

        command = [*CLANG, *KERNEL_FLAGS, *self.machine.flags,
                   *options().flags, source]
        if self.language == "Highway":
            # It takes its best targets only when told that it may.
            features = Path("/proc/cpuinfo").read_text()
            best = "ZEN4" if "avx512_bf16" in features else "DL"
            command += ["-isystem", PEERS / "include",
                        f"-DHWY_WANT_AVX3_{best}"]
        if self.language in ("OpenMP", "GCC"):
            command.append("-fopenmp-simd")
        if self.language == "GCC":
            command[0] = BUILD / "gcc/bin/g++"
            code = make(self.output(".o"), [*command, "-fPIC", "-c"], inputs)
            return make(self.output(".so"), [CLANG[0], *SHARED, code], [code])
        if self.language in ("Ripple", "automatic", "OpenMP"):
            command[0] = BUILD / "bin/lanewise-c++"
            command += [f"-DLANES={self.width}", *options().lanewise_flags]
            inputs += lanewise_files()
        if self.machine.target.architecture == "x86_64":
            return make(self.output(".so"), [*command, *SHARED], inputs)
        name = "scalarVersion" if self.language == "scalar" else "otherVersion"
        return make(self.output(".o"),
                    [*command, "-c", f"-D{self.kernel.name}={name}"], inputs)


def languages_of(kernel: Path) -> list[str]:
    return [language for language, name in SOURCES.items()
            if (kernel / name).exists()]


def versions_of(kernel: Path, machine: Machine) -> list[Version]:
    """The scalar version comes first."""
    widths = {"ISPC": machine.ispc_targets,
              "Ripple": tuple(str(registers * machine.float_lanes)
                              for registers in (1, 2, 4))}
    has_gcc = not (machine.target.emulated or options().no_gcc) and find_gcc()
    return [Version(kernel, language, machine, width)
            for language in languages_of(kernel)
            if language != "GCC" or has_gcc
            for width in widths.get(language, [""])]


def lines_of_code(kernel: Path, language: str) -> int:
    """With those of the kernel's own headers that the source includes."""
    text = (kernel / SOURCES[language]).read_text()
    text += "".join(header.read_text() for header in kernel.glob("*.h")
                    if f'#include "{header.name}"' in text)
    return sum(not re.match(r"\s*(//|$)", line) for line in text.splitlines())


def time(libraries: dict[Version, Path]) -> dict[Version, float]:
    """The least CPU time, in nanoseconds, of versions of one kernel."""
    kernel = next(iter(libraries)).kernel
    source = SUITE / "time.cpp"
    timer = make(WORK / "time", [*CLANG, "-O1", source],
                 [source, BENCH / "timing.h"])
    source = kernel / "workload.cpp"
    workload = make(WORK / kernel.name / "workload.so",
                    [*CLANG, *SHARED, source], [source, *kernel.glob("*.h")])
    output = execute([timer, kernel.name, workload, *libraries.values()])
    return {version: 1e9 * float(seconds) for version, seconds
            in zip(libraries, output.split(), strict=True)}


def math_errors(machine: Machine) -> str:
    """What accuracy.cpp prints."""
    name = f"accuracy-{machine.target.name}"
    source = SUITE / "accuracy.ispc"
    peer = make(WORK / f"{name}.o",
                [*ISPC, f"--target={machine.ispc_targets[1]}", source],
                [source])
    source = SUITE / "accuracy.cpp"
    return execute([make(
        WORK / name,
        [BUILD / "bin/lanewise-c++", *CLANG[1:], *KERNEL_FLAGS, *machine.flags,
         source, peer], [source, peer, *lanewise_files()])])


def count(objects: dict[Version, Path]) -> dict[Version, float]:
    """The instructions that versions of one kernel execute on one machine."""
    scalar, *others = objects
    target = scalar.machine.target
    support = [make(WORK / source.relative_to(SUITE).with_suffix(".arm.o"),
                    [*CLANG, *TARGETS["neon"].flags, "-c", source], [source])
               for source in (SUITE / "count.cpp",
                              scalar.kernel / "workload.cpp")]
    counts: dict[Version, float] = {}
    for version in others:
        counts[scalar], counts[version] = (
            counted.instructions for counted in icount.count(
                target, [*support, objects[scalar], objects[version]],
                ["-lstdc++"]))
    return counts
