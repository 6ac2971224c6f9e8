"""What the automatic vectorizer adds to compile time, in processor time."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from measure import cpu_seconds
from rivals import work_directory
from run_everywhere import run
from targets import BUILD, Argument

DRIVER = BUILD / "bin/lanewise-cc"
# stb_dxt.h lacks the include.
FLAGS = ["-O3", "-march=native", "-w", "-include", "string.h", "-xc", "-c"]
TURNS = 3
STB = ("dxt", "hexwave", "image", "image_resize", "image_write", "perlin",
       "rect_pack", "sprintf", "truetype", "vorbis")
SIZES = (4, 40, 400)
LOOP = "for (int i = 0; i < n; ++i)"


def repeated(text: str, outer: str = "") -> Callable[[int], str]:
    """A function with many copies of `text`, in which @ is their number."""
    return lambda count: (
        "void f(float *restrict a, float *restrict b, float *restrict c, "
        f"float x, int n) {{ {outer} {{\n"
        + "".join(text.replace("@", str(i)) + "\n" for i in range(count))
        + "}}\n")


SHAPES = {
    "loops in sequence": repeated(
        f"{LOOP} {{ if (b[i] > @) break; a[i] += b[i] * @; }}"),
    "statements in a loop": repeated(
        "x = b[i + @] * c[i] + @; a[i] += x * a[i + 1];", LOOP),
    "ifs in a loop": repeated(
        "if (b[i + @] > x) a[i] += c[i + @]; else c[i] += @;", LOOP),
    "loops in a loop": repeated(
        "x = b[i + @]; while (x > @) x /= 2; a[i] += x;", LOOP),
    "ifs in sequence": repeated("if (b[@] > x) a[@] = c[@] * x;"),
}


def seconds_of(command: Sequence[Argument]) -> float:
    start = cpu_seconds()
    run(command)
    return cpu_seconds() - start


def compile_seconds(*arguments: Argument) -> tuple[float, float]:
    """Clang's and Lanewise's, each the least of a few turns."""
    flags: list[Argument] = [*FLAGS, *arguments, "-o", work / "out.o"]
    turns = [(seconds_of(["clang-22", *flags]), seconds_of([DRIVER, *flags]))
             for _ in range(TURNS)]
    return min(clang for clang, _ in turns), min(ours for _, ours in turns)


def pass_seconds(source: Path) -> float:
    report = run([DRIVER, *FLAGS, "-ftime-report", source,
                  "-o", work / "out.o"]).stderr
    line = re.findall(r".*SuperVectorizePass", report)[0]
    # The last column is wall time, and the one before it processor time.
    return float(re.findall(r"([\d.]+) \(", line)[-2])


def print_row(label: str, clang: float, ours: float, more: str = "") -> None:
    print(f"  {label:28}{clang:8.2f} s{ours:8.2f} s{ours / clang:8.2f}x{more}",
          flush=True)


print(__doc__)
work = work_directory("compile-time")
print(f"  {'':28}{'Clang':>10}{'Lanewise':>10}{'ratio':>9}")
times = []
for name in STB:
    times.append(compile_seconds(f"-DSTB_{name.upper()}_IMPLEMENTATION",
                                 f"/usr/include/stb/stb_{name}.h"))
    print_row(f"stb_{name}", *times[-1])
print_row("All of these", sum(clang for clang, _ in times),
          sum(ours for _, ours in times))

print(f"\n  {'One function with':57}{'in the pass':>14}{'growth':>9}")
source = work / "function.c"
for name, shape in SHAPES.items():
    in_pass: list[float] = []
    for size in SIZES:
        source.write_text(shape(size))
        in_pass.append(pass_seconds(source))
        growth = f"{in_pass[-1] / in_pass[-2]:8.1f}x" if in_pass[1:] else ""
        print_row(f"{size} {name}", *compile_seconds(source),
                  f"{1000 * in_pass[-1]:11.1f} ms{growth}")
