// RUN: %cxx -fsyntax-only -Xclang -verify=parse -DPARSE %s
// RUN: %cxx -c -o %t.o -Xclang -verify -Xclang -verify-ignore-unexpected=note %s

#include <ripple/thread.h>

// clang-format off
#ifdef PARSE
void clauses(ripple_thd_block_t T, int *Out, int N) {
  ripple_block_t B = ripple_set_block_shape(0, 4);
#pragma ripple parallel Block(T) Dims(0) Schedule(guided) // parse-warning {{'Schedule' takes 'static' or 'dynamic'}}
#pragma ripple parallel Block(T) Dims(0) ThreadChunk(1) ThreadChunk(2) // parse-warning {{more than one 'ThreadChunk' clause}}
  ripple_parallel(B, 0);
  ripple_thd_parallel(T, 1, 0, 0); // parse-error {{thread annotations must come before its vector ones}}
  for (int I = 0; I < N; ++I) Out[I] = 0;

  ripple_thd_parallel(T, 1, 0, 0);
  while (N--) Out[N] = 0; // parse-error {{must be a 'for' loop}}
}
#else
void outOfRange(ripple_thd_block_t T, int *Out, int N) {
  ripple_thd_parallel(T, 1, 0, 3); // expected-error {{dimension 3 is out of range: a thread block has dimensions 0 to 2}}
  for (int I = 0; I < N; ++I) Out[I] = 0;
}

void variableDimension(ripple_thd_block_t T, int *Out, int N) {
  ripple_thd_parallel(T, 1, 0, N); // expected-error {{must be constant integers}}
  for (int I = 0; I < N; ++I) Out[I] = 0;
}

void dynamicAlongOne(ripple_thd_block_t T, int *Out, int N) {
  ripple_thd_parallel_dyn(T, 1, 0, 1); // expected-error {{a dynamic loop runs along dimension 0 only}}
  for (int I = 0; I < N; ++I) Out[I] = 0;
}

void negativeChunk(ripple_thd_block_t T, int *Out, int N) {
  ripple_thd_parallel(T, -4, 0, 0); // expected-error {{cannot be negative}}
  for (int I = 0; I < N; ++I) Out[I] = 0;
}

void twice(ripple_thd_block_t T, int *Out, int N) {
  ripple_thd_parallel(T, 8, 0, 0, 1);
  ripple_thd_parallel(T, 1, 0, 1); // expected-error {{dimension 1 is listed twice}}
  for (int I = 0; I < N; ++I) Out[I] = 0;
}

void nested(ripple_thd_block_t T, int *Out, int N) {
  ripple_thd_parallel(T, 1, 0, 0);
  for (int I = 0; I < N; ++I) {
    ripple_thd_parallel_dyn(T, 1, 0, 0); // expected-error {{shares a dimension with the one around it}}
    for (int J = 0; J < N; ++J) Out[I * N + J] = 0;
  }
}

void barrierInDynamic(ripple_thd_block_t T, int N) {
  ripple_thd_parallel_dyn(T, 1, 0, 0);
  for (int I = 0; I < N; ++I)
    ripple_thd_barrier(T, 2); // expected-error {{a barrier cannot be in a dynamic loop}}
}

void blockAsChunk(ripple_thd_block_t T, int *Out, int N) {
  size_t V = ripple_id(ripple_set_block_shape(0, 4), 0);
  ripple_thd_parallel(T, V + 1, 0, 0); // expected-error {{the chunk of a thread loop must be a scalar, but has shape 4}}
  for (int I = 0; I < N; ++I) Out[I] = 0;
}

void blockAsBound(ripple_thd_block_t T, int *Out) {
  size_t V = ripple_id(ripple_set_block_shape(0, 4), 0);
  ripple_thd_parallel(T, 1, 0, 0); // expected-error {{the trip count of a thread loop must be a scalar}}
  for (size_t I = 0; I < V; ++I) Out[I] = 0;
}

void changesCounter(ripple_thd_block_t T, int *Out, int N) {
  ripple_thd_parallel(T, 1, 0, 0);
  for (int I = 0; I < N; ++I)
    Out[I++] = 0; // expected-error {{changes its counter}}
}

void notCanonical(ripple_thd_block_t T, int *Out, int N) {
  ripple_thd_parallel(T, 1, 0, 0);
  for (int I = 1; I < N; I *= 2) Out[I] = 0; // expected-error {{must add a fixed amount}}
}

void jumpsIn(ripple_thd_block_t T, int *Out, int N) {
  int I = 0;
  if (N > 3)
    goto Inside;
  ripple_thd_parallel(T, 1, 0, 0);
  for (; I < N; ++I) { // expected-error {{jumps into the body}}
  Inside:
    Out[I] = 0;
  }
}
#endif
