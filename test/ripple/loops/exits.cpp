// The same exits in C++, whose scopes end in clean-ups.
// RUN: %run-everywhere --like-sequential %s --targets=sse2 --levels=1

#include "exits.c"
