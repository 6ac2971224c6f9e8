"""Builds and checks x264, libjpeg-turbo and libyuv, each with its own flags.

Lanewise's and Clang's builds are timed in each run. The others are kept.
"""

import json
import os
import re
import shlex
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from debian_sources import source_of
from measure import BENCH, cpu_seconds
from rivals import work_directory
from run_everywhere import execute
from targets import BUILD, Argument

HERE = BENCH / "codecs"
JOBS = f"-j{len(os.sched_getaffinity(0))}"
# Alignment keeps a function's speed independent of those before it.
ALIGN = "-falign-functions=64"
NOT_IN_X264 = ("opencl", "avs", "swscale", "lavf", "ffms", "gpac", "lsmash",
               "bashcompletion")


@dataclass(frozen=True)
class Compiler:
    name: str
    c: Argument
    cxx: Argument
    flags: Sequence[str]

    def options(self) -> str:
        return shlex.join([ALIGN, *self.flags])


@dataclass
class Build:
    directory: Path
    # What compiling its C took, and the size of the code.
    seconds: float
    code_bytes: int


# Compiles in a directory, and returns the seconds and the objects that count.
Recipe = Callable[[Compiler, Path], tuple[float, list[Path]]]


def timed(command: Sequence[Argument]) -> float:
    start = cpu_seconds()
    execute(command)
    return cpu_seconds() - start


def build(recipe: Recipe, compiler: Compiler) -> Build:
    directory = work_directory(f"codecs/{recipe.__name__}/{compiler.name}"
                               + "".join(compiler.flags[:1]))
    record = directory / "build.json"
    is_kept = (record.exists()
               and json.loads(record.read_text())[0] == compiler.options())
    if not is_kept:
        shutil.rmtree(directory)
        directory.mkdir()
    if not is_kept or compiler.name in ("Lanewise", "Clang"):
        seconds, objects = recipe(compiler, directory)
        sizes = execute(["llvm-size-22", "--totals", *objects])
        record.write_text(json.dumps([compiler.options(), seconds,
                                      int(sizes.splitlines()[-1].split()[0])]))
    return Build(directory, *json.loads(record.read_text())[1:])


def make_x264(compiler: Compiler, directory: Path, driver: str,
              *settings: str) -> tuple[float, list[Path]]:
    """Builds the library, and `kernels`: a checkasm whose source is `driver`.

    Only the C is compiled again in a directory that has been used.
    """
    make: list[Argument] = ["make", "-C", directory, JOBS, "-f", "kernels.mak"]
    listing = directory / "objects.txt"
    if not listing.exists():
        # Its makefile cannot take a path with a space in it.
        (directory / "source").symlink_to(source_of("x264"))
        (directory / "cc").symlink_to(shutil.which(compiler.c) or compiler.c)
        execute(["env", "-C", directory, "CC=./cc", "source/configure",
                 "--bit-depth=8", f"--extra-cflags={compiler.options()}",
                 *(f"--disable-{part}" for part in NOT_IN_X264), *settings])
        flags = directory / "config.mak"
        flags.write_text(flags.read_text().replace("-fno-tree-vectorize", ""))
        shutil.copy(HERE / "kernels.mak", directory)
        shutil.copy(BENCH / "count.h", directory)
        (directory / "kernels.c").write_text(driver)
        execute([*make, ".depend"])
        listing.write_text(execute([*make, "-n", "libx264.a"]))
    objects = re.findall(r"-c source/\S+\.c -o (\S+)", listing.read_text())
    for name in objects:
        (directory / name).unlink(missing_ok=True)
    seconds = timed([*make, *objects])
    execute([*make, "kernels"])
    return seconds, [directory / name for name in objects]


def edit_checkasm(pattern: str, replacement: str) -> str:
    """The source of the driver, which has no kernel in it, with one change."""
    text, count = re.subn(pattern, lambda _: replacement,
                          (source_of("x264") / "tools/checkasm.c").read_text())
    assert count == 1
    return text


def x264(compiler: Compiler, directory: Path) -> tuple[float, list[Path]]:
    """Its `kernels` skips all instruction sets but the best that C may use."""
    result = make_x264(compiler, directory, edit_checkasm(
        r"(?=#if ARCH_X86 .*\n *if\( cpu_detect & X264_CPU_MMX2)",
        "#ifndef __AVX512F__\ncpu_detect &= ~X264_CPU_AVX512;\n#endif\n"
        # A first round sets up the tables of its entropy coder.
        "int timed = do_bench; do_bench = 0; check_all_funcs(0, 0);\n"
        "do_bench = timed; return check_all_funcs(0, cpu_detect);\n"))
    execute(["make", "-C", directory, JOBS, "x264", "checkasm8"])
    execute([directory / "checkasm8"])
    return result


