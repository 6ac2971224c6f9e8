// The same calls in C++.
// RUN: %run-everywhere %s --targets=avx512 --levels=2 -g

#include "ripple.c"
