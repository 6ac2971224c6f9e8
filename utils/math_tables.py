"""Derives the constants of the vector math functions.

    python3 utils/math_tables.py | clang-format-22 >src/lower/math/MathTables.h

Polynomials are minimax, by Remez's exchange on a grid. The leading
coefficients are rounded one at a time, and the others fitted again to make up
for it.
"""

import itertools
import math
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal, getcontext, localcontext

getcontext().prec = 60
# Enough for 1168 bits of 2/pi, and for erfc(28) as 1 - erf(28).
MANY_DIGITS = 400

Function = Callable[[Decimal], Decimal]
Rounding = Callable[[Decimal], int]
SINGLE, DOUBLE = 24, 53
GRID_POINTS = 400
ONE = Decimal(1)
LN2 = Decimal(2).ln()
LN10 = Decimal(10).ln()


def series(term: Decimal, ratio: Callable[[int], Decimal]) -> Decimal:
    """The sum in which term k is ratio(k) times the one before."""
    total, k = term, 1
    while total + (term := term * ratio(k)) != total:
        total, k = total + term, k + 1
    return total


def sin(x: Decimal) -> Decimal:
    return series(x, lambda k: -x * x / (2 * k * (2 * k + 1)))


def cos(x: Decimal) -> Decimal:
    return series(ONE, lambda k: -x * x / (2 * k * (2 * k - 1)))


def asin(x: Decimal) -> Decimal:
    return series(x, lambda k: x * x * (2 * k - 1)**2 / (2 * k * (2 * k + 1)))


def atan(x: Decimal) -> Decimal:
    return asin(x / (1 + x * x).sqrt())


with localcontext(prec=MANY_DIGITS):
    PI = 6 * asin(ONE / 2)


def erf(x: Decimal) -> Decimal:
    return (2 / PI.sqrt() * (-x * x).exp() *
            series(x, lambda k: 2 * x * x / (2 * k + 1)))


def rounded(x: Decimal, bits: int, way: Rounding = round) -> Decimal:
    unit = Decimal(2)**(math.frexp(x)[1] - bits)
    return way(x / unit) * unit


def parts(x: Decimal, *widths: int, way: Rounding = round) -> list[Decimal]:
    """Numbers with these many bits, whose sum is close to x."""
    found: list[Decimal] = []
    for bits in widths:
        found.append(rounded(x - sum(found), bits, way))
    return found


def solve(rows: list[list[Decimal]]) -> list[Decimal]:
    """Gauss-Jordan elimination, with the right side in the last column."""
    for i in range(len(rows)):
        rows[i:] = sorted(rows[i:], key=lambda row: -abs(row[i]))
        pivot = [entry / rows[i][i] for entry in rows[i]]
        rows = [[a - row[i] * b for a, b in zip(row, pivot)] for row in rows]
        rows[i] = pivot
    return [row[-1] for row in rows]


def horner(coefficients: Sequence[Decimal], x: Decimal) -> Decimal:
    total = Decimal(0)
    for coefficient in reversed(coefficients):
        total = total * x + coefficient
    return total


# An argument, the value there, and the weight of an error in it.
Sample = tuple[Decimal, Decimal, Decimal]


def errors(fitted: Sequence[Decimal], grid: list[Sample]) -> list[Decimal]:
    return [(horner(fitted, x) - y) * weight for x, y, weight in grid]


def minimax(grid: list[Sample], count: int) -> list[Decimal]:
    nodes = [(2 * i + 1) * len(grid) // (2 * count + 2)
             for i in range(count + 1)]
    while True:
        *fitted, level = solve([
            [*(x**k for k in range(count)), (-1)**i / weight, y]
            for i, (x, y, weight) in enumerate(grid[at] for at in nodes)])
        error = errors(fitted, grid)
        large = (at for at in range(len(grid))
                 if at in nodes or abs(error[at]) > abs(level))
        peaks = [max(run, key=lambda at: abs(error[at])) for _, run
                 in itertools.groupby(large, lambda at: error[at] > 0)]
        while len(peaks) > count + 1:
            peaks.pop(0 if abs(error[peaks[0]]) < abs(error[peaks[-1]])
                      else -1)
        if peaks == nodes:
            return fitted
        nodes = peaks


