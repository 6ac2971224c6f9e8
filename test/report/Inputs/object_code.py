"""Compares lanewise-explain's verdicts with disassembled code.

An instruction is a loop's if its line table puts it there. A vector verdict
needs one that works on a vector. A scalar one allows no arithmetic on vectors
beyond what the back end makes of scalar code, unless it says that statements
are packed.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import corpora
from run_everywhere import execute
from targets import BUILD, ROOT, SUPPORT, TARGETS

sys.path.append(str(ROOT / "test/target/Inputs"))

import cpus  # noqa: E402

# For each target: what works on a vector, and what is arithmetic on one.
# Scalar code too copies whole registers, clears them and flips signs in them.
X86 = (r"[yz]mm|^v?p(?!ush|op|refetch|ause|dep|ext[lq]?\s|xor)"
       r"|^v?(?!mov|xor|and|or|blendv)\w+(p[sd][xy]?|2dq)\s"
       r"|^v?mov([aulh]p[sd]|dq\w+|[dq])\s(.*\(.*xmm|.*xmm.*\()",
       r"^v?(p(add|sub|mul|madd|min|max|cmp|avg|abs|sad|s[lr][la])"
       r"|(add|sub|mul|div|min|max|sqrt|fn?m\w+)p[sd]\s)")
PATTERNS = {
    "avx2": X86, "avx512": X86, "sse2": X86,
    "neon": (r"^(?!movi?\s).*\b[vq]\d+|^mov\s.*\[",
             r"^[fsu]?(add|sub|mul|ml[as]|div|min|max|cm)\w*\s+v\d+\.")}
# The back end converts, counts and negates some scalars in vectors.
TOLERATED = 0.1


def instructions(code):
    """Yields the function, the text and the frames of each instruction."""
    listing = execute(["llvm-objdump-22", "-d", "--no-show-raw-insn",
                       "--section=.text", code])
    found = []
    for name, body in re.findall(r"<(.*)>:\n((?:.+\n)*)", listing):
        found += [(name, address, text) for address, text in
                  re.findall(r"^ *(\w+):\s+(.*)", body, re.M)]
    places = subprocess.run(
        ["llvm-symbolizer-22", "--obj", code, "--output-style=JSON",
         "--functions=none"], check=True, capture_output=True, text=True,
        input="".join(f"0x{address}\n" for _, address, _ in found)).stdout
    for (name, _, text), line in zip(found, places.splitlines(), strict=True):
        yield name, text + " ", json.loads(line)["Symbol"]


def belongs(frames, source):
    for depth, frame in enumerate(frames):
        at = [frame["Line"], frame["Column"]]
        if (source["first"] <= at <= source["last"]
                and Path(frame["FileName"]).name == Path(source["file"]).name
                and [outer["Line"] for outer in frames[depth + 1:]]
                == source["calls"]):
            return True
    return False


def fault(loop, texts, target):
    on_vectors, arithmetic = (
        sum(bool(re.search(pattern, text)) for text in texts)
        for pattern in PATTERNS[target])
    if loop["verdict"] not in ("scalar", "unrolled"):
        # Two lanes of constants may be stored from one general register.
        is_folded = re.search(r"blocks of shape (1x)?2,", loop["text"])
        return ("no vector instruction"
                if texts and not (on_vectors or is_folded) else None)
    if ("packed" not in loop["text"]
            and arithmetic > 2 + TOLERATED * len(texts)):
        return f"{arithmetic} of {len(texts)} instructions are on vectors"
    return None


def check(source, target, more, work, tally):
    flags = [*TARGETS[target].flags, "-O3", "-w", f"-I{SUPPORT}",
             *(f"-I{path}" for path in cpus.GENERATORS), *more,
             *["-std=c++20"] * (source.suffix == ".cpp")]
    loops = json.loads(execute([BUILD / "bin/lanewise-explain", source,
                                "--top=0", "--json=-", *flags]))["loops"]
    # Linking gives each function an address of its own.
    code = work / "code.so"
    execute([BUILD / "bin/lanewise-cc", *flags, "-gline-tables-only",
             "-fuse-ld=lld", "-nostdlib", "-Wl,--noinhibit-exec",
             "-Wl,--unresolved-symbols=ignore-all", source, "-o", code])
    by_function = defaultdict(list)
    for name, text, frames in instructions(code):
        by_function[name].append((text, frames))
    for loop in loops:
        texts = [text for text, frames in by_function[loop["symbol"]]
                 if belongs(frames, loop["source"])]
        tally[loop["verdict"] if texts else "without code"] += 1
        # The check has to notice a scalar loop that is passed off as vectors.
        if loop["verdict"] == "scalar" and "packed" not in loop["text"]:
            tally["forgeries caught"] += bool(
                fault({**loop, "verdict": "vectorized"}, texts, target))
            tally["forgeries"] += bool(texts)
        if why := fault(loop, texts, target):
            tally["false"] += 1
            print(f"{loop['file']}:{loop['line']}: {target}: "
                  f"{loop['function']}: '{loop['text']}', but {why}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every", type=int, default=1, metavar="N")
    every = parser.parse_args().every
    tsvc = corpora.unpack(corpora.VECT) / "tsvc"
    programs = [*((test, []) for test in cpus.kernels()[::every]),
                *((test, ["-Wno-everything"])
                  for test in sorted(tsvc.glob("*.c"))[::every])]
    tally = Counter()
    with tempfile.TemporaryDirectory() as work:
        for number, (source, more) in enumerate(programs):
            target = list(PATTERNS)[number % len(PATTERNS)]
            check(source, target, more, Path(work), tally)
    print(", ".join(f"{count} {name}" for name, count in tally.most_common()))
    return bool(tally["false"] or 20 * tally["without code"] > tally.total()
                or not (tally["vectorized"] and tally["scalar"])
                or tally["forgeries caught"] < 0.8 * tally["forgeries"])


if __name__ == "__main__":
    sys.exit(main())
