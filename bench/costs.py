"""The cycles that operations take here, beside the compiler's table."""

import platform
import re
import sys

from measure import BENCH, build
from rivals import NATIVE
from run_everywhere import execute
from targets import ROOT

FAMILIES = ("Zen 2, 3", "Zen 4, 5", "Client", "Server")

print(__doc__, flush=True)
if platform.machine() != "x86_64":
    print("This measures x86-64 only.")
    sys.exit()
output = execute([build(NATIVE, [BENCH / "costs.c"], "-fno-supervectorize")])
measured = dict(line.split() for line in output.splitlines())
print(f"  {'':18}{'Here':>10}" + "".join(f"{name:>10}" for name in FAMILIES))
for name, row in re.findall(r"\{Cost::(\w+), +\{(.*?)\}",
                            (ROOT / "src/target/x86/Costs.cpp").read_text()):
    here = f"{float(measured[name]):.2f}" if name in measured else ""
    print(f"  {name:18}{here:>10}"
          + "".join(f"{float(entry):10.2f}" for entry in row.split(",")))
