// A mistake is an error at its line, with notes at where its shapes came from.
// RUN: %cxx -c -ferror-limit=0 -Xclang -verify %s -o %t.o
// RUN: %cxx -c -O2 -g -ferror-limit=0 -Xclang -verify %s -o %t.o
// RUN: rm -f %t.o
// RUN: not %cxx -c %s -o %t.o 2>&1 | FileCheck %s
// RUN: not test -e %t.o
// clang-format off

#include <ripple.h>

#define LANE(...) ripple_id(ripple_set_block_shape(0, __VA_ARGS__), 0)

// CHECK:      shapes.cpp:[[#@LINE+5]]:8: error: cannot store a block
// CHECK-NEXT: *Out = A[V];
// CHECK-NEXT: ^
void scalarPointer(const int *A, int *Out) {
  size_t V = LANE(8); // expected-note {{shape 8 comes from 'ripple_id'}}
  *Out = A[V]; // expected-error {{cannot store a block of shape 8 through a scalar pointer}}
}

void fewerDimensions(int *Out) {
  ripple_block_t BS = ripple_set_block_shape(0, 8, 4);
  size_t X = ripple_id(BS, 0);
  size_t Y = ripple_id(BS, 1); // expected-note {{shape 1x4 comes from 'ripple_id'}}
  Out[X] = X + Y; // expected-error {{a block of shape 8x4 through a pointer of shape 8}}
}

void flag(const int *A, int *Out) {
  size_t V = LANE(8); // expected-note {{shape 8 comes from}}
  int Any = 0;
  if (A[V]) // expected-note {{a local that is assigned under this condition takes on its shape, 8}}
    Any = 1;
  *Out = Any; // expected-error {{combine the lanes with a reduction}}
}

void reducedWithElse(const int *A, int *Out) {
  size_t V = LANE(8); // expected-note {{shape 8 comes from}}
  int Total;
  if (A[V]) // expected-note {{under this condition}}
    Total = ripple_reduceadd(1, A[V]);
  else
    Total = 1;
  *Out = Total; // expected-error {{cannot store a block of shape 8}}
}

void counterAfterDivergentLoop(const int *A, int *Out) {
  size_t V = LANE(8); // expected-note {{shape 8 comes from}}
  int K = 0;
  while (K < A[V]) // expected-note {{under this condition}}
    ++K;
  *Out = K; // expected-error {{cannot store a block of shape 8}}
}

void operands(int *Out) {
  size_t Eight = LANE(8); // expected-note {{shape 8 comes from}}
  size_t Four = LANE(4); // expected-note {{shape 4 comes from}}
  Out[Eight] = Eight + Four; // expected-error {{the operands have shapes 8 and 4, which do not match in dimension 0}}
}

void mask(int *Out) {
  size_t Four = LANE(4); // expected-note {{shape 4 comes from}}
  if (Four < 2)
    Out[LANE(8)] = 0; // expected-error {{has shape 8 but runs under a condition of shape 4}}
}

int returned(const int *A) {
  size_t V = LANE(8); // expected-note {{shape 8 comes from}}
  return A[V]; // expected-error {{cannot return a block of shape 8}}
}

int sumWithoutReduction(const int *A, int N) {
  ripple_block_t BS = ripple_set_block_shape(0, 8);
  int Sum = 0;
  ripple_parallel(BS, 0); // expected-note@+1 {{shape 8 comes from 'ripple_parallel'}}
  for (int I = 0; I < N; ++I)
    Sum += A[I];
  return Sum; // expected-error {{cannot return a block of shape 8}}
}

void copiedArray(const int *A, int *Out, int K) {
  int Own[4] = {};
  Own[K] = A[LANE(8)]; // expected-note {{each lane of shape 8 has its own copy of this local}}
  *Out = Own[1]; // expected-error {{cannot store a block of shape 8}}
}

static void storeSum(int *Out, int X) {
  *Out = ripple_reduceadd(2, X); // expected-error {{cannot store a block of shape 8}}
}

void inCallee(int *Out) {
  size_t V = LANE(8, 2); // expected-note {{shape 8 comes from}}
  storeSum(Out, V); // expected-note {{in call from here}}
}

void sizeAtRunTime(int *Out, int N) {
  Out[LANE(N)] = 0; // expected-error {{the size of a block must be a constant}}
}

void twoBlocks(int *Out, bool Wide) {
  ripple_block_t BS = ripple_set_block_shape(0, 4);
  if (Wide)
    BS = ripple_set_block_shape(0, 8);
  Out[ripple_id(BS, 0)] = 0; // expected-error {{must trace back to one 'ripple_set_block_shape'}}
}

void storedBlock(ripple_block_t *Out) {
  *Out = ripple_set_block_shape(0, 4); // expected-error {{exists at compile time only}}
}

void elsewhere(ripple_block_t);
void undefinedCallee() {
  elsewhere(ripple_set_block_shape(0, 4)); // expected-error {{must be defined in this file}}
}

