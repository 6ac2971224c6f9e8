"""Prints a program that checks random loops over the fields of records.

Usage: records.py SEED COUNT

Each loop runs with its annotation and without, on arrays that are apart or the
same, and that end where the last field that it touches does.
"""

import random
import sys

SIZES = {"uint8_t": 1, "int16_t": 2, "uint32_t": 4, "float": 4, "uint64_t": 8}
rng = random.Random(int(sys.argv[1]))


def kernel(number):
    count = rng.choice([2, 2, 3, 3, 3, 4, 4, 4, 5, 6, 8])
    types = [rng.choice(["uint8_t", *SIZES])] * count
    mixed = rng.random() < 0.2
    if mixed:
        types = rng.choices(list(SIZES), k=count)
    index = rng.choice(["int", "unsigned", "size_t"])
    flat = not mixed and rng.random() < 0.6

    def field(array, k):
        return (f"(({types[0]} *){array})[{count} * I + {k}]" if flat
                else f"{array}[I].F{k}")

    def some():
        return rng.sample(range(count),
                          rng.choice([count, count, rng.randint(1, count)]))

    read, written = some(), some()
    alike = rng.random() < 0.4
    if alike:
        read = written
    body = [f"{types[read[0]]} X = {field('In', read[0])};"]
    for k in written:
        source = field("In", k if alike else rng.choice(read))
        other = "X" if alike else field("Out", rng.choice(written))
        value = f"({source} + {other}) / 2"
        if mixed and types[k] != "float":
            # A float may be out of an integer's range.
            value = f"_Generic({value}, float: {value} > 1, default: {value})"
        body.append(f"{field('Out', k)} = {value};")
    text = " ".join(body)
    if rng.random() < 0.15:
        text = f"if (Chosen[I]) {{ {text} }}"
    last = max(*read, *written)
    record = f"Record{number}"
    arguments = f"{record} *In, {record} *Out, char *Chosen, {index} N"
    loop = f"for ({index} I = 0; I < N; ++I) {{ {text} }}"
    print(f"""
struct {record} {{ {" ".join(f"{t} F{k};" for k, t in enumerate(types))} }};
// An array that ends early does not start on a record's alignment.
typedef struct {record} __attribute__((aligned(1))) {record};
KERNEL static void kernel{number}({arguments}) {{
  ripple_block_t BS =
      ripple_set_block_shape(0, {rng.choice([4, 8, 8, 16, 16, 16, 24, 64])});
  ripple_parallel(BS, 0);
  {loop}
}}
__attribute__((optnone)) static void test{number}(int N, int Same) {{
  size_t Bytes = N ? (N - 1) * sizeof({record})
      + offsetof({record}, F{last}) + {SIZES[types[last]]} : 0;
  // The last record is cut short, but must still be aligned.
  Bytes += -Bytes % _Alignof({record});
  {record} *In = fill(Bytes, 1), *Out = Same ? In : fill(Bytes, 2);
  {record} *In2 = fill(Bytes, 1), *Out2 = Same ? In2 : fill(Bytes, 2);
  char *Chosen = GUARDED(char, N);
  for (int I = 0; I < N; ++I)
    Chosen[I] = I < 64 ? N > 64 || randomInt(0, 1) : I % 3;
  {loop}
  kernel{number}(In2, Out2, Chosen, N);
  CHECK_ARRAY_EQ((char *)Out2, (char *)Out, Bytes);
}}""")


print("""\
#include "check.h"
#include <ripple.h>
// Read as floats, these bytes are small and positive.
__attribute__((optnone)) static void *fill(size_t Bytes, unsigned Seed) {
  uint8_t *Data = GUARDED(uint8_t, Bytes);
  for (size_t I = 0; I < Bytes; ++I)
    Data[I] = (Seed = Seed * 69069 + 1) >> (I % 4 == 3 ? 26 : 24);
  return Data;
}""")
total = int(sys.argv[2])
for each in range(total):
    kernel(each)
print("""__attribute__((optnone)) int main(void) {
  for (int N = 0; N < 140; N += N < 4 ? 1 : N < 64 ? 15 : 32)
    for (int Same = 0; Same < 2; ++Same) {""",
      *(f"test{n}(N, Same);" for n in range(total)), "}\n}")
