"""The steps of docs/tutorial.md against OpenBLAS on one thread, timed."""

import subprocess
import sys

from measure import BENCH, build, openblas_environment
from rivals import NATIVE, work_directory
from run_everywhere import execute
from targets import BUILD, ROOT

print(__doc__, flush=True)
target = NATIVE
work = work_directory("tutorial-listings")
execute([sys.executable, ROOT / "test/docs/Inputs/listings.py", "extract",
         work, ROOT / "docs/tutorial.md"])
plain = work / "plain.o"
execute([BUILD / "bin/lanewise-cc", *target.flags, "-O3",
         "-fno-supervectorize", "-Dgemm_plain=gemm_clang", "-xc", "-c",
         work / "listings.c.inc", "-o", plain])
execute(["llvm-objcopy-22", "--keep-global-symbol=gemm_clang", plain])
program = build(target, [BENCH / "tutorial.c", plain], "-I", work,
                "-lopenblas")
for size in ("256", "1024"):
    subprocess.run([program, size], env=openblas_environment(), check=True)
