// Who shares an accumulator and who has their own, with ZA and without.
// RUN: %run-everywhere %s --targets=avx2,neon,sme -pthread -Wall -Werror
// RUN: %run-everywhere %s --targets=streaming --levels=2 -pthread

// A loop keeps the sums in registers, and bytes use the dot instructions.
// RUN: %cc -march=znver4 -O2 -S %root/examples/sme_gemm_i8.c -o - \
// RUN:   | FileCheck %s -DOP=vpdpbusd
// RUN: %cc %{neon} -march=armv8.2-a+dotprod -O2 -S \
// RUN:   %root/examples/sme_gemm_i8.c -o - | FileCheck %s -DOP=sdot
// RUN: %cc %{avx512} -O2 -S %root/examples/sme_gemm.c -o - \
// RUN:   | FileCheck %s -DOP=vfmadd231ps
// CHECK:     Inner Loop Header: Depth=3
// CHECK-NOT: {{rsp|\[sp|__ripple_accumulator}}
// CHECK:     [[OP]]
// CHECK-NOT: {{rsp|\[sp|__ripple_accumulator}}
// CHECK:     {{j..?|b\...}} .LBB

#include "check.h"
#include <csetjmp>
#include <pthread.h>
#include <ripple_sme_veclib.h>

namespace {

/// Knows nothing of blocks, and could not be compiled alone.
void multiply(float Left, float Right) __arm_streaming __arm_inout("za") {
  outerProductAccumulate_f32(Left, Right);
}

__attribute__((noinline)) void
add(float Value) __arm_streaming __arm_inout("za") {
  size_t Lane = ripple_id(ripple_set_block_shape(0, 32), 0);
  multiply(Value, (float)Lane);
}

float read(ripple_block_t Tile) __arm_streaming __arm_in("za") {
  return ripple_slice(getAccumHorizSlice_f32(Tile, 7), 1);
}

/// Starts from zero at each depth, and leaves its caller's sums alone.
__arm_new("za") KERNEL float nested(int Depth) {
  ripple_block_t Tile = ripple_set_block_shape(0, 32, 32);
  add(Depth);
  float Inner = Depth > 0 ? nested(Depth - 1) : 0;
  add(1);
  return Inner + read(Tile);
}

pthread_barrier_t Halfway;

/// Both threads have sums under way at once.
__arm_new("za") KERNEL float interleaved(float Value) {
  ripple_block_t Tile = ripple_set_block_shape(0, 32, 32);
  add(Value);
  pthread_barrier_wait(&Halfway);
  add(Value);
  pthread_barrier_wait(&Halfway);
  return read(Tile);
}

void *work(void *Value) {
  *static_cast<float *>(Value) = interleaved(*static_cast<float *>(Value));
  return nullptr;
}

jmp_buf Landing;

/// Is left by a jump, with as many owners beneath it.
__arm_new("za") KERNEL void jumping(int Depth) {
  add(100);
  if (Depth == 0)
    longjmp(Landing, 1);
  jumping(Depth - 1);
}

__attribute__((noinline)) void landing(int Depth) {
  if (!setjmp(Landing))
    jumping(Depth);
}

/// Has sums, though it does not touch them itself.
__attribute__((noinline)) void
addAroundJump() __arm_streaming __arm_inout("za") {
  add(2);
  landing(2);
  add(4);
}

__attribute__((noinline)) float total() __arm_streaming __arm_in("za") {
  return read(ripple_set_block_shape(0, 32, 32));
}

__arm_new("za") KERNEL float aboveJumps() {
  add(1);
  landing(0);
  landing(1);
  addAroundJump();
  try {
    landing(1);
    throw 1;
  } catch (int) {
    add(8);
  }
  if (!setjmp(Landing)) {
    add(16);
    jumping(1);
  }
  return total();
}

#ifndef __ARM_FEATURE_SME
__attribute__((noinline)) void fail() { throw 1; }

/// Its handler is not the one that runs.
__arm_new("za") KERNEL void failingPastHandler() {
  add(10);
  try {
    fail();
  } catch (float) {
    return;
  }
}

__arm_new("za") KERNEL void failing() {
  add(100);
  throw 1;
}

__attribute__((noinline)) void tryCalling(void (*Function)()) {
  try {
    Function();
  } catch (int) {
    return;
  }
}

/// With no mark, a function uses its thread's accumulator.
KERNEL float unmarked() {
  ripple_block_t Tile = ripple_set_block_shape(0, 32, 32);
  zeroAccumulator_f32(Tile);
  add(3);
  tryCalling(failing);
  tryCalling(failingPastHandler);
  return read(Tile);
}
#endif

#ifdef __x86_64__
__attribute__((target_clones("default", "avx512f"))) float cloned() {
  return nested(1);
}
#endif

} // namespace

int main() {
  CHECK_EQ(nested(3), 4 + 3 + 2 + 1);

  landing(1);
  CHECK_EQ(aboveJumps(), 1 + 2 + 4 + 8 + 16);

  float Values[] = {5, 11};
  pthread_t Other;
  pthread_barrier_init(&Halfway, nullptr, 2);
  CHECK_EQ(pthread_create(&Other, nullptr, work, &Values[0]), 0);
  work(&Values[1]);
  pthread_join(Other, nullptr);
  CHECK_INTS(Values, 10, 22);

#ifdef __x86_64__
  CHECK_EQ(cloned(), 2 + 1);
#endif
#ifndef __ARM_FEATURE_SME
  CHECK_EQ(unmarked(), 3);
#endif
}
