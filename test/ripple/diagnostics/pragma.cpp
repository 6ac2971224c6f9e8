// RUN: %cxx -fsyntax-only -Xclang -verify %s

#include <ripple.h>

// clang-format off
void clauses(int *Out, int N) {
  ripple_block_t B = ripple_set_block_shape(0, 4, 4), Other = B;
#pragma ripple serial // expected-warning {{expected 'parallel'; '#pragma ripple' ignored}}
#pragma ripple // expected-warning {{expected 'parallel'}}
#pragma ripple parallel Block(B) // expected-warning {{missing 'Dims' clause}}
#pragma ripple parallel Dims(0) // expected-warning {{missing 'Block' clause}}
#pragma ripple parallel Block(B) Dims(0) Fast // expected-warning {{unknown clause 'Fast'}}
#pragma ripple parallel Block(B) Dims(0) Dims(1) // expected-warning {{more than one 'Dims' clause}}
#pragma ripple parallel Block(B) Dims(0 // expected-warning {{expected arguments in parentheses after 'Dims'}}
#pragma ripple parallel Block B Dims(0) // expected-warning {{expected arguments in parentheses after 'Block'}}
#pragma ripple parallel Block(B) Dims(0,) // expected-warning {{missing argument in 'Dims'}}
#pragma ripple parallel Block(B, B) Dims(0) // expected-warning {{'Block' takes one argument}}
#pragma ripple parallel Block(B) Dims(0) ThreadChunk(4) NoRemainder // expected-error {{thread and vector clauses need an annotation each}}
  for (int I = 0; I < N; ++I) Out[I] = 0;

  ripple_parallel(B, 0, 0); // expected-error {{dimension 0 is listed twice}}
  for (int I = 0; I < N; ++I) Out[I] = 0;

  ripple_parallel(B, 0);
  ripple_parallel(Other, 1); // expected-error {{must agree in block and options}}
  for (int I = 0; I < N; ++I) Out[I] = 0;

  ripple_parallel(B, 0);
  ripple_parallel_full(B, 1); // expected-error {{must agree in block and options}}
  for (int I = 0; I < N; ++I) Out[I] = 0;

  ripple_parallel(Missing, 0); // expected-error {{use of undeclared identifier 'Missing'}}
  for (int I = 0; I < N; ++I) Out[I] = 0;
}

void loops(int (&Out)[8], int N) {
  ripple_block_t B = ripple_set_block_shape(0, 4);
  ripple_parallel(B, 0); // expected-error {{expected a 'for' loop after this Ripple annotation}}
  Out[0] = 0;
  ripple_parallel(B, 0);
  while (N) --N; // expected-error {{an annotated loop must be a 'for' loop}}
  ripple_parallel(B, 0);
  for (int &X : Out) X = 0; // expected-error {{cannot be a range-based 'for'}}
  ripple_parallel(B, 0);
  for (int I = 0;; ++I) {} // expected-error {{needs a condition}}
  ripple_parallel(B, 0);
  for (int I = 0; I < N;) {} // expected-error {{needs an increment}}
  ripple_parallel(B, 0);
  for (int I = 0; bool More = I < N; ++I) {} // expected-error {{cannot declare or assign a variable}}
  ripple_parallel(B, 0); // expected-error {{expected a 'for' loop}}
}

void retired() {
  ripple_set_block_size(0, 4); // expected-error {{use ripple_set_block_shape}}
  // expected-note@* {{marked unavailable here}}
}

// The file ends while the loop is being sought.
#pragma ripple parallel Block(B) Dims(0) // expected-error {{expected a 'for' loop}}
