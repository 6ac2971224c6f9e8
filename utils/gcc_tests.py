"""GCC's test suite, which is unpacked from Debian's gcc-12-source."""

import subprocess
import tempfile
from pathlib import Path

from targets import BUILD

ARCHIVE = "/usr/src/gcc-12/gcc-12.2.0-dfsg.tar.xz"
SUITE = "gcc-12.2.0/gcc/testsuite"
TORTURE = "gcc.c-torture/execute"
VECT = "gcc.dg/vect"


def unpack(directory: str) -> Path:
    """Where TORTURE or VECT is. Reading the archive is slow, so both come."""
    suite = BUILD / "gcc-tests"
    if not suite.exists():
        with tempfile.TemporaryDirectory(dir=BUILD) as staging:
            subprocess.run(["tar", "-xf", ARCHIVE, "-C", staging,
                            f"{SUITE}/{TORTURE}", f"{SUITE}/{VECT}"],
                           check=True)
            if not suite.exists():
                Path(staging, SUITE).rename(suite)
    return suite / directory
