/// \file
/// The table that each build of a library exports as `Workloads`.

#ifndef LANEWISE_BENCH_LIBRARIES_WORKLOADS_H
#define LANEWISE_BENCH_LIBRARIES_WORKLOADS_H

#include <stddef.h>

struct Workload {
  /// Null at the end of the table.
  const char *Name;
  /// Returns a hash of what it computed.
  size_t (*Run)(void);
  /// Unless it is null, this gives the hash instead, which is then not timed.
  size_t (*Digest)(void);
};

#define WORKLOADS                                                              \
  extern "C" [[gnu::visibility("default")]] const Workload Workloads[]

#endif
