/// \file
/// The Mandelbrot set on every core, at the full width of whichever CPU runs
/// it. Compile it with no `-march`.

#include <ripple/thread.h>
#include <stdio.h>

#ifdef __x86_64__
#define FOR_EACH_CPU                                                           \
  __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#elif defined(__aarch64__)
#define FOR_EACH_CPU __attribute__((target_clones("sve", "default")))
#else
#define FOR_EACH_CPU
#endif

enum { Width = 72, Height = 25, Limit = 50 };

static int Steps[Height][Width];

static int escapeTime(float Real, float Imaginary) {
  float X = 0, Y = 0;
  int Count = 0;
  for (; Count < Limit && X * X + Y * Y <= 4; ++Count) {
    float NextX = X * X - Y * Y + Real;
    Y = 2 * X * Y + Imaginary;
    X = NextX;
  }
  return Count;
}

/// Rows differ in cost, so each thread takes another when it is free.
FOR_EACH_CPU static void *draw(void *Runtime) {
  ripple_thd_block_t Threads =
      ripple_thd_set_block_shape(Runtime, 0, 1, RIPPLE_THD_DYNAMIC);
  ripple_block_t Lanes =
      ripple_set_block_shape(0, 2 * ripple_native_lanes(float));
  ripple_thd_parallel_dyn(Threads, 1, RIPPLE_THD_PAR_DFT, 0);
  for (int Row = 0; Row < Height; ++Row) {
    ripple_parallel(Lanes, 0);
    for (int Column = 0; Column < Width; ++Column)
      Steps[Row][Column] =
          escapeTime((Column - 54) / 26.0F, (Row - 12) / 11.0F);
  }
  return NULL;
}

int main(void) {
  ripple_thd_runtime_t *Runtime = ripple_thd_start(0);
  ripple_thd_call(Runtime, draw, Runtime);
  ripple_thd_stop(Runtime);

  for (int Row = 0; Row < Height; ++Row) {
    for (int Column = 0; Column < Width; ++Column)
      putchar(Steps[Row][Column] == Limit ? '#'
              : Steps[Row][Column] > 5    ? '.'
                                          : ' ');
    putchar('\n');
  }
}
