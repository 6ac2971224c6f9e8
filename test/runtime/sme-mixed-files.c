// Below 512 bits the matrix library's sums are not in ZA. A program stops
// before an intrinsic in another file misses them, or they miss its work.
// REQUIRES: runs-sme
// DEFINE: %{runs} = %python %S/Inputs/at_each_length.py sme %t
// DEFINE: %{stops} = %{runs} 512 1024 2048 --needs=512+
// DEFINE: %{flags} = -O2
// DEFINE: %{other} = -include ripple_sme_veclib.h
// DEFINE: %{test} = %cc %{streaming} %{flags} %{other} -DOTHER -c %s -o %t.o && \
// DEFINE:   %cc %{streaming} %{flags} %s %t.o -static -o %t && %{runs} && \
// DEFINE:   %{stops} --argument=read && %{stops} --argument=write && \
// DEFINE:   %{stops} --argument=pointer && %{stops} --argument=callback && \
// DEFINE:   %{stops} --argument=stale && %{stops} --argument=jump && \
// DEFINE:   %{stops} --argument=tail
// RUN: %{test} && %{runs} --argument=zero
// REDEFINE: %{flags} = -O2 -flto
// RUN: %{test} && %{runs} --argument=zero
// REDEFINE: %{flags} = -O0 -fPIC
// RUN: %{test} && %{runs} --argument=zero

// Without PIC, a program reaches a shared library's function through a stub.
// RUN: %cc %{streaming} -O2 %{other} -DOTHER -fPIC -shared %s -o %t.so
// RUN: %cc %{streaming} -O2 -fno-pic -no-pie -rdynamic %s %t.so -o %t
// RUN: %{runs} && %{runs} --argument=zero && %{stops} --argument=read

// An exception leaves the other file, and the sums are ours again.
// RUN: %cc %{streaming} -O2 -fexceptions -DOTHER -c %s -o %t.o
// RUN: %cxx %{streaming} -O2 %S/Inputs/catch_from_za.cpp %t.o -static -o %t
// RUN: %{runs} && %{stops} --argument=read

// Without the header, not even `svzero_za` reaches the sums.
// REDEFINE: %{flags} = -O2
// REDEFINE: %{other} =
// RUN: %{test} && %{stops} --argument=zero

// The checks do not take a shared library out of streaming mode.
// RUN: %cc %{streaming} -O2 -fPIC -include ripple_sme_veclib.h -DOTHER -S %s -o - | FileCheck %s
// CHECK-LABEL: addFour:
// CHECK-NOT: {{smstop|tlsdesc}}
// CHECK: .size addFour

#include <arm_sme.h>

void addSquares(void) __arm_streaming __arm_inout("za");
void addFour(void) __arm_streaming __arm_inout("za");
void clear(void) __arm_streaming __arm_out("za");
void leaveAlone(void) __arm_streaming __arm_preserves("za");
__attribute__((pure)) float corner(void) __arm_streaming __arm_in("za");
float cornerAfterSquares(void) __arm_streaming __arm_inout("za");

#ifdef OTHER

void addFour(void) __arm_streaming __arm_inout("za") {
  svmopa_za32_m(0, svptrue_b32(), svptrue_b32(), svdup_f32(2), svdup_f32(2));
}

void clear(void) __arm_streaming __arm_out("za") { svzero_za(); }

void leaveAlone(void) __arm_streaming __arm_preserves("za") {}

float corner(void) __arm_streaming __arm_in("za") {
  return svlasta(svpfalse(),
                 svread_hor_za32_m(svdup_f32(0), svptrue_b32(), 0, 0));
}

void callBack(void (*Function)(void)) __arm_streaming __arm_preserves("za") {
  Function();
}

float cornerAfterSquares(void) __arm_streaming __arm_inout("za") {
  addSquares();
  return corner();
}

#else

#include "check.h"
#include <ripple_sme_veclib.h>
#include <setjmp.h>

static jmp_buf Back;
static const float Values[32] = {3};

void addSquares(void) __arm_streaming __arm_inout("za") {
  size_t Lane = ripple_id(ripple_set_block_shape(0, 32), 0);
  outerProductAccumulate_f32(Values[Lane], Values[Lane]);
}

static float first(void) __arm_streaming __arm_in("za") {
  ripple_block_t Row = ripple_set_block_shape(0, 32);
  return ripple_slice(getAccumHorizSlice_f32(Row, 0), 0);
}

static void restart(void) __arm_streaming __arm_out("za") {
  zeroAccumulator_f32(ripple_set_block_shape(0, 32, 32));
}

static float byTailCall(void) __arm_streaming __arm_in("za") {
  __attribute__((musttail)) return corner();
}

__attribute__((naked)) int same(int X) __arm_streaming __arm_preserves("za") {
  __asm__("ret");
}

// clang-format off
__arm_new("za") __arm_locally_streaming static void addAndJump(void) {
  // clang-format on
  addFour();
  longjmp(Back, 1);
}

// clang-format off
__arm_new("za") __arm_locally_streaming static void run(char Case) {
  // clang-format on
  typeof(corner) *volatile Pointer = corner;
  switch (Case) {
  case 'r':
    addSquares();
    CHECK_EQ(corner(), 9);
    break;
  case 'w':
    addFour();
    CHECK_EQ(first(), 4);
    break;
  case 'p':
    addSquares();
    CHECK_EQ(Pointer(), 9);
    break;
  case 'c':
    CHECK_EQ(cornerAfterSquares(), 9);
    break;
  case 's':
    addFour();
    restart();
    CHECK_EQ(corner(), 0);
    break;
  case 'j':
    if (!setjmp(Back)) {
      addSquares();
      longjmp(Back, 1);
    }
    CHECK_EQ(corner(), 9);
    break;
  case 't':
    addSquares();
    CHECK_EQ(byTailCall(), 9);
    break;
  case 'z':
    addSquares();
    clear();
    CHECK_EQ(first(), 0);
    break;
  default:
    // The two may take turns.
    addFour();
    CHECK_EQ(Pointer(), 4);
    restart();
    addSquares();
    leaveAlone();
    CHECK_EQ(same(5), 5);
    if (!setjmp(Back))
      addAndJump();
    CHECK_EQ(first(), 9);
    svzero_za();
    addFour();
    CHECK_EQ(corner(), 4);
  }
}

int main(int Count, char **Arguments) { run(Count > 1 ? *Arguments[1] : 0); }

#endif
