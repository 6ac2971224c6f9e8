// gdb steps through a kernel by line. At -O0 it shows each lane of a variable.
// RUN: %cc -g -O0 %s -o %t.0 && %cc -g -O2 %s -o %t.2
// DEFINE: %{gdb} = gdb -nx -batch -ex "break kernel" -ex run
// DEFINE: %{steps} = -ex next -ex next -ex next
// RUN: %{gdb} %{steps} %{steps} \
// RUN:   -ex "print Sum" -ex "print Scale" -ex "print Row" -ex "print Pair" \
// RUN:   -ex "tbreak done" -ex continue -ex up -ex "print Sum" %t.0 | FileCheck %s
// RUN: %{gdb} %{steps} %{steps} %{steps} %t.2 | FileCheck %s --check-prefix=OPTIMIZED

// Debug information changes no optimized code.
// RUN: %cc -O2 -c %s -o %t.plain.o && %cc -O2 -g -c %s -o %t.debug.o
// RUN: llvm-objcopy -O binary -j .text %t.plain.o && llvm-objcopy -O binary -j .text %t.debug.o
// RUN: cmp %t.plain.o %t.debug.o

#include <ripple.h>

struct Two {
  int Own, Shared;
};

__attribute__((noinline)) void done(void) { __asm__ volatile(""); }

// CHECK: kernel (In={{.*}}, Out={{.*}}, N=2)
// OPTIMIZED: kernel (In={{.*}}, Out={{.*}}, N={{(N@entry=)?}}2)
__attribute__((noinline)) void kernel(const int *In, int *Out, int N) {
  ripple_block_t Block = ripple_set_block_shape(0, 4, 2);
  size_t Column = ripple_id(Block, 0), Row = ripple_id(Block, 1);
  // CHECK: {{^}}[[@LINE+1]] int Scale
  int Scale = 3 * N;
  // CHECK-NEXT: {{^}}[[@LINE+2]] struct
  // OPTIMIZED-DAG: {{^}}[[@LINE+1]] struct
  struct Two Pair = {In[Column], In[3]};
  // CHECK-NEXT: {{^}}[[@LINE+2]] int Sum
  // OPTIMIZED-DAG: {{^}}[[@LINE+1]] int Sum
  int Sum = Pair.Own * Pair.Shared + In[Row];
  // CHECK: {{^}}[[@LINE+2]] Sum *= Scale
  if (Sum > 9)
    Sum *= Scale;
  // CHECK: {{^}}[[@LINE+2]] Out[
  // OPTIMIZED-DAG: {{^}}[[@LINE+1]] Out[
  Out[Column + 4 * Row] = Sum;
  done();
}

// CHECK:      $1 = {{.}}{5, 9, 78, 102}, {6, 60, 84, 108}}
// CHECK-NEXT: $2 = 6
// CHECK-NEXT: $3 = {{.}}{0}, {1}}
// CHECK-NEXT: $4 = {{.}}{Own = 1, Shared = 4}, {Own = 2, Shared = 4}, {Own = 3,
// CHECK:      $5 = {{.}}{5, 9, 78, 102}, {6, 60, 84, 108}}

/// No one array can show this variable, which is no reason to refuse it.
void twoShapes(int *Out) {
  size_t Lane = ripple_id(ripple_set_block_shape(0, 4), 0);
  Out[Lane] = 1;
  Lane = ripple_id(ripple_set_block_shape(0, 8), 0);
  Out[Lane + 4] = 2;
}

int main(void) {
  int In[] = {1, 2, 3, 4}, Out[8];
  volatile int N = 2;
  kernel(In, Out, N);
}
