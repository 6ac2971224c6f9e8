"""Prints a program that checks random arithmetic on bytes and shorts.

Usage: expressions.py SEED COUNT
"""

import random
import sys

TYPES = {"uint8_t": 255, "int8_t": 128, "uint16_t": 65535, "int16_t": 32768}
EDGES = [1, 2, 3, 9, 15, 77, 127, 128, 255, 256, 257, 32767, 32768, 65535]
rng = random.Random(int(sys.argv[1]))


def expression(leaves, depth):
    """C text of type int, and a bound on its magnitude."""
    if depth == 0:
        return rng.choice(leaves)
    (x, a), (y, b), (z, c) = (expression(leaves, rng.randrange(depth))
                              for _ in range(3))
    k, shift = rng.choice(EDGES), rng.randrange(1, 17)
    narrow = rng.choice(list(TYPES))
    text, bound = rng.choice([
        (f"{x} + {y}", a + b), (f"{x} - {y}", a + b), (f"{x} * {y}", a * b),
        (f"{x} + {k}", a + k), (f"{k} - {x}", a + k), (f"{x} * {k}", a * k),
        (f"{x} {rng.choice('&|^')} {y}", 2 * (a + b) + 1),
        (f"{x} {rng.choice('&|^')} {k}", 2 * (a + k) + 1),
        (f"{x} >> {shift}", a), (f"{x} * {y} >> {shift}", a * b),
        (f"{x} * {1 << shift}", a << shift),
        (f"(int)((unsigned){x} >> {shift + 8})", 1 << 23),
        (f"{x} {rng.choice('/%')} {k}", a), (f"({narrow}){x}", TYPES[narrow]),
        (f"({x} + {y} + 1) >> 1", a + b + 1),
        (f"__builtin_abs({x} - {y})", a + b),
        (f"least({x} + {y}, {k})", a + b + k),
        (f"most({x} - {y}, 0)", a + b),
        (f"most(least({x}, {k}), {rng.choice([0, -k - 1])})", k + 1),
        (f"{rng.choice(['least', 'most'])}({x}, {y})", a + b),
        (f"{x} {rng.choice(['<', '==', '>='])} {y} ? {z} : {k}", c + k),
        (f"(unsigned){x} < (unsigned){y}", 1),
        (f"({x} * {y} + {z} * (255 - {y}) + 127) / 255",
         a * b + c * (b + 255) + 127),
        (f"({x} * 256 + ({z} - {x}) * {y}) >> 8", a * 256 + (a + c) * b)])
    return (f"({text})", bound) if bound < 2**31 else (x, a)


print("""\
#include "check.h"
#include <ripple.h>
#define HELPER __attribute__((always_inline)) static inline
HELPER int least(int X, int Y) { return X < Y ? X : Y; }
HELPER int most(int X, int Y) { return X > Y ? X : Y; }
enum { N = 2048 };
static unsigned sample(size_t Bytes) {
  unsigned Top = 1u << (8 * Bytes - 1);
  return (unsigned[]){randomBits(), randomBits(), 0, 1, Top, Top - 1,
                      -1}[randomInt(0, 6)];
}""")
count = int(sys.argv[2])
for number in range(count):
    a, b, c = (rng.choices(list(TYPES), [8, 2, 1, 2])[0] for _ in range(3))
    out = rng.choice([*TYPES, "uint8_t", "int"])
    leaves = [("A[I]", TYPES[a]), ("B[I]", TYPES[b]), ("C[I]", TYPES[c]),
              ("A[I]", TYPES[a]), ("B[I]", TYPES[b]), ("S", 255)]
    value = expression(leaves, rng.randint(1, 4))[0]
    print(f"""
KERNEL static void kernel{number}({a} *A, {b} *B, {c} *C, uint8_t S,
                                  {out} *Out) {{
  ripple_block_t BS = ripple_set_block_shape(0, {rng.choice([8, 16, 32, 64])});
  ripple_parallel_full(BS, 0);
  for (int I = 0; I < N; ++I)
    Out[I] = {value};
}}
__attribute__((optnone)) static void test{number}(void) {{
  {a} A[N]; {b} B[N]; {c} C[N]; {out} Out[N];
  uint8_t S = sample(1);
  for (int I = 0; I < N; ++I)
    A[I] = sample(sizeof *A), B[I] = sample(sizeof *B),
    C[I] = sample(sizeof *C);
  kernel{number}(A, B, C, S, Out);
  for (int I = 0; I < N; ++I)
    CHECK_EQ(Out[I], ({out}){value});
}}""")
print("int main(void) {", *(f"test{n}();" for n in range(count)), "}")
