// The check of one block adds a counter to the loop around, whose step must not
// land in a later block.
// RUN: %cc --target=aarch64-linux-gnu -mcpu=c1-premium -O2 %always -c %s \
// RUN:   -o %t.o -Rpass=supervectorize 2>&1 | FileCheck %s
// CHECK-COUNT-2: remark: packed straight-line code

void update(int N, int M, long *restrict Totals, long *In, int *Extra,
            long *Out, long *Flags, long *Other) {
  long Count = -1;
  unsigned Sum = -1;
  for (int X = 0; X < M; ++X) {
    for (int Y = 0; Y < Extra[0] + N; ++Y) {
      Out[Y * 24 + X] += In[Y * M + X];
      Out[Y * 24 + X] = Flags[Y] != 3 ? Out[Y * 24 + X] : Other[Y];
    }
    if ((In[0] < 0 ? -In[0] : In[0]) > In[(long)X - 64]) {
      Flags[X] += (unsigned)Flags[X] << 1;
      if (Other[(X + 1) / 2 + 32] < 0)
        ++Count;
      unsigned char Term = In[(X + 1) / 2];
      Sum = Sum + Term > 65535 ? 65535 : Sum + Term;
    }
  }
  Totals[0] = Count;
  Totals[1] = Sum;
}
