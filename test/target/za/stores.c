// A sum leaves ZA row by row, whatever the addresses and the arithmetic.
// RUN: %run-everywhere %s --targets=sme --levels=2 -Wall -Werror -DEDGE=4 \
// RUN:   -msve-streaming-vector-bits=128+
// RUN: %run-everywhere %s --targets=sme2 --levels=2 -DEDGE=8

#include "Inputs/lanes.h"

#define AFTER_SUM(Name, ...)                                                   \
  TEST(                                                                        \
      Name, Full, Full, if (INSIDE) {                                          \
        float Sum = 0;                                                         \
        EACH_K Sum += A_(K, Y) * B_(K, X);                                     \
        __VA_ARGS__                                                            \
      })

static const float Table[8] = {3, 1, 4, 1, 5, 9, 2, 6};

AFTER_SUM(transposed, if (X < J.M && Y < J.N) C_(X, Y) = Sum;)
AFTER_SUM(roundedTwice, C_(Y, X) = roundf(Sum / 4) +
                                   roundf(roundf(Sum / 2) / 4) + roundf(Sum);)
AFTER_SUM(byteStrides,
          *(float *)((char *)J.C + Y * Stride * 4 + X * (J.K ? 4 : 0)) = Sum;)
AFTER_SUM(permutedColumns, if ((X ^ 1) < J.N) C_(Y, X ^ 1) += Sum;)
AFTER_SUM(permutedRows, if ((Y ^ 1) < J.M) C_(Y ^ 1, X) += Sum;)
#if EDGE == 4 // Or else lanes would share an element.
AFTER_SUM(narrowIndex, J.C[(uint8_t)(Y * Stride + X)] -= Sum;)
#endif
AFTER_SUM(gathered, C_(Y, X) = Sum + Table[(X + Y) % 8];)
AFTER_SUM(lookedUp, C_(Y, X) = (Table + Y % 4)[((int)Sum & 1) + 2];)
AFTER_SUM(divided, if (Sum != 0) C_(Y, X) = 99 / (int)Sum;)
AFTER_SUM(
    switched, switch ((int)Sum & 3) {
case 0:
  C_(Y, X) = floorf(Sum / 8);
  break;
case 1:
  C_(Y, X) *= Sum;
    })

int main(void) {}
