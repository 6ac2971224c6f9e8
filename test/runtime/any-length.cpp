// One binary uses the whole of a register, also after the length has changed.
// REQUIRES: runs-sve, recent-qemu
// DEFINE: %{build} = %cxx %{neon} -march=armv9.2-a+sve2+sme -O2 -Wall -Werror \
// DEFINE:   -static -fuse-ld=lld %s -o %t
// DEFINE: %{run} = %qemu -cpu max,sme_fa64=off %t

// The arguments list the lengths that have versions, for SVE and for streaming.
// RUN: %{build} && %{run} 256,512 256,512
// RUN: %{build} -O0 -g && %{run} 256,512 256,512
// RUN: %{build} -flto && %{run} 256,512 256,512
// RUN: %{build} -flto=thin -g && %{run} 256,512 256,512
// RUN: %{build} -Os && %{run} none none
// RUN: %{build} -fno-length-versions && %{run} none none
// RUN: %{build} -mtune=neoverse-v1 && %{run} 256 512
// RUN: %{build} -mtune=neoverse-v2 && %{run} none 512

// A file that counts on 128 bits keeps to them.
// RUN: %{build} -DMIXED -Rpass-missed=ripple 2>&1 \
// RUN:   | FileCheck %s --check-prefix=MIXED
// RUN: %{run} none none
// MIXED: remark: this file has no versions for longer vectors, since at 512 bits: {{.*}}shape

// RUN: %{build} -S -Wno-unused-command-line-argument && FileCheck %s < %t

#include "check.h"
#include <ripple.h>
#include <string>
#include <sys/prctl.h>

static size_t lanes() { return ripple_native_lanes(int); }
__arm_locally_streaming static size_t streamingLanes() {
  return ripple_native_lanes(int);
}

template <typename T> T total(const T *Values, size_t Count) {
  ripple_block_t Block = ripple_set_block_shape(0, 2 * ripple_native_lanes(T));
  T Sum = 0;
  ripple_parallel(Block, 0);
  for (size_t I = 0; I < Count; ++I)
    Sum += Values[I];
  return ripple_reduceadd(1, Sum);
}

// The choice is made outside a caller's loop.
// CHECK-LABEL: {{^}}rowTotals:
// CHECK:       rdvl
// CHECK:       b rowTotals.bits512
extern "C" void rowTotals(const int *Rows, size_t Count, int *Out) {
  for (int Row = 0; Row < 3; ++Row)
    Out[Row] = total(Rows + Row * Count, Count);
}

struct Large {
  long Fields[5];
};

// Some of its arguments are on the stack, and it may throw.
__arm_locally_streaming Large fill(int *Out, Large In, long A, long B, long C,
                                   long D, long E, long F, long G, char Count) {
  if (Count == 0)
    throw 1;
  ripple_block_t Block = ripple_set_block_shape(0, ripple_native_lanes(int));
  ripple_parallel(Block, 0);
  for (int I = 0; I < Count; ++I)
    Out[I] = I + A + B + C + D + E + F + G;
  In.Fields[4] += ripple_get_block_size(Block, 0);
  return In;
}

// Only the automatic vectorizer takes this.
// CHECK-LABEL: {{^}}countSteps:
// CHECK:       b countSteps.bits512
// CHECK-LABEL: {{^}}rowTotals.bits512:
// CHECK-NOT:   rdvl
// CHECK:       .Lfunc_end
// CHECK-LABEL: {{^}}countSteps.bits512:
// CHECK:       z{{[0-9]+}}.s
extern "C" [[gnu::noinline]] void countSteps(int *Values, size_t Count) {
  for (size_t I = 0; I < Count; ++I) {
    int Steps = 0;
    for (unsigned X = Values[I]; X > 1; ++Steps)
      X = X % 2 ? 3 * X + 1 : X / 2;
    Values[I] = Steps;
  }
}

#ifdef MIXED
void mixed(int *Out) {
  Out[ripple_id(ripple_set_block_shape(0, 4), 0)] =
      ripple_id(ripple_set_block_shape(0, ripple_native_lanes(int)), 0);
}
#endif

/// The lanes that a machine of \p Bits should get.
static size_t expected(const std::string &Versions, int Bits) {
  return Versions.find(std::to_string(Bits)) == Versions.npos ? 4 : Bits / 32;
}

[[gnu::noinline]] static void checkKernels(int Count, size_t Streaming) {
  int *Values = GUARDED(int, 3 * Count);
  Large Got = fill(Values, {{1, 2, 3, 4, 5}}, 1, 1, 1, 1, 1, 1, 1, Count);
  CHECK_EQ(Got.Fields[4], 5 + Streaming);
  int Totals[3];
  rowTotals(Values, Count, Totals);
  CHECK_INTS(Totals, Count * (Count + 13) / 2, 0, 0);
  countSteps(Values, Count);
  for (int I = 0; I < Count; ++I) {
    volatile int Steps = 0;
    for (unsigned X = I + 7; X > 1; Steps = Steps + 1)
      X = X % 2 ? 3 * X + 1 : X / 2;
    CHECK_EQ(Values[I], Steps);
  }
  try {
    fill(Values, Got, 0, 0, 0, 0, 0, 0, 0, 0);
    CHECK_FAIL("nothing was thrown");
  } catch (int) {
  }
}

int main(int, char **Arguments) {
  int Streaming = 2048;
  for (int Bits : {512, 128, 384, 256, 2048, 1024, 512}) {
    Streaming = Streaming == 2048 ? 128 : 2 * Streaming;
    CHECK_EQ(prctl(PR_SVE_SET_VL, Bits / 8), Bits / 8);
    CHECK_EQ(prctl(PR_SME_SET_VL, Streaming / 8), Streaming / 8);
    CHECK_EQ(lanes(), expected(Arguments[1], Bits));
    CHECK_EQ(streamingLanes(), expected(Arguments[2], Streaming));
    for (int Count : {1, 15, 16, 33, 100})
      checkKernels(Count, expected(Arguments[2], Streaming));
  }
}
