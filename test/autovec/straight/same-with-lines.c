// The code does not depend on source locations, though in C99 only they give a
// loop metadata.
// DEFINE: %{code} = %cc %{avx2} -O3 -std=c99 -c %s
// RUN: %{code} -o %t.plain.o && llvm-objcopy -O binary -j .text %t.plain.o %t.plain
// RUN: %{code} -g -Rpass=supervectorize -o %t.lines.o 2>&1 | FileCheck %s
// RUN: llvm-objcopy -O binary -j .text %t.lines.o - | cmp %t.plain -

// CHECK: remark: packed straight-line code, {{.*}} (a check for overlap)
void average(unsigned char *Out, long OutStride, const unsigned char *In,
             long InStride) {
  for (int Y = 0; Y < 16; ++Y, Out += OutStride, In += InStride)
    for (int X = 0; X < 8; ++X)
      Out[X] = (Out[X] + 3 * In[X] + In[X + 1] + 2) >> 2;
}
