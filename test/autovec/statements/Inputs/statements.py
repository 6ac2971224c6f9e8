"""Generates hand-unrolled code and sibling loops, and runs each kernel beside
an unoptimized twin. Usage: statements.py FIRST_SEED PROGRAMS KERNELS_IN_EACH
"""

import random
import re
import sys
import tempfile
from pathlib import Path

from run_everywhere import execute
from targets import TARGETS

ALWAYS = "-fplugin-arg-lanewise-supervectorize-always"
ALONE = "-fplugin-arg-lanewise-supervectorize-statements-only"
TYPES = ["uint8_t", "short", "int", "int", "long", "float", "float", "double"]


class Kernel:
    """Every lane replays the same choices, but for a few of its own."""

    def __init__(self, seed):
        self.seed = seed
        self.whole = random.Random(seed)
        self.type = self.whole.choice(TYPES)
        self.real = self.type in ("float", "double")
        self.lanes = self.whole.choice([3, 4, 4, 4, 4, 5, 8, 8, 16])
        self.oddness = self.whole.choice([0, 0, 0, 0.02, 0.1])

    def pick(self, *choices):
        shared = self.shared.choice(choices)
        odd = self.whole.random() < self.oddness
        return self.whole.choice(choices) if odd else shared

    def index(self):
        j, n = self.lane, self.lanes
        if self.looping:
            return self.pick(*[f"i * {n} + {j}"] * 4, "i", f"i + {j}", f"{j}")
        return self.pick(*[f"{j}"] * 6, f"{j + 1}", f"{2 * j}", f"{n - 1 - j}",
                         "0", f"N[0] + {j + 1}", f"N[{j}] + 1")

    def leaf(self):
        at = self.index()
        return self.pick(f"A[{at}]", f"A[{at}]", f"B[{at}]", f"B[{at}]",
                         f"({at} < M ? G[{at}] : 1)", f"O[{at}]", "3",
                         f"{self.lane}",
                         *(["s", "*q"] if self.looping else [f"P[{at}]"]))

    def value(self, depth):
        if depth == 0 or self.shared.random() < 0.3:
            return self.leaf()
        x, y = self.value(depth - 1), self.value(depth - 1)
        choice = f"({self.test(depth - 1)} ? {x} : {y})"
        if self.real:
            return self.pick(choice, f"({x} + {y})", f"({x} * {y})",
                             f"({x} - {y})", f"({x} / (T){y})",
                             f"(T)__builtin_fabs({x})")
        return self.pick(
            choice, f"(T)((U){x} + {y})", f"(T)((U){x} * {y})", f"({x} ^ {y})",
            f"(T)((U){x} - {y})", f"(T)({y} > 0 ? {x} / {y} : 7)",
            f"(T)((U){y} < 8 ? (U){x} << {y} : 0)",
            f"({x} >> {self.lane % 7})")

    def test(self, depth):
        x, y = self.value(depth), self.leaf()
        simple = self.pick(f"{x} > 0", f"{x} < {y}", f"{x} != {y}",
                           f"{x} <= 1")
        other = f"{self.leaf()} > 1"
        return self.pick(simple, simple, simple, f"({simple} && {other})",
                         f"({simple} || {other})", f"N[{self.lane}] > 3",
                         "M > 8")

    def branchy(self, action, depth=2):
        kind = self.shared.choice("aiiees" if depth == 2 else "aaaie")
        if depth == 0 or kind == "a":
            return action()
        test = self.test(1)
        first = self.branchy(action, depth - 1)
        if kind == "i":
            guarded = f"if ({test}) {{ {first} }}"
            return self.pick(*[guarded] * 9, first)
        second = self.branchy(action, depth - 1)
        if kind == "e":
            return f"if ({test}) {{ {first} }} else {{ {second} }}"
        return (f"switch (N[{self.lane}]) {{ case 1: case 4: {first} break; "
                f"case 2: {second} break; case 7: {action()} }}")

    def store(self):
        at = f"i * {self.lanes} + {self.lane}" if self.looping else self.lane
        return f"{self.shared.choice('OOOP')}[{at}] = {self.value(2)};"

    def accumulate(self, into):
        term, operator = self.value(1), self.operator
        if operator == "<":
            return f"{{ T v = {term}; {into} = v < {into} ? v : {into}; }}"
        if self.real:
            return f"{into} {operator if operator in '-*' else '+'}= {term};"
        return f"{into} = (U){into} {operator} {term};"

    def loop(self, kind):
        j = self.lane
        limit = self.pick(f"N[{j}]", f"N[{j}]", "N[0]", "M % 10")
        start = self.leaf()
        self.looping = True
        body = self.branchy(self.store if kind == "fill"
                            else lambda: self.accumulate("s"), 1)
        leave = f"if ({self.test(0)}) break;"
        inner = f"for (int k = 0; k < N[i]; ++k) {self.accumulate('s')}"
        body += self.pick("", "", "", leave, leave, inner)
        self.looping = False
        end = {"fill": "", "keep": f"r[{j}] = s;", "search": f"O[{j}] = i;",
               "sum": f"O[{j}] = s;", "total": "t += s;" if self.real
               else "t = (U)t + s;"}[kind]
        header = self.pick(*[f"i = 0; i < {limit}; ++i"] * 3,
                           f"i = {limit}; i >= 0; --i",
                           f"i = {j % 3}; i <= {limit}; i += 2")
        return (f"{{ T s = {start}; int i; const T *q = B + {j}; "
                f"for ({header}, q += {self.lanes}) {{ {body} }} {end} }}")

    def statement(self, kind):
        if kind == "store":
            return self.branchy(self.store)
        if kind == "reduce":
            return self.branchy(lambda: self.accumulate("t"), 1)
        if kind == "local":
            return self.branchy(lambda: f"r[{self.lane}] = {self.value(2)};")
        return self.loop(kind)

    def text(self):
        lines = ["T t = 0, r[16] = {0};"]
        for _ in range(self.whole.choice([1, 1, 2])):
            kind = self.whole.choice(["store"] * 4 + [
                "reduce", "local", "fill", "keep", "search", "sum", "total"])
            self.operator = self.whole.choice("+++-^|*<")
            plan = self.whole.random()
            order = list(range(self.lanes))
            if self.whole.random() < 0.15:
                self.whole.shuffle(order)
            group = []
            for self.lane in order:
                self.shared, self.looping = random.Random(plan), False
                group.append(self.statement(kind))
                if self.whole.random() < self.oddness:
                    group.append(self.whole.choice([
                        "P[2] = A[1];", "t = O[1];", "if (M == 3) return t;",
                        f"t = r[{self.lane}];"]))
            if kind in ("local", "keep"):
                group += [f"O[{j}] = r[{j}];" for j in order]
            if self.whole.random() < 0.2:
                group = ["for (int n = 0; n < N[1]; ++n, ++A, O += 2) {",
                         *group, "if (M == n) break; }"]
            lines += group
        body = re.sub(r"\bT\b", self.type, " ".join(lines))
        body = re.sub(r"\bU\b", "unsigned long" if self.type == "long"
                      else "unsigned", body)
        qualifier = self.whole.choice(["", "restrict"])
        body += " return t;"
        return f"TWINS(k{self.seed}, {self.type}, {qualifier}, {body})"


