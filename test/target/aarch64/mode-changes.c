// Values survive the calls that leave streaming mode or give up ZA.
// RUN: %run-everywhere %s --targets=sme,streaming

#include "check.h"
#include <arm_sme.h>

__attribute__((weak)) double halve(double X) { return X / 2; }

__attribute__((weak)) long exponentOf(long Bits) { return (Bits >> 52) - 1023; }

__attribute__((weak)) void nothing(void) {}

__attribute__((weak)) long useZA(long X) {
  __arm_za_disable();
  return X;
}

/// Each argument is the first lane of an SVE register.
__attribute__((noinline)) double halveFirsts(svfloat64_t A,
                                             svfloat64_t B) __arm_streaming {
  double X = A[0], Y = B[0];
  __asm__ volatile("" : : "w"(X), "w"(Y));
  double First = halve(X), Second = halve(Y);
  return svaddv(svptrue_pat_b64(SV_VL2), svadd_x(svptrue_b64(), A, B)) + First +
         Second;
}

/// Such a lane is passed in an integer register.
__attribute__((noinline)) double passAsBits(svfloat64_t A,
                                            svfloat64_t B) __arm_streaming {
  double Y = B[0];
  nothing();
  long Exponent = exponentOf(__builtin_bit_cast(long, Y));
  return Exponent + halve(Y) + A[1] + B[1];
}

/// Only the link register is left for the result of the call.
__attribute__((noinline)) long throughLink(long X) __arm_inout("za") {
  long Result = useZA(X);
  __asm__ volatile(""
                   : "+r"(Result)
                   :
                   : "x0", "x1", "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9",
                     "x10", "x11", "x12", "x13", "x14", "x15", "x16", "x17",
                     "x18", "x20", "x21", "x22", "x23", "x24", "x25", "x26",
                     "x27", "x28");
  return Result;
}

// clang-format off
__arm_new("za") __arm_locally_streaming static void run(void) {
  // clang-format on
  CHECK(halveFirsts(svdup_f64(2), svdup_f64(8)) == 25);
  CHECK(passAsBits(svdup_f64(2), svdup_f64(8)) == 17);
  CHECK_EQ(throughLink(42), 42);
}

int main(void) { run(); }
