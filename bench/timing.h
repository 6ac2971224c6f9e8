/// \file
/// Times two pieces of code against each other. They take turns, so that a
/// change in clock speed or in the machine's load falls on both.

#ifndef LANEWISE_BENCH_TIMING_H
#define LANEWISE_BENCH_TIMING_H

#include <stdlib.h>
#include <time.h>

typedef void Work(void *Data);

/// Medians over the turns.
typedef struct {
  double OurSeconds, PeerSeconds;
  /// Above 1 if ours is faster.
  double Speedup;
} Comparison;

static inline double cpuSeconds(void) {
  struct timespec Now;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &Now);
  return Now.tv_sec + Now.tv_nsec * 1e-9;
}

/// The time of one call, after another has warmed the caches.
static inline double secondsPerCall(Work *volatile Run, void *Data) {
  Run(Data);
  for (long Calls = 1;; Calls *= 4) {
    double Start = cpuSeconds();
    for (long I = 0; I < Calls; ++I)
      Run(Data);
    double Elapsed = cpuSeconds() - Start;
    if (Elapsed > 5e-3)
      return Elapsed / Calls;
  }
}

static inline int ascending(const void *A, const void *B) {
  double X = *(const double *)A, Y = *(const double *)B;
  return (X > Y) - (X < Y);
}

static inline double median(double *Values, int Count) {
  qsort(Values, Count, sizeof *Values, ascending);
  return Values[Count / 2];
}

static inline Comparison compare(Work *Ours, Work *Peer, void *Data) {
  enum { Turns = 15 };
  double OurTimes[Turns], PeerTimes[Turns], Ratios[Turns];
  for (int I = 0; I < Turns; ++I) {
    OurTimes[I] = secondsPerCall(Ours, Data);
    PeerTimes[I] = secondsPerCall(Peer, Data);
    Ratios[I] = PeerTimes[I] / OurTimes[I];
  }
  return (Comparison){median(OurTimes, Turns), median(PeerTimes, Turns),
                      median(Ratios, Turns)};
}

#endif
