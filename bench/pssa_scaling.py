"""Time and memory to take one function to Predicated SSA and back."""

import os
import re
import subprocess
from collections.abc import Callable
from pathlib import Path

from targets import BUILD

SIZES = (1_000, 10_000)
OPT = ["opt-22", f"-load-pass-plugin={BUILD}/lib/lanewise/LanewiseOpt-22.so",
       "-disable-output", "-disable-verify", "-time-passes"]


def test(i: int) -> str:
    return (f"b{i}: %v{i} = call i32 @g(i32 {i})\n"
            f"%c{i} = icmp eq i32 %v{i}, 0\n")


def sequence(n: int) -> str:
    return "".join(
        f"{test(i)} br i1 %c{i}, label %t{i}, label %j{i}\n"
        f"t{i}: %w{i} = call i32 @g(i32 %v{i}) br label %j{i}\n"
        f"j{i}: %p{i} = phi i32 [%v0, %b{i}], [%w{i}, %t{i}]\n"
        f"call i32 @g(i32 %p{i}) br label %b{i + 1}\n"
        for i in range(n)) + f"b{n}: ret i32 0"


def nested(n: int) -> str:
    return "".join(
        f"{test(i)} br i1 %c{i}, label %b{i + 1}, label %j{i}\n"
        f"j{i}: %p{i} = phi i32 [%v{i}, %b{i}], [%w{i + 1}, %j{i + 1}]\n"
        f"%w{i} = call i32 @g(i32 %p{i})\n"
        + (f"br label %j{i - 1}\n" if i else "ret i32 %w0\n")
        for i in range(n)) + (
        f"b{n}: br label %j{n}\n"
        f"j{n}: %w{n} = call i32 @g(i32 0) br label %j{n - 1}")


def merge(n: int) -> str:
    values = ", ".join(f"[%v{i}, %b{i}]" for i in range(n))
    return f"%r = phi i32 {values}\n"


def early_exits(n: int) -> str:
    return "".join(f"{test(i)} br i1 %c{i}, label %out, label %b{i + 1}\n"
                   for i in range(n)) + (
        f"b{n}: ret i32 0\n out: {merge(n)} ret i32 %r")


def loop_exits(n: int) -> str:
    return "".join(f"{test(i)} br i1 %c{i}, label %t{i}, label %b{i + 1}\n"
                   f"t{i}: ret i32 %v{i}\n"
                   for i in range(n)) + f"b{n}: br label %b0"


def inner_loops(n: int) -> str:
    return "".join(f"{test(i)} br i1 %c{i}, label %b{i}, label %b{i + 1}\n"
                   for i in range(n)) + f"b{n}: br label %b0"


def switch(n: int) -> str:
    cases = " ".join(f"i32 {i}, label %b{i}" for i in range(1, n))
    return (f"{test(0)} switch i32 %v0, label %out [{cases}]\n"
            + "".join(f"{test(i)} br label %out\n" for i in range(1, n))
            + f"out: {merge(n)} ret i32 %r")


def invokes(n: int) -> str:
    return "".join(f"{test(i)} invoke i32 @g(i32 %v{i}) to label %b{i + 1} "
                   "unwind label %out\n" for i in range(n)) + (
        f"b{n}: ret i32 0\n out: {merge(n)} landingpad i32 cleanup ret i32 %r")


def loop_entries(n: int) -> str:
    cases = " ".join(f"i32 {i}, label %b{i}" for i in range(2, n + 1))
    return f"{test(0)} switch i32 %v0, label %b1 [{cases}]\n" + "".join(
        f"b{i}: %p{i} = phi i32 [0, %b0], [%v{i - 1 or n}, %b{i - 1 or n}]\n"
        f"%v{i} = call i32 @g(i32 %p{i}) br label %b{i % n + 1}\n"
        for i in range(1, n + 1))


SHAPES: dict[str, Callable[[int], str]] = {
    "ifs in sequence": sequence, "nested ifs": nested,
    "early exits": early_exits, "exits from a loop": loop_exits,
    "loops in a loop": inner_loops, "cases of a switch": switch,
    "invokes": invokes, "entries to a loop": loop_entries}


def run_opt(passes: str, source: Path) -> tuple[str, float]:
    """What opt reports, and its peak memory in MB."""
    with subprocess.Popen([*OPT, f"-passes={passes}", source], text=True,
                          stderr=subprocess.PIPE) as opt:
        assert opt.stderr
        report = opt.stderr.read()
        _, status, usage = os.wait4(opt.pid, 0)
    if status:
        raise SystemExit(report)
    return report, usage.ru_maxrss / 1024


def measure(body: str) -> tuple[float, float]:
    """Milliseconds, the least of five runs, and MB beyond those of the IR."""
    source = BUILD / "bench/scaling.ll"
    source.parent.mkdir(exist_ok=True)
    source.write_text("declare i32 @g(i32)\n"
                      "define i32 @f() personality ptr @g {\n"
                      f"entry: br label %b0\n{body}\n}}\n")
    runs = [run_opt("pssa-roundtrip", source) for _ in range(5)]
    seconds = min(
        float(re.findall(r"([\d.]+) \([ \d.%]+\) +\S*RoundTrip", report)[0])
        for report, _ in runs)
    return 1000 * seconds, runs[0][1] - run_opt("no-op-module", source)[1]


print(__doc__)
print(f"  {'Branches':20}" + "".join(f"{size:18,}" for size in SIZES)
      + f"{'growth':>16}")
for name, shape in SHAPES.items():
    small, large = (measure(shape(size)) for size in SIZES)
    print(f"  {name:20}"
          + "".join(f"{ms:7.1f} ms{mb:5.1f} MB" for ms, mb in (small, large))
          + f"{large[0] / small[0]:9.1f}x{large[1] / small[1]:5.1f}x",
          flush=True)
