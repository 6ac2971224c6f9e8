// The programmer's own vectors take no NEON instruction in streaming mode.

// RUN: %cc --target=aarch64-linux-gnu -march=armv9.2-a+sve2+sme -O2 -S %s -o - \
// RUN:   | FileCheck %s --implicit-check-not='{{[[:space:]]v[0-9]+\.}}'

typedef float Floats __attribute__((vector_size(16)));
typedef unsigned short Shorts __attribute__((vector_size(16)));
typedef unsigned Words __attribute__((vector_size(16)));

// CHECK-LABEL: intoLane:
float *intoLane(float *From, Floats *To) __arm_streaming {
  Floats Twice = *To + *To;
  Twice[3] = *From;
  *To = Twice;
  return From + 1;
}

// CHECK-LABEL: everyFourth:
Words everyFourth(Shorts A, Shorts B) __arm_streaming {
  return __builtin_convertvector(__builtin_shufflevector(A, B, 0, 4, 8, 12),
                                 Words);
}
