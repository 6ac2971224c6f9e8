/// \file
/// Marks code for utils/icount.c, which counts AArch64 instructions.

#ifndef LANEWISE_BENCH_COUNT_H
#define LANEWISE_BENCH_COUNT_H

/// The count includes setting up the arguments, and everything that is called.
#define COUNTED(Call)                                                          \
  do {                                                                         \
    __asm__ volatile("hint #126" ::: "memory");                                \
    Call;                                                                      \
    __asm__ volatile("hint #127" ::: "memory");                                \
  } while (0)

#endif
