// Kernels that lead LLVM into its faults.
// RUN: %run-everywhere %s --targets=sme --levels=2 -Wall -Werror -DEDGE=4 \
// RUN:   -msve-streaming-vector-bits=128+
// RUN: %run-everywhere %s --targets=sme --levels=2 -DEDGE=4

#include "Inputs/lanes.h"

// GVN would take the last load for the first.
TEST(
    updatedThrice, 3, 2, if (INSIDE) {
      C_(Y, X) += 1;
      C_(Y, X) += 1;
    } if (INSIDE) C_(Y, X) += 1;)

// The fifth row of A would be put in its lane by NEON.
TEST(
    oneRowMore, EDGE, EDGE + 1, if (Y >= J.M || X >= J.N) return;
    float All = 1 + (float)Y, Positive = 0; if (X != 1) EACH_K {
      All += A_(K, Y) * B_(K, X);
      if (A_(K, Y) > 0)
        Positive += A_(K, Y) * B_(K, X);
    } C_(Y, X) += All + 2 * Positive;)

int main(void) {}
