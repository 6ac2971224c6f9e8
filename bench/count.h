/// \file
/// Marks code for utils/icount.c, which counts instructions.

#ifndef LANEWISE_BENCH_COUNT_H
#define LANEWISE_BENCH_COUNT_H

#ifdef __riscv
#define MARKER(Number) "slti zero, zero, " #Number
#else
#define MARKER(Number) "hint #" #Number
#endif

/// The count includes setting up the arguments, and everything that is called.
#define COUNTED(Call)                                                          \
  do {                                                                         \
    __asm__ volatile(MARKER(126)::: "memory");                                 \
    Call;                                                                      \
    __asm__ volatile(MARKER(127)::: "memory");                                 \
  } while (0)

#endif
