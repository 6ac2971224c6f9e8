"""Builds other people's libraries, from Debian, with Clang and with Lanewise.

Each build is a shared object, so that the linker cannot merge their template
instances. bench/libraries holds what is run on them.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from corpora import ZLIB, unpack
from measure import BENCH, build, cpu_seconds
from rivals import work_directory
from run_everywhere import Failure, execute, run
from targets import BUILD, TARGETS, Argument

HERE = BENCH / "libraries"
NAMES = ("stb", "zlib", "xxhash", "eigen", "json", "libstdc++")
# Alignment keeps a function's speed independent of those before it.
FLAGS = ["-w", "-fPIC", "-fvisibility=hidden", "-falign-functions=64",
         "-DNDEBUG", "-DHAVE_UNISTD_H", "-isystem/usr/include/eigen3"]


def zlib_sources() -> list[Path]:
    return [source for source in sorted(unpack(ZLIB).glob("*.c"))
            if source.stem not in ("example", "minigzip")]


@dataclass
class Build:
    shared_object: Path
    seconds: float = 0
    diagnostics: str = ""

    def places(self, remark: str) -> int:
        """How many places in the library's own source drew such a remark."""
        found = re.findall(f"^(.*): remark: {remark}", self.diagnostics, re.M)
        return len({place for place in found if str(HERE) not in place})


def compile_library(name: str, compiler: Argument,
                    flags: Sequence[Argument]) -> Build:
    work = work_directory(f"libraries/{name}-{Path(compiler).name}")
    sources = sorted(HERE.glob(f"{name}.c*"))
    if name == "zlib":
        sources += zlib_sources()
        flags = [*flags, "-I", unpack(ZLIB)]
    objects = [work / f"{source.name}.o" for source in sources]
    result = Build(work / "library.so")
    start = cpu_seconds()
    for source, code in zip(sources, objects):
        result.diagnostics += run([compiler, *FLAGS, *flags, "-c", source,
                                   "-o", code]).stderr
    result.seconds = cpu_seconds() - start
    execute(["clang++-22", "-shared", "-Wl,-Bsymbolic", "-fuse-ld=lld",
             *objects, "-o", result.shared_object])
    return result


def compile_both(name: str, flags: Sequence[Argument],
                 own_flags: Sequence[Argument]) -> tuple[Build, Build]:
    """Lanewise's build, and Clang's."""
    return (compile_library(name, BUILD / "bin/lanewise-cc",
                            [*flags, *own_flags]),
            compile_library(name, "clang-22", flags))


def race(libraries: dict[str, Path]) -> dict[str, dict[str, float]]:
    """The seconds of each workload, by the compiler of its shared object.

    Fails if Lanewise's result is not Clang's.
    """
    timer = build(TARGETS["sse2"], [HERE / "timer.c"], "-I", BENCH)
    seconds = {}
    for line in execute([timer, *libraries.values()]).splitlines():
        name, *fields = line.split("\t")
        digests = dict(zip(libraries, fields[1::2], strict=True))
        if digests["Lanewise"] != digests["Clang"]:
            raise Failure(f"the results of '{name}' differ")
        seconds[name] = dict(zip(libraries, map(float, fields[::2])))
    return seconds


def speeds(ours: Build, clang: Build) -> dict[str, float]:
    """Clang's time over ours, by workload."""
    rows = race({"Lanewise": ours.shared_object, "Clang": clang.shared_object})
    return {name: row["Clang"] / row["Lanewise"] for name, row in rows.items()}