def x264_for_counting(compiler: Compiler,
                      directory: Path) -> tuple[float, list[Path]]:
    """Its `kernels` is for AArch64, and names and counts each C kernel."""
    target = "--target=aarch64-linux-gnu"
    driver = edit_checkasm(
        r"#define call_c2.*",
        '#include "count.h"\n#define call_c2(f, ...) ({ '
        'fprintf(stderr, "kernel %s\\n", func_name); '
        "COUNTED(f(__VA_ARGS__)); })")
    return make_x264(compiler, directory, driver, "--host=aarch64-linux-gnu",
                     "--cross-prefix=aarch64-linux-gnu-",
                     f"--extra-asflags={target}",
                     f"--extra-ldflags={target} -static -fuse-ld=lld")


def cmake(source: Path, compiler: Compiler, directory: Path,
          *settings: str) -> None:
    execute(["cmake", "-S", source, "-B", directory, "-G", "Ninja",
             "-DCMAKE_BUILD_TYPE=Release",
             "-DCMAKE_POSITION_INDEPENDENT_CODE=ON",
             f"-DCMAKE_C_COMPILER={compiler.c}",
             f"-DCMAKE_CXX_COMPILER={compiler.cxx}",
             f"-DCMAKE_C_FLAGS={compiler.options()}",
             f"-DCMAKE_CXX_FLAGS={compiler.options()}", *settings])
    execute(["ninja", "-C", directory, "clean"])


def link_workloads(name: str, archive: Path, *flags: Argument,
                   output: str = "workloads.so") -> None:
    execute(["clang++-22", "-O1", "-std=c++20", "-fPIC", "-shared",
             "-Wl,-Bsymbolic", "-fuse-ld=lld", "-I", BENCH / "libraries",
             *flags, HERE / name, archive, "-o", archive.parent / output])


def jpeg(compiler: Compiler, directory: Path) -> tuple[float, list[Path]]:
    source = source_of("libjpeg-turbo")
    cmake(source, compiler, directory, "-DENABLE_SHARED=OFF",
          f"-DWITH_SIMD={int(compiler.name == 'By hand')}",
          "-DWITH_TURBOJPEG=OFF")
    ninja: list[Argument] = ["ninja", "-C", directory, JOBS]
    seconds = timed([*ninja, "jpeg-static"])
    execute(ninja)
    # Its sums for the floating-point transforms allow no fused products.
    execute(["ctest", "--test-dir", directory, JOBS, "-E", "float"])
    link_workloads("jpeg.cpp", directory / "libjpeg.a", "-I", source,
                   "-I", directory, f'-DPICTURES="{source}/testimages"')
    return seconds, [directory / "libjpeg.a"]


def yuv_tests() -> Path:
    """Its tests compare C with intrinsics, and one build serves all."""
    source = source_of("libyuv")
    archive = work_directory("codecs/yuv") / "tests.a"
    if not archive.exists():
        objects = []
        for test in sorted(source.glob("unit_test/*.cc")):
            objects.append(archive.with_name(test.stem + ".o"))
            execute(["clang++-22", "-w", "-I", source / "include", "-c", test,
                     "-o", objects[-1]])
        execute(["llvm-ar-22", "rc", archive, *objects])
    return archive


def yuv(compiler: Compiler, directory: Path) -> tuple[float, list[Path]]:
    source = source_of("libyuv")
    cmake(source, compiler, directory, "-DCMAKE_DISABLE_FIND_PACKAGE_JPEG=ON")
    seconds = timed(["ninja", "-C", directory, JOBS, "yuv"])
    archive = directory / "libyuv.a"
    execute(["clang++-22", "-fuse-ld=lld", "-Wl,--whole-archive", yuv_tests(),
             "-Wl,--no-whole-archive", archive, "-lgtest",
             "-o", directory / "tests"])
    execute([directory / "tests", "--gtest_brief=1"])
    link_workloads("yuv.cpp", archive, "-I", source / "include")
    link_workloads("yuv.cpp", archive, "-I", source / "include", "-DBY_HAND",
                   output="by-hand.so")
    return seconds, [archive]


def lanewise(flags: Sequence[str]) -> Compiler:
    return Compiler("Lanewise", BUILD / "bin/lanewise-cc",
                    BUILD / "bin/lanewise-c++", flags)


def clang(flags: Sequence[str], name: str = "Clang") -> Compiler:
    return Compiler(name, "clang-22", "clang++-22", flags)
