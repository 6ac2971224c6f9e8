"""Builds the tests that come with zlib and GoogleTest, and runs them here.

The arguments go to the compiler.
"""

import subprocess
import sys
from pathlib import Path

from corpora import ZLIB, unpack
from real_libraries import zlib_sources

GOOGLETEST = Path("/usr/src/googletest/googletest")


def test(driver, *arguments):
    subprocess.run([driver, "-w", *sys.argv[1:], *arguments, "-o", "program"],
                   check=True)
    subprocess.run([Path("program").resolve()], check=True)


zlib = unpack(ZLIB)
for name in ("example.c", "infcover.c"):
    test("lanewise-cc", "-DHAVE_UNISTD_H", "-I", zlib, *zlib_sources(),
         zlib / "test" / name)
test("lanewise-c++", "-I", GOOGLETEST, "-I", GOOGLETEST / "include",
     *(GOOGLETEST / name for name in (
         "src/gtest-all.cc", "src/gtest_main.cc", "test/gtest_unittest.cc")))
