"""x264, libjpeg-turbo and libyuv: the speed of their plain C over Clang's."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from statistics import geometric_mean

from matplotlib import pyplot

import codec_builds
import icount
from codec_builds import HERE, Build, Compiler, clang, lanewise, timed
from measure import build, options
from real_libraries import race
from rivals import chosen, find_gcc
from run_everywhere import Failure, execute, run
from targets import ROOT, TARGETS, Argument

HAND = "By hand"
CHECKASM_TURNS = 6
ENCODE_TURNS = 3
# What the name of one of x264's kernels says of its size.
SIZE = r"_?\d+x\d+c?|_w\d+$|(?:(?<=last)|(?<=run)|(?<=score))\d+$"

# By workload, then by column.
Table = dict[str, dict[str, float]]


def over_clang(costs: Table) -> Table:
    return {name: {column: row["Clang"] / cost for column, cost in row.items()
                   if column != "Clang"} for name, row in costs.items()}


def mean_of(rows: Iterable[Mapping[str, float]]) -> dict[str, float]:
    every = list(rows)
    return {column: geometric_mean(row[column] for row in every)
            for column in every[0]}


def by_family(ratios: Table) -> Table:
    """A family is the functions that differ only in size."""
    members = defaultdict(list)
    for name, row in ratios.items():
        members[re.sub(SIZE, "", name)].append(row)
    return {name: mean_of(rows) for name, rows in sorted(members.items())}


def report(title: str, ratios: Table) -> None:
    def print_row(label: str, cells: Iterable[str]) -> None:
        print(f"  {label:36}" + "".join(f"{cell:>10}" for cell in cells))

    print(f"\n{title}")
    print_row("", next(iter(ratios.values())))
    rows = dict(ratios)
    if len(ratios) > 1:
        mean = rows[f"Geometric mean of {len(ratios)}"] = mean_of(
            ratios.values())
        rows["Worst"] = {column: min(row[column] for row in ratios.values())
                         for column in mean}
    for name, row in rows.items():
        print_row(name, (f"{ratio:.2f}" for ratio in row.values()))


def build_all(recipe: codec_builds.Recipe,
              compilers: list[Compiler]) -> dict[str, Build]:
    builds = {compiler.name: codec_builds.build(recipe, compiler)
              for compiler in compilers}
    ours, theirs = builds["Lanewise"], builds["Clang"]
    print(f"\n{recipe.__name__} passes its own checks. Lanewise takes "
          f"{ours.seconds / theirs.seconds:.2f} times Clang's time to compile "
          f"it, and makes {ours.code_bytes / theirs.code_bytes:.2f} times the "
          "code.", flush=True)
    return builds


def time_checkasm(builds: dict[str, Build]) -> Table:
    """The least of several runs, in turns."""
    costs: Table = defaultdict(dict)
    for _ in range(CHECKASM_TURNS):
        for compiler, own in builds.items():
            output = execute([own.directory / "kernels", "--bench", "1"])
            for name, unit, figure in re.findall(
                    r"^(\S+?)_(c|avx\w*): (-?\d+)$", output, re.M):
                column = compiler if unit == "c" else HAND
                cost = max(1.0, float(figure))
                costs[name][column] = min(costs[name].get(column, cost), cost)
    return {name: {column: row[column] for column in [*builds, HAND]}
            for name, row in costs.items() if len(row) > len(builds)}


def time_encode(builds: dict[str, Build], flags: Sequence[str]) -> Table:
    has_avx512 = "__AVX512F__" in execute(
        ["clang-22", *flags, "-dM", "-E", "-xc", "/dev/null"])
    video = builds["Clang"].directory.parent / "video.y4m"
    execute([build(TARGETS["sse2"], [HERE / "video.cpp"], "-std=c++20"),
             video])
    commands: dict[str, list[Argument]] = {
        name: [own.directory / "x264", "--no-asm"]
        for name, own in builds.items()}
    commands[HAND] = [builds["Clang"].directory / "x264",
                      f"--asm={'AVX512' if has_avx512 else 'AVX2'}"]
    seconds: dict[str, float] = {}
    for _ in range(ENCODE_TURNS):
        for name, command in commands.items():
            turn = timed([*command, "--quiet", "--threads=1", video,
                          "-o", video.with_name(f"{name}.264")])
            seconds[name] = min(seconds.get(name, turn), turn)
    if (video.with_name("Lanewise.264").read_bytes()
            != video.with_name("Clang.264").read_bytes()):
        raise Failure("Lanewise's x264 encodes otherwise than Clang's")
    return {"a whole encode": seconds}


def count_checkasm() -> Table:
    neon = TARGETS["neon"]
    costs: Table = defaultdict(lambda: defaultdict(float))
    for compiler in (clang(neon.flags),
                     lanewise([*neon.flags, *options().lanewise_flags])):
        own = codec_builds.build(codec_builds.x264_for_counting, compiler)
        done = run(icount.command(neon, own.directory / "kernels") + ["1"])
        for name, count in zip(re.findall(r"^kernel (.*)", done.stderr, re.M),
                               icount.parse(done.stdout), strict=True):
            costs[name][compiler.name] += count.instructions
    return costs


def draw(ratios: Table, path: Path) -> None:
    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "",
                            "font.family": "sans-serif", "font.size": 8})
    names = sorted(ratios, key=lambda name: -ratios[name][HAND])
    half = (len(names) + 1) // 2
    figure, panels = pyplot.subplots(1, 2, figsize=(9, 0.17 * half + 1),
                                     sharex=True, layout="constrained")
    for axes, part in zip(panels, (names[:half], names[half:])):
        for column, height, colour in ((HAND, 0.8, "silver"),
                                       ("Lanewise", 0.4, "tab:blue")):
            axes.barh(part, [ratios[name][column] - 1 for name in part],
                      height, left=1, label=column, color=colour)
        axes.set_xscale("log", base=2)
        axes.set_xticks([2.0 ** power for power in range(-2, 6)])
        axes.xaxis.set_major_formatter("{x:g}")
        axes.set_ylim(half - 0.4, -0.6)
        axes.grid(axis="x", color="gainsboro")
        axes.set_axisbelow(True)
        axes.spines[["top", "right"]].set_visible(False)
    panels[1].legend(frameon=False, loc="lower right")
    figure.suptitle("x264's kernels: speed over Clang's build of their C")
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def measure_x264(compilers: list[Compiler]) -> None:
    builds = build_all(codec_builds.x264, compilers)
    families = by_family(over_clang(time_checkasm(builds)))
    report("Its kernels, by checkasm", families)
    report("Its encoder, with --no-asm",
           over_clang(time_encode(builds, compilers[0].flags)))
    if not options().flags and not options().lanewise_flags:
        draw(families, ROOT / "docs/codecs.svg")
    if not options().no_arm:
        report("Clang's instructions for its kernels over Lanewise's, on NEON "
               "under QEMU", by_family(over_clang(count_checkasm())))


def measure_jpeg(compilers: list[Compiler]) -> None:
    builds = build_all(codec_builds.jpeg,
                       [*compilers, clang(compilers[0].flags, HAND)])
    report("Without its SIMD code", over_clang(race(
        {name: own.directory / "workloads.so"
         for name, own in builds.items()})))


def measure_yuv(compilers: list[Compiler]) -> None:
    builds = build_all(codec_builds.yuv, compilers)
    libraries = {name: own.directory / "workloads.so"
                 for name, own in builds.items()}
    libraries[HAND] = builds["Clang"].directory / "by-hand.so"
    report("With its C rows", over_clang(race(libraries)))


PROJECTS: dict[str, Callable[[list[Compiler]], None]] = {
    "x264": measure_x264, "jpeg": measure_jpeg, "yuv": measure_yuv}


def main() -> None:
    print(__doc__, flush=True)
    flags = options().flags or ["-march=native"]
    compilers = [clang(flags), lanewise([*flags, *options().lanewise_flags])]
    if gcc := None if options().no_gcc else find_gcc():
        compilers.append(Compiler("GCC", gcc, gcc.with_name("g++"), flags))
    for name in chosen(list(PROJECTS)):
        PROJECTS[name](compilers)
    print("\nLanewise's results are Clang's, bit for bit.")


main()
