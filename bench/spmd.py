"""Ripple against ISPC and Highway, each at its best target and width."""

import json
import os
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import geometric_mean

from matplotlib import pyplot

import versions
from measure import options
from run_everywhere import Failure
from targets import BUILD, ROOT
from versions import MACHINES, SUITE, Machine, Version

PEERS = ("ISPC", "Highway")


@dataclass
class Result:
    kernel: str
    peer: str
    lines: dict[str, int]
    # By machine, language and width: nanoseconds, or instructions on Arm.
    costs: dict[str, dict[str, dict[str, float]]]

    def best(self, machine: Machine, language: str) -> tuple[float, str]:
        widths = self.costs[machine.title][language]
        return min((cost, width) for width, cost in widths.items())

    def speedup(self, machine: Machine, over: str) -> float:
        return self.best(machine, over)[0] / self.best(machine, "Ripple")[0]


def measure(kernel: Path, machines: list[Machine]) -> Result:
    def build(machine: Machine) -> dict[Version, Path]:
        every = versions.versions_of(kernel, machine)
        return dict(zip(every, pool.map(Version.build, every)))

    costs: dict[Version, float] = {}
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for machine in machines:
            run = versions.count if machine.target.emulated else versions.time
            costs |= run(build(machine))

    languages = versions.languages_of(kernel)
    result = Result(kernel.name, languages[-1],
                    {language: versions.lines_of_code(kernel, language)
                     for language in languages
                     if language not in ("automatic", "GCC")}, {})
    for version, cost in costs.items():
        result.costs.setdefault(version.machine.title, {}).setdefault(
            version.language, {})[version.width] = cost
    return result


def report(results: list[Result], machine: Machine) -> None:
    unit = ("thousands of instructions under QEMU"
            if machine.target.emulated else "microseconds")
    rivals = [language for language
              in ("scalar", "automatic", "OpenMP", "GCC", *PEERS)
              if language in results[0].costs[machine.title]]
    print(f"\n{machine.title}, in {unit}, and each rival's over Ripple's")
    print(f"  {'':16}{'Ripple':>9}{'LANES':>6}"
          + "".join(f"{rival:>10}{'ratio':>7}" for rival in rivals))
    for result in results:
        cost, width = result.best(machine, "Ripple")
        print(f"  {result.kernel:16}{cost / 1000:9.1f}{width:>6}" + "".join(
            f"{result.best(machine, rival)[0] / 1000:10.1f}"
            f"{result.speedup(machine, rival):7.2f}" for rival in rivals)
            + "".join(f"  {result.best(machine, rival)[1]}"
                      for rival in rivals if rival == "ISPC"))
    means = [geometric_mean(result.speedup(machine, rival)
                            for result in results) for rival in rivals]
    print(f"  {'geometric mean':31}"
          + "".join(f"{mean:17.2f}" for mean in means))


def report_lines(results: list[Result]) -> None:
    print(f"\n{'Lines of code':18}"
          + "".join(f"{language:>9}" for language in results[0].lines))
    for result in results:
        print(f"  {result.kernel:16}"
              + "".join(f"{lines:9}" for lines in result.lines.values()))


def draw(groups: dict[str, list[Result]], machines: list[Machine],
         path: Path) -> None:
    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "",
                            "font.family": "sans-serif"})
    rows = [len(results) + 1 for results in groups.values()]
    figure, panels = pyplot.subplots(
        len(groups), squeeze=False, sharex=True, height_ratios=rows,
        figsize=(7.5, 0.36 * sum(rows) + 1.2), layout="constrained")
    for [axes], (peer, results) in zip(panels, groups.items()):
        names = [result.kernel.replace("_", " ") for result in results]
        height = 0.8 / len(machines)
        for index, machine in enumerate(machines):
            ratios = [result.speedup(machine, peer) for result in results]
            ratios.append(geometric_mean(ratios))
            bars = axes.barh([row - 0.4 + (index + 0.5) * height
                              for row in range(len(ratios))],
                             ratios, height, label=machine.title)
            axes.bar_label(bars, fmt="%.2f", padding=3, fontsize=8)
        axes.set_yticks(range(len(names) + 1), [*names, "geometric mean"])
        axes.get_yticklabels()[-1].set_fontweight("bold")
        axes.set_ylim(len(names) + 0.6, -0.6)
        axes.margins(x=0.08)
        axes.axvline(1, color="lightgrey", zorder=0)
        axes.set_title(f"Ripple's speed over {peer}'s", loc="left")
        axes.spines[["top", "right"]].set_visible(False)
    panels[0][0].legend(frameon=False, loc="upper right")
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def main() -> None:
    print(__doc__, flush=True)
    every = sorted(path.parent for path in SUITE.glob("*/workload.cpp"))
    kernels = [kernel for kernel in every
               if re.fullmatch(options().only, kernel.name)]
    machines = [machine for name, machine in MACHINES.items()
                if re.fullmatch(options().targets, name)
                and not machine.target.why_not_runnable()
                and not (machine.target.emulated and options().no_arm)]
    if not kernels or not machines:
        print("No kernel or no target is named like that.")
        return
    versions.install_peers()
    results = [measure(kernel, machines) for kernel in kernels]

    groups = {peer: group for peer in PEERS
              if (group := [each for each in results if each.peer == peer])}
    for group in groups.values():
        for machine in machines:
            report(group, machine)
        report_lines(group)

    timed = [each for each in machines if not each.target.emulated]
    for machine in timed if "ISPC" in groups else []:
        print(f"\n{machine.title}, the largest errors in ULP")
        print(versions.math_errors(machine), end="")

    written = [BUILD / "bench/spmd.json"]
    written[0].write_text(json.dumps(list(map(asdict, results)), indent=1))
    if timed:
        # The manual's chart is never replaced by a part of itself.
        whole = kernels == every and len(timed) == 2
        written.append((ROOT / "docs" if whole else BUILD / "bench")
                       / "spmd.svg")
        draw(groups, timed, written[1])
    print("\nWrote", " and ".join(map(os.path.relpath, written)))


try:
    main()
except Failure as failure:
    sys.exit(str(failure))
