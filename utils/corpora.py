"""Other people's programs, from Debian's gcc-12-source and csmith."""

import re
import signal
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from run_everywhere import Failure
from targets import BUILD, Argument

GCC_SOURCE = "/usr/src/gcc-12/gcc-12.2.0-dfsg.tar.xz"
GCC_TREE = "gcc-12.2.0"
TORTURE = "gcc/testsuite/gcc.c-torture/execute"
VECT = "gcc/testsuite/gcc.dg/vect"
LIBGOMP = "libgomp/testsuite"
ZLIB = "zlib"
PARTS = (TORTURE, VECT, LIBGOMP, ZLIB)
# Those of a test's own options that change what the program means.
GCC_OPTIONS = re.compile(r"-f(?:wrapv|no-strict-\w+|gnu89-inline|no-builtin"
                         r"|no-common|signed-char|fast-math|no-math-errno"
                         r"|openmp-simd)\b(?!-)|-std=\w+")
CSMITH = ("csmith", "--max-funcs", "4", "--max-block-depth", "4")
# Some of Csmith's programs never end.
CSMITH_SECONDS = 0.1
LINK = ("-fuse-ld=lld", "-lm")


def run(command: Sequence[Argument], seconds: float = 60,
        cwd: Path | None = None) -> subprocess.CompletedProcess[str]:
    """The limit is on processor time, so a busy machine changes nothing."""
    try:
        return subprocess.run(
            command, capture_output=True, errors="replace", cwd=cwd,
            preexec_fn=lambda: signal.setitimer(signal.ITIMER_PROF, seconds),
            check=True)
    except subprocess.CalledProcessError as error:
        raise Failure(f"{error}\n{error.stderr[-2000:]}") from None


@dataclass
class Program:
    """A C program. Any sources after the first only support it."""

    sources: Sequence[Path]
    flags: Sequence[str]
    work: Path

    def build(self, *compiler: Argument,
              first: Path | None = None) -> subprocess.CompletedProcess[str]:
        """`first` is code that stands in for the first source."""
        return run([*compiler, *self.flags, first or self.sources[0],
                    *self.sources[1:], *LINK, "-o", self.work / "program"])

    def output(self, seconds: float = 60) -> str:
        """Runs what was built last."""
        return run([self.work / "program"], seconds, self.work).stdout


def unpack(directory: str) -> Path:
    """Where one of PARTS is. The archive is slow, so all come at once."""
    tree = BUILD / GCC_TREE
    if not (tree / directory).exists():
        with tempfile.TemporaryDirectory(dir=BUILD) as staging:
            run(["tar", "-xf", GCC_SOURCE, "-C", staging,
                 *(f"{GCC_TREE}/{part}" for part in PARTS)], 600)
            for part in PARTS:
                (tree / part).parent.mkdir(parents=True, exist_ok=True)
                if not (tree / part).exists():
                    Path(staging, GCC_TREE, part).rename(tree / part)
    return tree / directory


def simd_tests() -> list[Path]:
    """Those in C and C++ that have a `simd` directive, and use no device."""
    def has_simd(test: Path) -> bool:
        text = test.read_text(errors="replace")
        return ("omp target" not in text
                and bool(re.search(r"omp .*simd", text)))

    return list(filter(has_simd, [
        *sorted(unpack(LIBGOMP).glob("libgomp.c*/**/*.[cC]")),
        *sorted(unpack(VECT).glob("*.c"))]))


def gcc_tests(directory: str) -> list[Path]:
    """TSVC is left to the benchmark, which runs it in far less time."""
    return [test for test in sorted(unpack(directory).rglob("*.c"))
            if test.parent.name not in ("lib", "tsvc")
            and not test.stem.endswith("-lib")]


def gcc_program(test: Path, work: Path) -> Program:
    sources = [test]
    if test.parent.name == "builtins":
        sources += [test.with_stem(test.stem + "-lib"),
                    test.parent / "lib/main.c"]
    directives = re.findall(r"dg-(?:additional-)?options.*",
                            test.read_text(errors="replace"))
    # In VECT, a name such as wrapv-vect-7.c gives an option too.
    directives += [f"-f{option}" for option in re.findall(
        r"^(?:wrapv|fast-math|no-math-errno)(?=-)", test.name)]
    options = GCC_OPTIONS.findall(" ".join(directives))
    return Program(sources, ["-Wno-everything", *options], work)


def csmith_program(seed: int, work: Path) -> Program:
    source = work / "random.c"
    run([*CSMITH, "--seed", str(seed), "-o", source], cwd=work)
    return Program([source], ["-Wno-everything", "-I/usr/include/csmith"],
                   work)
