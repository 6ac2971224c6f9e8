// One binary picks the right version on each CPU, and all that the version
// calls runs at its width. The argument is the level of that version.
// RUN: %python %S/Inputs/on_each_cpu.py %s -std=c++20 -Wno-psabi

#include "check.h"
#include <initializer_list>
#include <ripple.h>
#include <ripple/thread.h>

#ifdef __x86_64__
#define CLONES                                                                 \
  [[gnu::target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")]]
#define FEWER_CLONES [[gnu::target_clones("avx2", "default")]]
#define VERSION(X86, Arm) [[gnu::target(X86)]]
#define ONLY(X86, Arm) [[gnu::target(X86)]]
#else
#define CLONES [[gnu::target_clones("sve2", "sve", "default")]]
#define FEWER_CLONES [[gnu::target_clones("sve", "default")]]
#define VERSION(X86, Arm) [[gnu::target_version(Arm)]]
#define ONLY(X86, Arm) [[gnu::target(Arm)]]
#endif

#define NATIVE_BLOCK ripple_set_block_shape(0, ripple_native_lanes(int))

/// What a lane learns from each: the level of the version that it runs in.
VERSION("default", "default") static int level(int) { return 0; }
VERSION("avx2", "sve") static int level(int) { return 1; }
VERSION("avx512f", "sve2") static int level(int) { return 2; }

/// The level and the number of lanes, as seen by block code.
static int probe() {
  int V = ripple_id(NATIVE_BLOCK, 0);
  return 100 * ripple_reducemax(1, level(V)) + ripple_count(1, V >= 0);
}

[[gnu::noinline]] static int probeAtDepth(int Depth) {
  return Depth ? probeAtDepth(Depth - 1) : probe();
}

template <class Function> [[gnu::noinline]] int apply(Function F) {
  return F();
}

CLONES int direct() { return probe(); }
CLONES static int recursive() { return probeAtDepth(3); }
CLONES inline int throughLambda() {
  return apply([] { return probe(); });
}

struct Kernel {
  CLONES int member() const { return probe() + Offset; }
  int Offset = 0;
};

CLONES int onThreads(ripple_thd_runtime_t *Runtime) {
  int Seen[2];
  ripple_thd_call(Runtime, [&] {
    Seen[ripple_thd_id(ripple_thd_init(0, Runtime), 0)] = probe();
  });
  CHECK_EQ(Seen[0], Seen[1]);
  return Seen[1];
}

#ifdef _OPENMP
CLONES int inRegion() {
  ripple_block_t BS = NATIVE_BLOCK;
  int Seen = 0;
#pragma omp parallel num_threads(2) reduction(max : Seen)
  Seen = probe() / 100 * 100 + ripple_get_block_size(BS, 0);
  return Seen;
}
#endif

ONLY("avx2", "sve") static int byTarget() { return probeAtDepth(1); }
ONLY("avx512f", "sve2") static int keepsOwnTarget() { return byTarget(); }

// Helpers of every kind, with block arguments.

static int plain(int X) { return X > 0 ? 3 * X : -X; }
template <class T> static T shifted(T X) { return X - ripple_reducemin(1, X); }
FEWER_CLONES int clonedPlain(int X) { return X ^ 5; }
FEWER_CLONES static int clonedRipple(int X) { return ripple_scanadd(1, X); }
static int wrapsCloned(int X) { return clonedRipple(X); }
FEWER_CLONES inline int clonedId() { return ripple_id(NATIVE_BLOCK, 0); }
FEWER_CLONES static void clonedRecursive(ripple_block_t BS, int *Out, int N) {
  if (N == 0)
    return;
  Out[ripple_id(BS, 0)] += N;
  clonedRecursive(BS, Out, N - 1);
}

CLONES void helpers(const int *In, int *Out, int N) {
  ripple_block_t BS = NATIVE_BLOCK;
  auto Twice = [](auto X) { return X + X; };
  ripple_parallel(BS, 0);
  for (int I = 0; I < N; ++I)
    Out[I] = clonedPlain(Twice(plain(In[I]))) + 1000 * shifted(I) +
             100'000 * wrapsCloned(In[I] * 0 + 1) + 10'000'000 * clonedId();
  if (N >= 16)
    clonedRecursive(BS, Out, 3);
}

// Candidates, which each add a mark of their own to the result.

template <int N> using Ints [[gnu::vector_size(4 * N)]] = int;
#define CANDIDATE [[clang::ripple_vector_candidate]] static inline

static int best(int X) { return X; }
ONLY("avx512f", "sve2") CANDIDATE Ints<16> ripple_ew_best(Ints<16> X) {
  return X + 2;
}
ONLY("avx2", "sve") CANDIDATE Ints<4> ripple_ew_best(Ints<4> X) {
  return X + 1;
}

int generic(int X);
CANDIDATE Ints<16> ripple_ew_generic(Ints<16> X) { return X + 10; }

extern "C" {
int cloned(int X);
FEWER_CLONES Ints<4> ripple_ew_cloned(Ints<4> X) { return X + 100; }

int versioned(int X);
VERSION("default", "default") Ints<4> ripple_ew_versioned(Ints<4> X) {
  return X;
}
VERSION("avx2", "sve") Ints<4> ripple_ew_versioned(Ints<4> X) {
  return X + 1000;
}
}

static void callCandidates(int *Out) {
  size_t V = ripple_id(ripple_set_block_shape(0, 20), 0);
  Out[V] = versioned(cloned(generic(best(int(V)))));
}
CLONES void candidates(int *Out) { callCandidates(Out); }

/// LLVM would leave this outer loop scalar.
CLONES void automatic(const int *__restrict In, int *__restrict Out, int N) {
  for (int I = 0; I < N; ++I) {
    int Steps = 0;
    for (unsigned X = In[I] & 63; X > 1; ++Steps)
      X = X % 2 ? 3 * X + 1 : X / 2;
    Out[I] = Steps;
  }
}

static void checkLoops(int N, int Lanes) {
  // QEMU 7.2 faults on the inactive lanes of an AVX load, so there is slack.
  int *In = GUARDED(int, N + 16), *Out = GUARDED(int, N + 16);
  for (int I = 0; I < N; ++I)
    In[I] = randomInt(-99, 99);
  helpers(In, Out, N);
  for (int I = 0; I < N; ++I)
    CHECK_EQ(Out[I], (2 * plain(In[I]) ^ 5) + 10'101'000 * (I % Lanes) +
                         100'000 + (N >= 16 && I < Lanes ? 6 : 0));
  automatic(In, Out, N);
  for (int I = 0; I < N; ++I) {
    for (volatile unsigned X = In[I] & 63; X > 1; --Out[I])
      X = X % 2 ? 3 * X + 1 : X / 2;
    CHECK_EQ(Out[I], 0);
  }
}

int main(int, char **Arguments) {
  int Level = atoi(Arguments[1]);
#ifdef __x86_64__
  auto Expected = [](int Level) { return 100 * Level + (4 << Level); };
#else
  // Each of the emulated machines with SVE has 512 bits.
  auto Expected = [](int Level) { return 100 * Level + (Level ? 16 : 4); };
  CHECK_EQ(!!__builtin_cpu_supports("sve"), Level >= 1);
  CHECK_EQ(!!__builtin_cpu_supports("sve2+bf16+dotprod"), Level >= 2);
#endif
  int Want = Expected(Level);
  CHECK_EQ(level(0), Level);
  CHECK_EQ(probe(), Expected(0));
  CHECK_EQ(direct(), Want);
  CHECK_EQ(recursive(), Want);
  CHECK_EQ(throughLambda(), Want);
  CHECK_EQ(Kernel().member(), Want);
  CHECK_EQ(onThreads(ripple_thd_start(2)), Want);
#ifdef _OPENMP
  CHECK_EQ(inRegion(), Want);
#endif
  if (Level >= 1)
    CHECK_EQ(byTarget(), Expected(1));
  if (Level >= 2)
    CHECK_EQ(keepsOwnTarget(), Expected(1));

  for (int N : {1, 3, 16, 37, 70})
    checkLoops(N, Want % 100);
  int Out[20];
  candidates(Out);
  for (int I = 0; I < 20; ++I)
    CHECK_EQ(Out[I], I + 110 + Level + (Level ? 1000 : 0));
}
