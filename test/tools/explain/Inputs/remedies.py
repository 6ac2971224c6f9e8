"""Checks the remedies for loops.cpp against the comments in it."""

import json
import re
import subprocess
from pathlib import Path

loops = json.loads(subprocess.check_output([
    "lanewise-explain", "loops.cpp", "--json=-", "--top=99",
    "-march=x86-64-v3"]))["loops"]
by_line = {loop["line"]: loop for loop in loops}
for number, text in enumerate(Path("loops.cpp").read_text().splitlines(), 1):
    if not (wanted := re.search(r"// (Needs|Tries no) (.*)\.", text)):
        continue
    loop = by_line[number]
    assert loop["verdict"] == "scalar", loop
    needed = [remedy["action"] for remedy in loop["remedies"]["needed"]]
    if wanted[1] == "Tries no":
        assert wanted[2] not in loop["remedies"]["tried"], loop
    elif wanted[2] == "nothing that exists":
        assert not needed, loop
    else:
        assert len(needed) == 1 and wanted[2] in needed[0], loop
assert by_line[max(by_line)]["function"] == "f"
