"""Prints random kernels that sum outer products, for lanes.h to check."""

import argparse
import random

CONDITIONS = [
    "J.K > 3", "J.M % 2", "Y < 2", "Y >= J.K", "X < J.K", "X >= 3", "Y % 2",
    "X != 1", "X <= Y", "Y < 3 || J.K == 5", "X < 5 && Y > 0"]
IN_LOOP = ["{k} % 2", "{k} == 2", "A_({k}, Y) > 0", "B_({k}, X) < 2"]
ON_SUMS = ["{s} > 3", "C_(Y, X) < 0"]
UPDATES = [
    "{s} += A_({k}, Y) * B_({k}, X);", "{s} -= B_({k}, X) * A_(0, Y);",
    "{s} = fmaf(A_({k}, Y), -B_(0, X), {s});"]
OTHERS = [
    "{s} = {t};", "{s} *= 2;", "{s} += C_(Y, X);", "{s} = C_(Y, X) - {t};",
    "{s} += (float)Y;", "{s} = 0;", "{s} = {s} < 0 ? {t} : (float)X;",
    "C_(Y, X) = {s};", "C_(Y, X) += {s} - {t};"]


def statement(rng, counters, depth):
    def fill(choices):
        s, t = rng.sample(["S", "T"], 2) if rng.random() < 0.3 else "ST"
        return rng.choice(choices).format(
            s=s, t=t, k=rng.choice(counters or ["0"]))

    def body(inner):
        return "{ " + " ".join(statement(rng, inner, depth + 1)
                               for _ in range(rng.randint(1, 2))) + " }"

    condition = fill(CONDITIONS + (IN_LOOP * 2 if counters else ON_SUMS * 2))
    kind = rng.random() if depth < 3 else 1
    if kind < (0.1 if counters else 0.5):
        k = f"K{depth}"
        bound = rng.choice(["", "", "", f" && {k} < Y", f" && {k} <= X"])
        return (f"for (size_t {k} = 0; {k} < J.K{bound}; ++{k}) "
                + body([*counters, k]))
    if kind < (0.35 if counters else 0.7):
        otherwise = f" else {body(counters)}" if rng.random() < 0.3 else ""
        return f"if ({condition}) {body(counters)}{otherwise}"
    if counters and rng.random() < 0.1:
        return f"if ({condition}) {rng.choice(['break', 'continue'])};"
    return fill(UPDATES if counters and rng.random() < 0.93 else OTHERS)


def kernel(seed):
    rng = random.Random(seed)
    columns, rows = rng.choice([
        ("Full", "Full"), ("Full - 1", "EDGE"), ("EDGE", "EDGE + 1"), (3, 2)])
    text = f"float S = {rng.choice(['0', '1', 'X'])}, T = 0; "
    leaves_early = rng.random() < 0.3
    if leaves_early:
        text += "if (Y >= J.M || X >= J.N) return; "
    guard = "" if leaves_early else "if (INSIDE) "
    for _ in range(rng.randint(1, 2)):
        parts = [statement(rng, [], 0) for _ in range(rng.randint(1, 3))]
        text += f"{guard}{{ {' '.join(parts)} }} "
    return (f"TEST(kernel{seed}, {columns}, {rows}, "
            f"{text}{guard}C_(Y, X) += S + 2 * T;)")


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--first", type=int, default=0)
parser.add_argument("--count", type=int, required=True)
options = parser.parse_args()
print('#include "lanes.h"')
for seed in range(options.first, options.first + options.count):
    print(kernel(seed))
print("int main(void) {}")
