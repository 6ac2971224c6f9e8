// Code that was built for one SVE length is right or it stops, and only when it
// is called.
// REQUIRES: runs-sve
// DEFINE: %{flags} = %{sve} -I%root/test/support -O2 -fuse-ld=lld %s
// DEFINE: %{build} = %cc %{flags} -static -o %t
// DEFINE: %{bits} = -msve-vector-bits
// DEFINE: %{runs} = %python %S/Inputs/at_each_length.py sve %t
// DEFINE: %{ripple} = --argument=ripple
// DEFINE: %{plain} = --argument=plain

// RUN: %{build} && %{runs} %{ripple} && %{runs} %{plain}
// RUN: %{build} %{bits}=512 && %{runs}
// RUN: %{runs} 512 --needs=512 %{ripple} && %{runs} 512 --needs=512 %{plain}
// RUN: %{build} %{bits}=128 && %{runs}
// RUN: %{runs} 128 --needs=128 %{ripple} && %{runs} 128 --needs=128 %{plain}
// RUN: %{build} %{bits}=512+ && %{runs} 512 1024 2048 --needs=512+ %{ripple}
// RUN: %{runs} 512 1024 2048 --needs=512+ %{plain}
// RUN: %{build} %{bits}=256 -O0 && %{runs} && %{runs} 256 --needs=256 %{ripple}
// RUN: %{build} %{bits}=256 -flto=thin && %{runs} 256 --needs=256 %{ripple}

// A shared library, from the plugin without the driver.
// RUN: clang -fplugin=%plugin -isystem %root/include %{flags} %{bits}=256 \
// RUN:   -fPIC -shared -Wl,-z,defs -o %t.so
// RUN: clang %{sve} -fuse-ld=lld %t.so -o %t
// RUN: %{runs} && %{runs} 256 --needs=256 %{ripple}

// RUN: %cc %{sve256} -O2 -S %s -o - | FileCheck %s

#include "check.h"
#include <ripple.h>
#include <string.h>

static void twice(int *Values) {
  size_t Lane = ripple_id(ripple_set_block_shape(0, 16), 0);
  Values[Lane] *= 2;
}

// CHECK-LABEL: inLoop:
// CHECK-NOT:   Loop Header
// CHECK:       rdvl
// CHECK-NOT:   rdvl
// CHECK:       .Lfunc_end
void inLoop(int *Values, size_t Count) {
  for (size_t I = 0; I < Count; ++I) {
    twice(Values + 32 * I);
    twice(Values + 32 * I + 16);
  }
}

KERNEL void whereMarked(int *Values, const char *Marks, size_t Count) {
  for (size_t I = 0; I < Count; ++I)
    if (Marks[I])
      twice(Values + 16 * I);
}

// Only the automatic vectorizer takes this.
static void countSteps(int *Values, size_t Count) {
  for (size_t I = 0; I < Count; ++I) {
    int Steps = 0;
    for (unsigned X = Values[I]; X > 1; ++Steps)
      X = X % 2 ? 3 * X + 1 : X / 2;
    Values[I] = Steps;
  }
}

static volatile size_t Count = 64;

KERNEL void choose(int *Values, const char *Kernel) {
  if (strcmp(Kernel, "ripple") == 0)
    inLoop(Values, Count / 32);
  if (strcmp(Kernel, "plain") == 0)
    countSteps(Values, Count);
}

int main(int Argc, char **Argv) {
  const char *Kernel = Argc > 1 ? Argv[1] : "";
  int *Values = GUARDED(int, Count);
  for (volatile size_t I = 0; I < Count; ++I)
    Values[I] = 3;
  whereMarked(Values, GUARDED(char, 4), 4);
  choose(Values, Kernel);
  for (volatile size_t I = 0; I < Count; ++I)
    CHECK_EQ(Values[I], *Kernel == 'r' ? 6 : *Kernel == 'p' ? 7 : 3);
}
