// Each of two partial links takes the runtime, and they still link together.
// REQUIRES: runs-sme
// RUN: %cc %{sme} -O2 -r -DNAME=first %s -o %t.first.o
// RUN: %cc %{sme} -O2 -r -DNAME=second %s -o %t.second.o
// RUN: %run-everywhere %s --targets=sme --levels=2 %t.first.o %t.second.o

// The runtime takes no protection away from a program.
// RUN: %cc %{sme} -O2 -mbranch-protection=standard -c -DNAME=first %s -o %t.o
// RUN: ld.lld -r %t.o -o %t.all.o \
// RUN:   --whole-archive %build/lib/lanewise/aarch64/liblanewise-rt.a
// RUN: llvm-readelf -n %t.all.o | FileCheck %s
// CHECK: aarch64 feature: BTI, PAC, GCS

#include <arm_sme.h>

#ifdef NAME
__arm_new("za") int NAME(void) { return __arm_has_sme(); }
#else
int first(void), second(void);

int main(void) { return !(first() && second()); }
#endif
