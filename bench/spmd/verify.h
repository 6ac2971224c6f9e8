/// \file
/// Holds a version of a kernel to the results of the scalar one.

#ifndef LANEWISE_BENCH_SPMD_VERIFY_H
#define LANEWISE_BENCH_SPMD_VERIFY_H

#include "workload.h"

#include <cmath>
#include <cstdio>
#include <cstdlib>

/// Ends the program unless the outputs of \p W are near \p Wanted.
inline void verify(const Workload &W, const std::vector<double> &Wanted,
                   const char *Version) {
  double Largest = 0;
  for (double Result : Wanted)
    Largest = std::fmax(Largest, std::fabs(Result));
  std::vector<double> Got = W.takeResults();
  size_t Wrong = 0, Last = 0;
  for (size_t I = 0; I < Wanted.size(); ++I)
    if (!(std::fabs(Got[I] - Wanted[I]) <= W.Tolerance * Largest)) {
      ++Wrong;
      Last = I;
    }
  if (Largest == 0)
    std::fprintf(stderr, "%s: the scalar results are all 0\n", Version);
  else if (Wrong > W.Outliers * Wanted.size())
    std::fprintf(stderr,
                 "%s: %zu of %zu results are wrong; [%zu] is %.9g, not %.9g\n",
                 Version, Wrong, Wanted.size(), Last, Got[Last], Wanted[Last]);
  else
    return;
  std::exit(1);
}

#endif
