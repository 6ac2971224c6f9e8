// Runs the examples of the pages that have only one or two.
// RUN: %listings extract %t/readme %root/README.md
// RUN: %listings extract %t/explain %root/docs/explain.md
// RUN: %listings extract %t/pssa %root/docs/pssa.md
// RUN: %run-everywhere %s --targets=avx2 --levels=2 -I %t

#include "check.h"

#include "explain/listings.c.inc"
#include "pssa/listings.c.inc"
#include "readme/listings.c.inc"

int main(void) {
  const float Table[] = {1, 2, 4};
  const int Indices[] = {2, 2, -1, 0};
  CHECK_EQ(dot(Table, Table, 3), 21);
  CHECK_EQ(lookup(Table, Indices, 4), 9);
  CHECK_EQ(find(Indices, 4), 2);
  int Counts[3] = {0};
  histogram((const unsigned char[]){2, 0, 2}, Counts, 3);
  CHECK_INTS(Counts, 1, 0, 2);
}