def show(name: str, meaning: str, single: Iterable[Decimal],
         double: Iterable[Decimal]) -> None:
    def literals(numbers: Iterable[Decimal]) -> str:
        digits = (float(x).hex().partition("p") for x in numbers)
        return ", ".join(f"{front.rstrip('0').rstrip('.')}p{exponent}"
                         for front, _, exponent in digits)

    print(f"/// {meaning}\ninline constexpr Table {name} = {{"
          f".Single = {{{literals(single)}}}, "
          f".Double = {{{literals(double)}}}}};\n")


def fit(function: Function, weight: Function, low: float, high: float,
        count: int, bits: int) -> tuple[list[Decimal], float]:
    """The coefficients, and the logarithm of the largest weighted error."""
    angles = (math.pi * (i + 0.4) / GRID_POINTS for i in range(GRID_POINTS))
    points = (Decimal(low + (high - low) * (1 - math.cos(angle)) / 2)
              for angle in angles)
    grid = rest = [(x, function(x), abs(weight(x))) for x in points]
    found: list[Decimal] = []
    while len(found) < min(3, count - 1):
        found.append(rounded(minimax(rest, count - len(found))[0], bits))
        rest = [(x, (y - found[-1]) / x, w * abs(x)) for x, y, w in rest]
    found += [rounded(c, bits) for c in minimax(rest, count - len(found))]
    return found, math.log2(max(abs(error) for error in errors(found, grid)))


# The ends of an interval, and the number of coefficients.
Domain = tuple[float, float, int]


def polynomial(name: str, meaning: str, function: Function, weight: Function,
               single: Domain, double: Domain) -> None:
    narrow, narrow_error = fit(function, weight, *single, SINGLE)
    wide, wide_error = fit(function, weight, *double, DOUBLE)
    show(name, f"{meaning} Errors: 2^{narrow_error:.1f}, 2^{wide_error:.1f}.",
         narrow, wide)


def odd_polynomial(name: str, function: Function, high: float, single: int,
                   double: int) -> None:
    polynomial(
        name, f"{name.lower()}(x) = x + x^3 P(x^2), for x^2 <= {high}.",
        lambda z: (function(z.sqrt()) / z.sqrt() - 1) / z,
        lambda z: z * z.sqrt() / function(z.sqrt()),
        (0, high, single), (0, high, double))


def constant(name: str, meaning: str, x: Decimal,
             single: Sequence[int] = (SINGLE, SINGLE),
             double: Sequence[int] = (DOUBLE, DOUBLE)) -> None:
    show(name, meaning, parts(x, *single), parts(x, *double))


def exponentials() -> None:
    constant("Ln2", "ln(2). The first part times an exponent is exact.",
             LN2, (12, SINGLE), (36, DOUBLE))
    constant("Ln10", "ln(10).", LN10)
    polynomial("Exp", "e^x = 1 + x + x^2 P(x), for |x| <= ln(2) / 2.",
               lambda x: (x.exp() - 1 - x) / (x * x),
               lambda x: x * x / (x.exp() - 1),
               (-0.36, 0.36, 5), (-0.347, 0.347, 10))
    show("ExpSteps", "2^(k/n), for each k below n.",
         *([rounded((LN2 * k / n).exp(), bits) for k in range(n)]
           for n, bits in ((8, SINGLE), (16, DOUBLE))))
    polynomial("ExpNearStep", "e^x = 1 + x P(x), within half such a step.",
               lambda x: (x.exp() - 1) / x, lambda x: x / x.exp(),
               (-0.0434, 0.0434, 3), (-0.0217, 0.0217, 6))


def log_step(k: int, bits: int) -> Decimal:
    """A number near 16/k whose logarithm needs hardly any rounding."""
    middle = min(max(Decimal(k) / 16, Decimal("0.713")), Decimal("1.41"))
    start = rounded(1 / middle, bits)
    near = (start + i * Decimal(2)**(1 - bits) for i in range(-40, 41))
    return min(near, key=lambda x: abs(x.ln() - rounded(x.ln(), bits)))