def text_of(seeds):
    return "\n".join([
        '#include "twins.h"', *(Kernel(seed).text() for seed in seeds),
        "int main(void) {", *(f"check_k{seed}();" for seed in seeds), "}"])


def run(number, kernels, directory):
    """Returns how many kernels were packed."""
    seeds = range(number * kernels, (number + 1) * kernels)
    source, program = directory / f"{number}.c", directory / "program"
    source.write_text(text_of(seeds))
    # Nothing is packed in streaming mode.
    targets = [TARGETS[name] for name in TARGETS if name != "sme"]
    target = targets[number % len(targets)]
    record = directory / "remarks.yaml"
    execute(target.build_command([source], program, [
        "-O2", "-w", "-ffp-contract=off", "-I", Path(__file__).parent,
        f"-foptimization-record-file={record}",
        "-foptimization-record-passes=supervectorize",
        *[[ALWAYS, ALONE], [ALWAYS], [ALWAYS, ALONE], []][number % 5 % 4]]))
    if not target.why_not_runnable():
        for command in target.run_commands(program):
            execute(command)
    return len(set(re.findall(r"Name: +Packed\n(?:.*\n){1,2}?Function: +(\w+)",
                              record.read_text())))


def main():
    first, programs, kernels = map(int, sys.argv[1:])
    with tempfile.TemporaryDirectory() as directory:
        packed = sum(run(number, kernels, Path(directory))
                     for number in range(first, first + programs))
    print(f"{packed} of {programs * kernels} kernels were packed")
    assert 3 * packed >= programs * kernels


if __name__ == "__main__":
    main()
