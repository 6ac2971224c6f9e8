// RUN: %cc -c -Xclang -verify -Xclang -verify-ignore-unexpected=note %s -o %t.o

#include <ripple.h>

// clang-format off
#define SHUFFLE(Name, ...)                                                     \
  static size_t Name(size_t K, size_t N) { __VA_ARGS__; }                      \
  void with_##Name(int *P) {                                                   \
    size_t V = ripple_id(ripple_set_block_shape(0, 8), 0);                     \
    P[V] = ripple_shuffle(P[V], Name);                                         \
  }

size_t Variable;
extern const size_t Elsewhere;
size_t undefined(size_t);

SHUFFLE(beyond, return K + 1) // expected-error {{returns 8 for lane 7, which is out of range for a block of shape 8}}
SHUFFLE(endless, while (N) ++K; return K) // expected-error {{it does not end within 2000000 steps}}
SHUFFLE(bottomless, return bottomless(K, N) + 1) // expected-error {{it does not end within 512 nested calls}}
SHUFFLE(reads, return Variable) // expected-error {{it reads the variable 'Variable', which is not constant}}
SHUFFLE(external, return Elsewhere) // expected-error {{'Elsewhere', which is not defined in this file}}
SHUFFLE(writes, return Variable = K) // expected-error {{it writes the variable 'Variable'}}
SHUFFLE(calls, return undefined(K)) // expected-error {{it calls 'undefined', which is not defined in this file}}
SHUFFLE(divides, return N / (K - 3) % N) // expected-error {{it divides by zero (for lane 3)}}
SHUFFLE(shifts, return (1U << 8 * K) % N) // expected-error {{it shifts by the width of the type or more (for lane 4)}}
SHUFFLE(overflows, return (int)K * 0x40000000 % 8) // expected-error {{a signed integer overflows in it (for lane 2)}}
SHUFFLE(overruns, char Few[4] = {0}; return Few[K]) // expected-error {{it reads outside any variable (for lane 4)}}
SHUFFLE(unset, size_t Some[8]; Some[0] = 0; return Some[K] % N) // expected-error {{it uses a value that is not initialized (for lane 1)}}
SHUFFLE(huge, char All[1 << 30]; return All[K]) // expected-error {{it needs a variable of 1073741824 bytes}}
SHUFFLE(traps, __builtin_trap()) // expected-error {{it traps}}
SHUFFLE(assembly, __asm__(""); return K) // expected-error {{it contains inline assembly}}

size_t declared(size_t, size_t);
static float real(float K) { return K; }

void notDefined(int *P) {
  size_t V = ripple_id(ripple_set_block_shape(0, 8), 0);
  P[V] = ripple_shuffle(P[V], declared); // expected-error {{it is not defined in this file}}
}

void wrongType(int *P) {
  size_t V = ripple_id(ripple_set_block_shape(0, 8), 0);
  P[V] = ripple_shuffle(P[V], real); // expected-error {{it does not map two integers to an integer}}
}
