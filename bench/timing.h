/// \file
/// How every benchmark is timed. The pieces of code to compare take short
/// turns, so that a change in clock speed or in the machine's load falls on all
/// of them. Interruptions only ever add time, so the least of each counts.

#ifndef LANEWISE_BENCH_TIMING_H
#define LANEWISE_BENCH_TIMING_H

#include <time.h>

typedef void Work(void *Data);

typedef struct Contestant {
  Work *Run;
  void *Data;
  /// Unless it is null, this takes a turn in place of repeated calls of Run,
  /// and returns the seconds that count.
  double (*TakeTurn)(void *Data, long Repeats);

  /// Set by race(): the repeats in a turn, and the least time of one.
  long Repeats;
  double Seconds;
} Contestant;

static inline double cpuSeconds(void) {
  struct timespec Now;
#ifdef __wasm__
  clock_gettime(CLOCK_MONOTONIC, &Now);
#else
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &Now);
#endif
  return Now.tv_sec + Now.tv_nsec * 1e-9;
}

static inline double takeTurn(const Contestant *Next) {
  if (Next->TakeTurn)
    return Next->TakeTurn(Next->Data, Next->Repeats);
  Work *volatile Run = Next->Run;
  // This warms the caches.
  Run(Next->Data);
  double Start = cpuSeconds();
  for (long I = 0; I < Next->Repeats; ++I)
    Run(Next->Data);
  return cpuSeconds() - Start;
}

static inline void race(Contestant *All, int Count) {
  enum { Turns = 21 };
  const double ShortestTurn = 1e-3;
  for (Contestant *Next = All; Next < All + Count; ++Next) {
    Next->Repeats = 1;
    while ((Next->Seconds = takeTurn(Next)) < ShortestTurn)
      Next->Repeats *= 2;
    Next->Seconds /= Next->Repeats;
  }
  for (int Turn = 0; Turn < Turns; ++Turn)
    for (int I = 0; I < Count; ++I) {
      // None always follows the same other.
      Contestant *Next = &All[Turn % 2 ? I : Count - 1 - I];
      double Seconds = takeTurn(Next) / Next->Repeats;
      if (Seconds < Next->Seconds)
        Next->Seconds = Seconds;
    }
}

typedef struct {
  double OurSeconds, PeerSeconds;
  /// Above 1 if ours is faster.
  double Speedup;
} Comparison;

static inline Comparison compare(Work *Ours, Work *Peer, void *Data) {
  Contestant Both[] = {{.Run = Ours, .Data = Data},
                       {.Run = Peer, .Data = Data}};
  race(Both, 2);
  return (Comparison){Both[0].Seconds, Both[1].Seconds,
                      Both[1].Seconds / Both[0].Seconds};
}

#ifdef __cplusplus
#include <functional>
#include <vector>

/// The seconds that each takes.
inline std::vector<double> race(std::vector<std::function<void()>> Runs) {
  std::vector<Contestant> All;
  for (std::function<void()> &Run : Runs)
    All.push_back(
        {.Run = [](void *Own) { (*static_cast<decltype(&Run)>(Own))(); },
         .Data = &Run});
  race(All.data(), All.size());
  std::vector<double> Seconds;
  for (const Contestant &Done : All)
    Seconds.push_back(Done.Seconds);
  return Seconds;
}
#endif

#endif
