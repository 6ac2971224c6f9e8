// An exception or a longjmp that leaves a function with ZA state turns ZA off,
// and leaves no lazy save pending. An owner further up keeps what it had.
// RUN: %run-everywhere %s --targets=sme
// RUN: %run-everywhere %s --targets=sme -fstack-protector-all
// RUN: %run-everywhere %s --targets=sme --levels=2 -flto
// RUN: %run-everywhere %s --targets=sme2 --levels=2 -flto=thin

// A call that is sure to come back keeps its lazy save.
// RUN: %cxx %{sme} -O2 -S %s -o - | FileCheck %s

#include "check.h"
#include <arm_sme.h>
#include <csetjmp>
#include <ripple_sme_veclib.h>

#define OWNER __arm_new("za") KERNEL
#define APART __attribute__((noinline))

static bool Jumps;
static jmp_buf *Target;

APART static void leave() {
  if (Jumps)
    longjmp(*Target, 1);
  throw 1;
}
static void (*volatile Indirect)() = leave;

static void fill(int Seed) __arm_streaming __arm_inout("za") {
  for (int Row = 0; Row < 64; ++Row)
    svwrite_hor_za8_m(0, Row, svptrue_b8(), svindex_u8(Seed + Row, 3));
}

static bool holds(int Seed) __arm_streaming __arm_in("za") {
  svbool_t All = svptrue_b8();
  for (int Row = 0; Row < 64; ++Row) {
    svuint8_t Got = svread_hor_za8_m(svdup_u8(0), All, 0, Row);
    if (svptest_any(All, svcmpne(All, Got, svindex_u8(Seed + Row, 3))))
      return false;
  }
  return true;
}

APART static void shared() __arm_streaming __arm_inout("za") { Indirect(); }
APART static void agnostic() __arm_agnostic("sme_za_state") { Indirect(); }

static int Cleanups;
struct Guard {
  APART ~Guard() { ++Cleanups; }
};

/// Brings a way out of its own into its caller.
__attribute__((always_inline)) static inline void
guarded() __arm_streaming __arm_inout("za") {
  Guard Inner;
  Indirect();
}

OWNER static void directly() { fill(1), leave(); }
OWNER static void indirectly() { fill(1), Indirect(), fill(2); }
OWNER static void throughShared() { fill(1), shared(), fill(2); }
OWNER static void throughAgnostic() { fill(1), agnostic(), fill(2); }
OWNER static void throughOwner() { fill(1), indirectly(), fill(2); }

OWNER static void byItself() {
  fill(1);
  if (Jumps)
    longjmp(*Target, 1);
  throw 1;
}

OWNER static void pastCleanups() {
  if (Jumps)
    leave();
  guarded();
  Guard Outer;
  guarded();
}

OWNER static void again() {
  try {
    shared();
  } catch (int) {
    fill(2);
    throw;
  }
}

static float Lanes[32];

OWNER static void fromRipple() {
  ripple_block_t Tile = ripple_set_block_shape(0, 32, 32);
  size_t X = ripple_id(Tile, 0);
  outerProductAccumulate_f32(Lanes[X], Lanes[X]);
  Indirect();
  Lanes[X] = getAccumHorizSlice_f32(Tile, 0);
}

/// Runs a function that leaves, and checks the state that it leaves.
APART static void survive(void (*Function)()) {
  jmp_buf Here;
  Target = &Here;
  try {
    if (!setjmp(Here)) {
      Function();
      CHECK_FAIL("returned");
    }
  } catch (int) {
    CHECK(!Jumps);
  }
  uint64_t Modes, PendingSave;
  __asm__ volatile("mrs %0, SVCR; mrs %1, TPIDR2_EL0"
                   : "=r"(Modes), "=r"(PendingSave));
  CHECK_EQ(Modes, 0);
  CHECK_EQ(PendingSave, 0);
}

OWNER static bool keepsAbove(void (*Function)()) {
  fill(7);
  survive(Function);
  return holds(7);
}

OWNER static bool keepsWhenCatching(void (*Function)()) {
  fill(9);
  try {
    Function();
  } catch (int) {
    return holds(9);
  }
  return false;
}

APART static int collatz(volatile int N) {
  while (N != 1)
    N = N % 2 ? 3 * N + 1 : N / 2;
  return N;
}

// CHECK-LABEL: {{^}}staysLazy:
// CHECK-NOT: __arm_za_disable
// CHECK: .cfi_endproc
extern "C" OWNER bool staysLazy() {
  fill(3);
  return collatz(27) && holds(3);
}

int main() {
  for (void (*Function)() :
       (void (*[])()){directly, indirectly, throughShared, throughAgnostic,
                      throughOwner, byItself, pastCleanups, again, fromRipple})
    for (int Way = 0; Way < 2; ++Way) {
      Jumps = Way;
      survive(Function);
      CHECK(keepsAbove(Function));
      CHECK(Jumps || keepsWhenCatching(Function));
    }
  CHECK_EQ(Cleanups, 3);
  CHECK(staysLazy());
}
