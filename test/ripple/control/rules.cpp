// The rules hold in C++ too.
// RUN: %run-everywhere %s --targets=avx2

#include "rules.c"
