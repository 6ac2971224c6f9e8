"""How to build some of Debian's source packages, and run their own tests."""

import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from debian_sources import source_of
from measure import cpu_seconds
from run_everywhere import Failure, execute
from targets import Argument

JOBS = len(os.sched_getaffinity(0))
MAKE = f"make -j{JOBS}"
TIME_LIMIT_SECONDS = 1800


@dataclass(frozen=True)
class Package:
    """Its steps are commands for the shell, in a copy of its source."""

    name: str
    field: str
    configure: str
    build: str
    test: str
    is_cxx: bool = False


def autotools(name: str, field: str, options: str = "", test: str = "check",
              first: str = "") -> Package:
    return Package(name, field, f"{first}./configure {options}", MAKE,
                   f"{MAKE} {test}")


def cmake(name: str, field: str, options: str = "", test: str = "",
          is_cxx: bool = False) -> Package:
    return Package(
        name, field, f"cmake -B out -DCMAKE_BUILD_TYPE=Release {options}",
        f"{MAKE} -C out",
        test or f"ctest --test-dir out -j{JOBS} --no-tests=error "
        "--output-on-failure", is_cxx)


def plain(name: str, field: str, build: str, test: str) -> Package:
    return Package(name, field, "true", f'{MAKE} CC="$CC" {build}',
                   f'make CC="$CC" {test}')


STATIC = "--disable-shared --disable-maintainer-mode"
PACKAGES = [
    cmake("libjpeg-turbo", "codecs", "-DWITH_SIMD=0 -DENABLE_SHARED=0 "
          "-DWITH_TURBOJPEG=0 -DFLOATTEST=0"),
    autotools("libpng1.6", "codecs", STATIC,
              first="chmod +x tests/* && autoreconf -fi && "),
    autotools("libvorbis", "codecs", STATIC, first="autoreconf -fi && "),
    autotools("opus", "codecs", f"{STATIC} --disable-intrinsics --disable-doc",
              first="autoreconf -fi && "),
    cmake("libyuv", "codecs",
          "-DTEST=ON -DCMAKE_CXX_FLAGS=-DLIBYUV_DISABLE_X86",
          "out/libyuv_unittest", is_cxx=True),
    autotools("zlib", "compression", "--static", "test"),
    plain("bzip2", "compression", "bzip2", "test"),
    cmake("brotli", "compression"),
    # Otherwise two of its targets race to write the same archive.
    cmake("snappy", "compression",
          "-DBUILD_SHARED_LIBS=ON -DSNAPPY_BUILD_BENCHMARKS=OFF", is_cxx=True),
    autotools("libsodium", "cryptography", f"{STATIC} --disable-asm",
              first="autoreconf -fi && "),
    autotools("nettle", "cryptography", "--disable-shared --disable-assembler "
              "--disable-documentation --disable-public-key"),
    Package("libtomcrypt", "cryptography", "true", f'{MAKE} CC="$CC" test',
            "./test"),
    Package("libtommath", "numerics", "true", f'{MAKE} CC="$CC" test',
            "./test"),
    cmake("double-conversion", "numerics", "-DBUILD_TESTING=ON", is_cxx=True),
    cmake("muparser", "numerics", "-DENABLE_OPENMP=OFF", is_cxx=True),
    cmake("imath", "numerics", is_cxx=True),
    autotools("gdbm", "databases", f"{STATIC} --without-readline",
              first="autoreconf -fi && "),
    cmake("leveldb", "databases", "-DLEVELDB_BUILD_BENCHMARKS=OFF",
          is_cxx=True),
    cmake("pugixml", "parsers", "-DPUGIXML_BUILD_TESTS=ON", is_cxx=True),
    autotools("mawk", "interpreters"),
    autotools("jimtcl", "interpreters", "--disable-docs", "test"),
    cmake("pcre2", "interpreters", "-DPCRE2_BUILD_PCRE2GREP=OFF"),
    cmake("tinyxml2", "parsers", "-Dtinyxml2_BUILD_TESTING=ON", is_cxx=True)]


class Build:
    """A package as one compiler builds it."""

    def __init__(self, package: Package, directory: Path,
                 compilers: Sequence[Argument], flags: Sequence[str],
                 counts_loops: bool = True):
        self.package, self.directory = package, directory
        shutil.rmtree(directory, ignore_errors=True)
        shutil.copytree(source_of(package.name), directory, symlinks=True)
        self.settings = {**os.environ, "REMARKS": ""}
        # The last flag counts, so these beat those of the package.
        for name, compiler in zip(("CC", "CXX"), compilers):
            wrapper = directory / f"clang-as-{name}"
            wrapper.write_text(
                f'#!/bin/sh\nexec {shlex.quote(str(compiler))} "$@" '
                f"{shlex.join(flags)} -w -Qunused-arguments $REMARKS\n")
            wrapper.chmod(0o755)
            self.settings[name] = str(wrapper)
        self.run(package.configure)
        start = cpu_seconds()
        self.remarks = self.run(package.build, REMARKS=counts_loops * (
            "-Rpass=supervectorize|loop-vectorize -fno-caret-diagnostics"))
        self.seconds = cpu_seconds() - start

    def run(self, command: str, **more: str) -> str:
        done = subprocess.run(
            ["timeout", str(TIME_LIMIT_SECONDS), "sh", "-c", command],
            cwd=self.directory, env={**self.settings, **more},
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT, errors="replace")
        if done.returncode:
            raise Failure(f"in {self.directory}: {command}\n"
                          f"{done.stdout[-3000:]}")
        return done.stdout

    def code_bytes(self) -> int:
        objects = [path for path in self.directory.rglob("*.o")
                   if path.stat().st_size]
        sizes = execute(["llvm-size-22", "--totals", *objects])
        return int(sizes.splitlines()[-1].split()[0])

    def vector_loops(self) -> int:
        """Those in the package's own source, by any vectorizer."""
        return len(set(re.findall(
            r"^(?!/usr/)(\S+:\d+):\d+: remark: vectorized (?!.*\(at line)",
            self.remarks, re.M)))

    def test(self) -> None:
        self.run(self.package.test)
