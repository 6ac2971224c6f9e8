/// \file
/// Mandelbrot on one thread and on two, by the wall clock, beside the same rows
/// shared out by OpenMP. Then what the runtime's own operations cost.

#define _GNU_SOURCE
#include "check.h"
#include "timing.h"
#include <ripple/thread.h>

enum { Width = 640, Height = 480, Limit = 256, Repeats = 1000 };

static int Want[Height][Width], Got[Height][Width];
static ripple_thd_block_t One, Two;

static int escapeTime(int Column, int Row) {
  float Real = -2 + Column * (2.6F / Width);
  float Imaginary = -0.6F + Row * (1.8F / Height);
  float X = 0, Y = 0;
  int Count = 0;
  for (; Count < Limit && X * X + Y * Y <= 4; ++Count) {
    float NextX = X * X - Y * Y + Real;
    Y = 2 * X * Y + Imaginary;
    X = NextX;
  }
  return Count;
}

KERNEL static void drawRow(int Row) {
  ripple_block_t Lanes =
      ripple_set_block_shape(0, 2 * ripple_native_lanes(float));
  ripple_parallel(Lanes, 0);
  for (int Column = 0; Column < Width; ++Column)
    Got[Row][Column] = escapeTime(Column, Row);
}

static void *byDemand(void *Threads) {
  ripple_thd_parallel_dyn(Threads, 1, RIPPLE_THD_PAR_DFT, 0);
  for (int Row = 0; Row < Height; ++Row)
    drawRow(Row);
  return NULL;
}

static void *inRotation(void *Threads) {
  ripple_thd_parallel(Threads, 1, RIPPLE_THD_PAR_DFT, 0);
  for (int Row = 0; Row < Height; ++Row)
    drawRow(Row);
  return NULL;
}

static void sequential(void) {
  for (int Row = 0; Row < Height; ++Row)
    drawRow(Row);
}

static void dynamicOnOne(void) { ripple_thd_call(One, byDemand, One); }
static void dynamicOnTwo(void) { ripple_thd_call(Two, byDemand, Two); }
static void staticOnTwo(void) { ripple_thd_call(Two, inRotation, Two); }

static void openmpOnTwo(void) {
#pragma omp parallel for schedule(dynamic) num_threads(2)
  for (int Row = 0; Row < Height; ++Row)
    drawRow(Row);
}

static void *nothing(void *Unused) { return NULL; }

static void *meetOften(void *Unused) {
  for (int I = 0; I < Repeats; ++I)
    ripple_thd_barrier(Two, -1);
  return NULL;
}

static void barriers(void) { ripple_thd_call(Two, meetOften, NULL); }

static void openmpBarriers(void) {
#pragma omp parallel num_threads(2)
  for (int I = 0; I < Repeats; ++I) {
#pragma omp barrier
  }
}

static void calls(void) {
  for (int I = 0; I < Repeats; ++I)
    ripple_thd_call(Two, nothing, NULL);
}

static void openmpRegions(void) {
  for (int I = 0; I < Repeats; ++I) {
#pragma omp parallel num_threads(2)
    __asm__ volatile("");
  }
}

static cpu_set_t Allowed;

/// A busy machine's scheduler may leave two threads on one CPU for seconds.
static void pinTo(int Number) {
  int Cpu = 0;
  while (!CPU_ISSET(Cpu, &Allowed) || Number-- > 0)
    ++Cpu;
  cpu_set_t Own;
  CPU_ZERO(&Own);
  CPU_SET(Cpu, &Own);
  CHECK(sched_setaffinity(0, sizeof Own, &Own) == 0);
}

static void *pin(void *Unused) {
  pinTo(ripple_thd_id(Two, 0));
  return NULL;
}

/// Each starts once the idle threads of the run before have stopped polling.
static double wallSeconds(void *Run, long Runs) {
  double Seconds = 0;
  for (long I = 0; I < Runs; ++I) {
    usleep(3000);
    double Start = omp_get_wtime();
    ((void (*)(void))Run)();
    Seconds += omp_get_wtime() - Start;
  }
  return Seconds;
}

static double checkedSeconds(void *Draw, long Runs) {
  memset(Got, -1, sizeof Got);
  double Seconds = wallSeconds(Draw, Runs);
  CHECK(memcmp(Got, Want, sizeof Got) == 0);
  return Seconds;
}

static void reportSpeedup(const char *Name, void (*Draw)(void)) {
  Contestant Both[] = {{.Data = Draw, .TakeTurn = checkedSeconds},
                       {.Data = sequential, .TakeTurn = checkedSeconds}};
  race(Both, 2);
  printf("  %-28s %6.2f ms %6.2fx\n", Name, 1e3 * Both[0].Seconds,
         Both[1].Seconds / Both[0].Seconds);
}

static void reportCost(const char *Name, void (*Ours)(void),
                       void (*Peer)(void)) {
  Contestant Both[] = {{.Data = Ours, .TakeTurn = wallSeconds},
                       {.Data = Peer, .TakeTurn = wallSeconds}};
  race(Both, 2);
  printf("  %-28s %6.0f ns %6.0f ns\n", Name, 1e9 * Both[0].Seconds / Repeats,
         1e9 * Both[1].Seconds / Repeats);
}

int main(void) {
  sched_getaffinity(0, sizeof Allowed, &Allowed);
  if (CPU_COUNT(&Allowed) < 2) {
    puts("skipped: this needs two CPUs");
    return 0;
  }
  for (int Row = 0; Row < Height; ++Row)
    for (int Column = 0; Column < Width; ++Column)
      Want[Row][Column] = escapeTime(Column, Row);
  One = ripple_thd_set_block_shape(ripple_thd_start(1), 0, 1, 1);
  Two = ripple_thd_set_block_shape(ripple_thd_start(2), 0, 1, 2);
#pragma omp parallel num_threads(2)
  pinTo(omp_get_thread_num());
  ripple_thd_call(Two, pin, NULL);

  printf("Mandelbrot, %d x %d, against the vector loop with no threads\n",
         Width, Height);
  reportSpeedup("one thread, dynamic", dynamicOnOne);
  reportSpeedup("two threads, dynamic", dynamicOnTwo);
  reportSpeedup("two threads, static", staticOnTwo);
  reportSpeedup("two threads, OpenMP dynamic", openmpOnTwo);
  printf("%-30s %9s %9s\n", "On two threads", "Ripple", "OpenMP");
  reportCost("a barrier", barriers, openmpBarriers);
  reportCost("an empty call or region", calls, openmpRegions);
}
