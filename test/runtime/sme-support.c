// The SME support routines link with no extra flag, and keep ZA across calls.
// RUN: %run-everywhere %s --targets=sme
// RUN: %run-everywhere %s --targets=sme --levels=2 -march=armv9.2-a+nosve+sme

// With the default linker, into a shared library that is left needing none.
// RUN: %cc %{sme} -Werror -O2 -shared -fPIC -Wl,-z,defs %s -o %t.so
// RUN: %cc %{sme} -Werror -O2 %s -o %t

#include "check.h"
#include <arm_sme.h>
#include <string.h>

static void fill(int Seed) __arm_streaming __arm_inout("za") {
  for (int Row = 0; Row < 64; ++Row)
    svwrite_hor_za8_m(0, Row, svptrue_b8(), svindex_u8(Seed + Row, 3));
}

static int holds(int Seed) __arm_streaming __arm_in("za") {
  svbool_t All = svptrue_b8();
  for (int Row = 0; Row < 64; ++Row) {
    svuint8_t Got = svread_hor_za8_m(svdup_u8(0), All, 0, Row);
    if (svptest_any(All, svcmpne(All, Got, svindex_u8(Seed + Row, 3))))
      return 0;
  }
  return 1;
}

/// Each level owns ZA, so makes the one above save and restore it.
__arm_new("za") KERNEL static int nest(int Depth) {
  fill(Depth);
  return (Depth == 0 || nest(Depth - 1)) && holds(Depth);
}

__attribute__((noinline)) static int
agnostic(void) __arm_agnostic("sme_za_state") {
  return nest(1);
}

/// As longjmp would.
__attribute__((noinline)) static void disable(void) { __arm_za_disable(); }

__arm_new("za") KERNEL static int survivesOthers(void) {
  fill(77);
  disable();
  return holds(77) && agnostic() && holds(77);
}

__attribute__((noinline)) static int
isStreaming(void) __arm_streaming_compatible {
  return __arm_in_streaming_mode();
}

KERNEL static int seesStreaming(void) { return isStreaming(); }

KERNEL static void *shuffleBytes(char *Bytes, int To, int From, int Size) {
  __arm_sc_memmove(Bytes + To, Bytes + From, Size);
  __arm_sc_memcpy(Bytes + 100, Bytes + To, Size);
  __arm_sc_memset(Bytes + 200 - Size, -From, Size);
  return __arm_sc_memchr(Bytes, 50, Size + To);
}

static void checkMemoryRoutines(int To, int From, int Size) {
  char Got[200], Want[200];
  for (int I = 0; I < 200; ++I)
    Got[I] = Want[I] = I;
  char *Found = shuffleBytes(Got, To, From, Size);
  memmove(Want + To, Want + From, Size);
  memcpy(Want + 100, Want + To, Size);
  memset(Want + 200 - Size, -From, Size);
  CHECK(memcmp(Got, Want, 200) == 0);
  CHECK(Found == memchr(Got, 50, Size + To));
}

int main(void) {
  CHECK(__arm_has_sme());
  CHECK(nest(3));
  CHECK(agnostic());
  CHECK(survivesOthers());
  CHECK(seesStreaming() && !isStreaming());
  for (int Size = 0; Size < 50; ++Size)
    for (int To = 0; To < 40; ++To)
      checkMemoryRoutines(To, 20, Size);
}
