// Threads can share every form of loop that lanes can, alone or with lanes.
// DEFINE: %{run} = %run-everywhere --like-sequential %s
// RUN: %{run} --targets=avx2 -DSHARE=ripple_thd_parallel_dyn
// RUN: %{run} --targets=avx512,neon --levels=2 -DSHARE=ripple_thd_parallel -DLANES
// RUN: %{run} --targets=sse2 --levels=0 -DSHARE=ripple_thd_parallel_dyn -DLANES -g

#include "loops.h"

#ifndef SEQUENTIAL
#include <ripple/thread.h>

enum { ThreadCount = 3 };
static ripple_thd_block_t Threads;
static size_t Chunk;

/// A loop may read what the one before it wrote.
static size_t chunkAfterBarrier(void) {
  ripple_thd_barrier(Threads, -1);
  return Chunk;
}

static long addUp(long Own) {
  static long Parts[ThreadCount];
  Parts[ripple_thd_id(Threads, 0)] = Own;
  ripple_thd_barrier(Threads, -1);
  return Parts[0] + Parts[1] + Parts[2];
}

struct Call {
  LoopFunction *Run;
  const int *A, *B;
  int *Out, N;
  long Results[ThreadCount];
};

static void *runPart(void *Argument) {
  struct Call *C = Argument;
  C->Results[ripple_thd_id(Threads, 0)] = C->Run(C->A, C->B, C->Out, C->N);
  return NULL;
}

static long runOnThreads(struct Call C) {
  if (!Threads)
    Threads = ripple_thd_set_block_shape(ripple_thd_start(ThreadCount), 0, 2,
                                         ThreadCount, 1);
  static const size_t Chunks[] = {0, 1, 5, 16, 23, 32, SIZE_MAX};
  Chunk = Chunks[hashBytes(C.N, C.A, C.N * sizeof *C.A) % 7];
  ripple_thd_call(Threads, runPart, &C);
  CHECK(C.Results[0] == C.Results[1] && C.Results[0] == C.Results[2]);
  return C.Results[0];
}

#undef LOOP
#define LOOP(Function)                                                         \
  static LoopFunction Function;                                                \
  static long Function##Shared(const int *A, const int *B, int *Out, int N) {  \
    return runOnThreads((struct Call){Function, A, B, Out, N});                \
  }                                                                            \
  __attribute__((constructor)) static void Function##Register(void) {          \
    Loops[LoopCount].Name = #Function;                                         \
    Loops[LoopCount++].Run = Function##Shared;                                 \
  }                                                                            \
  static long Function(const int *A, const int *B, int *Out, int N)

#ifdef LANES
#define ON_LANES __RIPPLE_PARALLEL
static long sumOfLanes(long X) { return ripple_reduceadd(1, X); }
#else
#define ON_LANES(...)
#undef ripple_set_block_shape
#define ripple_set_block_shape(...) NULL
#define sumOfLanes
#endif

// Outer loops are along dimension 1, whose size is 1.
#define ON_THREADS_0 SHARE(Threads, chunkAfterBarrier(), RIPPLE_THD_PAR_DFT, 0)
#define ON_THREADS_1 ripple_thd_parallel(Threads, Chunk, RIPPLE_THD_PAR_DFT, 1)
#define ON_THREADS_2 ON_THREADS_0
#define ON_BOTH(Clause, Block, Dim, ...)                                       \
  ON_THREADS_##Dim ON_LANES(Clause, Block, Dim __VA_OPT__(, ) __VA_ARGS__)

#undef ripple_parallel
#undef ripple_parallel_full
#undef ripple_parallel_peel
#undef ripple_reduceadd
#define ripple_parallel(...) ON_BOTH(, __VA_ARGS__)
#define ripple_parallel_full(...) ON_BOTH(NoRemainder, __VA_ARGS__)
#define ripple_parallel_peel(...) ON_BOTH(BlockIndependent, __VA_ARGS__)
#define ripple_reduceadd(Dims, X) addUp(sumOfLanes(X))
#endif

#define SCALAR_BOUNDS_ONLY
#include "../loops/forms.c"