static int power(ripple_block_t BS, int N) {
  return N ? ripple_id(BS, 0) * power(BS, N - 1) : 1; // expected-error {{depends on this recursive call}}
}

void recursiveShape(int *Out, int N) {
  ripple_block_t BS = ripple_set_block_shape(0, 4);
  Out[ripple_id(BS, 0)] = power(BS, N);
}

void arraySize(int *Out) {
  size_t V = LANE(8); // expected-note {{shape 8 comes from}}
  int *Items = (int *)__builtin_alloca(4 * V + 4); // expected-error {{the size of an array must be a scalar}}
  Items[V] = 1;
  Out[V] = Items[V];
}

int mayThrow(int);

void catchUnderMask(int *Out) {
  size_t V = LANE(8);
  if (Out[V]) {
    try {
      mayThrow(V); // expected-error {{an exception cannot be caught}}
    } catch (int) {
      Out[V] = 1;
    }
    Out[V] += 1;
  }
}

void catchInLoop(int *Out, int N) {
  ripple_block_t BS = ripple_set_block_shape(0, 8);
  ripple_parallel(BS, 0); // expected-note@+1 {{in this annotated loop}}
  for (int I = 0; I < N; ++I)
    try {
      Out[I] = mayThrow(I); // expected-error {{an exception cannot be caught inside an annotated loop}}
    } catch (int) {
      Out[I] = 0;
    }
}

void jumpIn(int *Out, int N) {
  ripple_block_t BS = ripple_set_block_shape(0, 8);
  int I = 0;
  if (N == 7)
    goto Inside; // expected-error {{jumps into the body of an annotated loop}}
  ripple_parallel(BS, 0); // expected-note@+1 {{in this annotated loop}}
  for (I = 0; I < N; ++I) {
    Out[I] = 0;
  Inside:
    Out[I] += 1;
  }
}

void computedGoto(int *Out) {
  void *Target = Out[LANE(8)] ? &&First : &&Second;
  goto *Target;
First:
  *Out = 1; // expected-error {{a label for a computed goto}}
Second:
  *Out = 2;
}

void changesCounter(int *Out, int N) {
  ripple_block_t BS = ripple_set_block_shape(0, 8);
  ripple_parallel(BS, 0); // expected-note@+1 {{in this annotated loop}}
  for (int I = 0; I < N; ++I)
    Out[I++] = 0; // expected-error {{changes its counter}}
}

void changesBound(int *Out, int N) {
  ripple_block_t BS = ripple_set_block_shape(0, 8);
  ripple_parallel(BS, 0); // expected-note@+1 {{in this annotated loop}}
  for (int I = 0; I < N; ++I)
    if (Out[I])
      --N; // expected-error {{changes its bound}}
}

void notCanonical(int *Out, int N) {
  ripple_block_t BS = ripple_set_block_shape(0, 8);
  ripple_parallel(BS, 0);
  for (int I = 1; I < N; I *= 2) // expected-error {{must add a fixed amount}}
    Out[I] = 0;
}

void twoCounters(int *Out, int N) {
  ripple_block_t BS = ripple_set_block_shape(0, 8);
  ripple_parallel(BS, 0);
  for (int I = 0, J = 0; I < N; ++J, ++I) // expected-error {{may change nothing but its one counter}}
    Out[I] = J;
}

void compoundTest(int *Out, int N) {
  ripple_block_t BS = ripple_set_block_shape(0, 8);
  ripple_parallel(BS, 0);
  for (int I = 0; I < N && Out[I]; ++I) // expected-error {{must compare its counter with a fixed bound}}
    Out[I] = 0;
}

void wrongWay(int *Out, int N) {
  ripple_block_t BS = ripple_set_block_shape(0, 8);
  ripple_parallel(BS, 0);
  for (int I = 0; I < N; --I) // expected-error {{does not move towards its bound}}
    Out[I] = 0;
}

void nestedOnOneDimension(int *Out, int N) {
  ripple_block_t BS = ripple_set_block_shape(0, 8);
  ripple_parallel(BS, 0); // expected-note@+1 {{in this annotated loop}}
  for (int I = 0; I < N; ++I) {
    ripple_parallel(BS, 0);
    for (int J = 0; J < N; ++J) // expected-error {{shares a dimension with the one around it}}
      Out[I * N + J] = 0;
  }
}

static void clearRow(int *Row, int N) {
  ripple_block_t BS = ripple_set_block_shape(0, 8);
  ripple_parallel(BS, 0);
  for (int J = 0; J < N; ++J) // expected-error {{needs all the lanes of dimension 0, but is inside a condition or an annotated loop of shape 8}}
    Row[J] = 0;
}

void nestedThroughCall(int *Out, int N) {
  ripple_block_t BS = ripple_set_block_shape(0, 8);
  ripple_parallel(BS, 0); // expected-note@+1 {{shape 8 comes from 'ripple_parallel'}}
  for (int I = 0; I < N; ++I)
    clearRow(Out + I * N, N); // expected-note {{in call from here}}
}
