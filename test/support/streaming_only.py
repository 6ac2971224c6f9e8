"""Fails if the objects can reach an SVE instruction outside streaming mode.

A CPU with SME and no SVE would trap there, but QEMU cannot be such a CPU.
Every function is taken to start outside that mode.
"""

import re
import subprocess
import sys

SVE = re.compile(r"\b(z|pn?)\d+\b|^(cnt|(sq|uq)?(inc|dec))[bhwd]\b"
                 r"|^(rdvl|addvl|addpl|setffr)\b")
# It asks the kernel whether there is SVE.
GUARDED = {"__arm_get_current_vg"}


def functions(path):
    listing = subprocess.check_output(
        ["llvm-objdump", "-d", "--no-show-raw-insn", path], text=True)
    for name, body in re.findall(r"^\w+ <(.*)>:\n((?:.+\n)*)", listing, re.M):
        lines = re.findall(r"^ *(\w+):\s+(.*?)(?: *//.*)?$", body, re.M)
        yield name, {int(at, 16): " ".join(text.split()) for at, text in lines}


def reachable(code):
    """Each address that can be reached, and whether in streaming mode."""
    seen, pending = set(), [(min(code), False)]
    while pending:
        at, streaming = state = pending.pop()
        if state in seen or at not in code:
            continue
        seen.add(state)
        text = code[at]
        if switch := re.fullmatch(r"sm(start|stop)( sm)?", text):
            streaming = switch[1] == "start"
        if jump := re.match(r"(b|b\.\w+|[ct]bn?z) .*?0x(\w+) <", text):
            pending.append((int(jump[2], 16), streaming))
        if not re.match(r"(b|br|brk|ret)\b(?!\.)", text):
            pending.append((at + 4, streaming))
    return sorted(seen)


inside, outside = 0, []
for path in sys.argv[1:]:
    for name, code in functions(path):
        for at, streaming in reachable(code) if name not in GUARDED else []:
            if SVE.search(code[at].partition("<")[0]):
                inside += streaming
                outside += [] if streaming else [f"{name}: {code[at]}"]
if outside or not inside:
    sys.exit("\n".join(outside) or "there is no streaming code to check")