def logarithms() -> None:
    def log1p_tail(x: Decimal) -> Decimal:
        return ((1 + x).ln() - x) / (x * x)

    def log1p_weight(x: Decimal) -> Decimal:
        return x * x / (1 + x).ln()

    def ratio_tail(z: Decimal) -> Decimal:
        s = z.sqrt()
        return (((2 + s) / (2 - s)).ln() / s - 1 - z / 12) / (z * z)

    constant("Log10E", "1 / ln(10).", 1 / LN10)
    constant("Twelfth", "1 / 12.", ONE / 12)
    direct, error = fit(log1p_tail, log1p_weight, -0.293, 0.4143, 8, SINGLE)
    show("Log", "ln(1 + x) = x + x^2 P(x), for 1 + x within a factor of "
         f"sqrt(2) of 1. Error: 2^{error:.1f}.", direct, [])
    polynomial("LogRatio", "ln((2 + x) / (2 - x)) = x + x^3 / 12 + "
               "x^5 P(x^2), for the same range of the ratio.",
               ratio_tail, lambda z: z * z, (0, 0.1178, 3), (0, 0.1178, 7))
    steps = [[log_step(k, bits) for k in (*range(16, 24), *range(8, 16))]
             for bits in (SINGLE, DOUBLE)]
    show("LogInverses", "About 1 / x, at the index round(16 x) mod 16.",
         *steps)
    show("LogSteps", "Minus the logarithms of those.",
         *([rounded(-x.ln(), bits) for x in row]
           for row, bits in zip(steps, (SINGLE, DOUBLE))))
    polynomial("LogNearStep",
               "ln(1 + x) = x + x^2 P(x), within half such a step.",
               log1p_tail, log1p_weight, (-0.034, 0.034, 3), (-0.04, 0.04, 9))


def trigonometry() -> None:
    constant("HalfPi", "pi / 2.", PI / 2)
    show("HalfPiParts", "pi / 2, in positive parts.",
         *(parts(PI / 2, bits, bits, bits, way=math.floor)
           for bits in (SINGLE, DOUBLE)))
    show("HalfPiShortParts", "Likewise as doubles, whose products with 20 "
         "bits are exact but for the last.",
         parts(PI / 2, 33, DOUBLE, way=math.floor),
         parts(PI / 2, 33, 33, 33, DOUBLE, way=math.floor))
    odd_polynomial("Sin", sin, 0.63, 3, 6)
    polynomial("Cos", "cos(x) = 1 + x^2 P(x^2), for x^2 <= 0.63.",
               lambda z: (cos(z.sqrt()) - 1) / z, lambda z: z / cos(z.sqrt()),
               (0, 0.63, 3), (0, 0.63, 6))
    odd_polynomial("Tan", lambda x: sin(x) / cos(x), 0.63, 7, 14)
    odd_polynomial("Asin", asin, 0.25, 5, 12)
    odd_polynomial("Atan", atan, 1, 8, 20)
    with localcontext(prec=MANY_DIGITS):
        bits = int(2 / PI * 2**1168)
    words = ", ".join(f"{bits >> 64 * i & 2**64 - 1:#018x}" for i in range(19))
    print("/// 2^1168 * 2 / pi, from the lowest word up.\n"
          f"inline constexpr std::array<uint64_t, 19> TwoOverPi = {{{words}}};"
          "\n\n/// 2^62 * pi.\n"
          f"inline constexpr uint64_t FixedPi = {round(PI * 2**62):#x};\n")


def others() -> None:
    def scaled_erfc(t: Decimal) -> Decimal:
        x = 3 * (1 + t) / (1 - t)
        with localcontext(prec=MANY_DIGITS):
            return (1 - erf(x)) * (x * x).exp() * (1 + 2 * x)

    polynomial("Erf", "erf(x) = x + x P(x^2), for |x| <= 1.",
               lambda z: erf(z.sqrt()) / z.sqrt() - 1, lambda z: ONE,
               (0, 1, 7), (0, 1, 12))
    polynomial("Erfc", "erfc(x) = (1 + P((x - 3) / (x + 3))) / (1 + 2 x) / "
               "e^(x^2), from 0 until it underflows.",
               lambda t: scaled_erfc(t) - 1, lambda t: ONE,
               (-1, 0.55, 11), (-1, 0.81, 23))
    polynomial("Cbrt", "x^(-1/3) = P(x), for x within a factor of 4 of 1.",
               lambda x: (-x.ln() / 3).exp(), lambda x: (x.ln() / 3).exp(),
               (0.35, 2.83, 6), (0.35, 2.83, 6))


def main() -> None:
    print("""/// \\file
/// The constants of the vector math functions, as utils/math_tables.py prints
/// them. A polynomial P starts with its constant term.

#ifndef LANEWISE_LOWER_MATH_MATHTABLES_H
#define LANEWISE_LOWER_MATH_MATHTABLES_H

#include "lower/math/MathBuilder.h"

#include <array>

namespace lanewise::lower::math::tables {
""")
    exponentials()
    logarithms()
    trigonometry()
    others()
    print("} // namespace lanewise::lower::math::tables\n\n#endif")


if __name__ == "__main__":
    main()
