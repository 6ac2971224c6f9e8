/// \file
/// The table that each build of pssa_workloads.cpp exports as `Workloads`.

#ifndef LANEWISE_BENCH_PSSA_WORKLOADS_H
#define LANEWISE_BENCH_PSSA_WORKLOADS_H

#include <stddef.h>

struct Workload {
  /// Null at the end of the table.
  const char *Name;
  /// Returns a hash of what it computed.
  size_t (*Run)(void);
};

#endif
