"""Debian's source packages at -O3 -march=native, with their own test suites.

Each is tested as Lanewise builds it by default, and with costs ignored. The
compile time and the size of the default build are over Clang's.
"""

import re
import shutil
import sys
from statistics import geometric_mean

from debian_packages import PACKAGES, Build, Package
from measure import options
from rivals import work_directory
from run_everywhere import Failure
from targets import BUILD

FLAGS = ["-O3", "-march=native"]
OURS = [BUILD / "bin/lanewise-cc", BUILD / "bin/lanewise-c++"]
ALWAYS = "-fplugin-arg-lanewise-supervectorize-always"


def try_out(package: Package) -> tuple[int, int, int, float, float]:
    """Returns the three counts of loops and the two ratios, if it passes."""
    home = work_directory("packages") / package.name
    clang = Build(package, home / "clang", ["clang-22", "clang++-22"], FLAGS)
    # Our verdicts take time that a user's build does not.
    ours = Build(package, home / "default", OURS, FLAGS, counts_loops=False)
    ratios = (ours.seconds / clang.seconds,
              ours.code_bytes() / clang.code_bytes())
    ours.test()
    counted = Build(package, home / "counted", OURS, FLAGS)
    always = Build(package, home / "always", OURS, [*FLAGS, ALWAYS])
    always.test()
    shutil.rmtree(home)
    return (clang.vector_loops(), counted.vector_loops(),
            always.vector_loops(), *ratios)


print(__doc__)
print(f"  {'':34}{'vector loops':^24}\n  {'':34}"
      f"{'Clang':>8}{'default':>8}{'no cost':>8}{'time':>8}{'size':>8}")
ROW = "  {:34}{:8}{:8}{:8}{:8.2f}{:8.2f}"
chosen = [each for each in PACKAGES if re.fullmatch(options().only, each.name)]
rows = []
for package in chosen:
    title = f"{package.name} ({package.field}{', C++' * package.is_cxx})"
    try:
        rows.append(try_out(package))
        print(ROW.format(title, *rows[-1]), flush=True)
    except Failure as failure:
        print(f"  {title} FAILED {failure}", flush=True)
if rows:
    columns = list(zip(*rows))
    print(ROW.format(f"{len(rows)} of {len(chosen)} passed",
                     *map(sum, columns[:3]),
                     *map(geometric_mean, columns[3:])))
sys.exit(len(rows) != len(chosen))
