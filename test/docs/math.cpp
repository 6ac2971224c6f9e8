// Runs the example of docs/math.md.
// RUN: %listings extract %t %root/docs/math.md
// RUN: %run-everywhere %s --targets=avx2 --levels=2 -I %t

#include "check.h"

#include "listings.cpp.inc"

int main() {
  float Values[] = {0, std::log(3.0F), -200, 200};
  const float Want[] = {0.5, 0.75, 0, 1};
  sigmoid(Values, 4);
  CHECK_ARRAY_NEAR(Values, Want, 4, 1e-6);
}
