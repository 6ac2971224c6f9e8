// The runtime's threads round as the caller does, and leave signals to others.
// RUN: %run-everywhere %s --targets=sse2,neon --levels=2 -frounding-math
// RUN: %cc -O1 -g -fsanitize=thread -frounding-math %s -lm -o %t && %t

#include "check.h"
#include <fenv.h>
#include <ripple/thread.h>
#include <signal.h>
#include <unistd.h>

static ripple_thd_block_t Pair;
static volatile float One = 1;
static struct {
  int Mode;
  float Third;
  long double LongThird;
  sigset_t Mask;
} Seen[2];

static void *look(void *Unused) {
  size_t Id = ripple_thd_id(Pair, 0);
  Seen[Id].Mode = fegetround();
  Seen[Id].Third = One / 3;
  Seen[Id].LongThird = One / 3.0L;
  pthread_sigmask(SIG_BLOCK, NULL, &Seen[Id].Mask);
  // This lasts only until the next call.
  if (Id == 1)
    fesetround(FE_TOWARDZERO);
  return NULL;
}

int main(void) {
  ripple_thd_runtime_t *Runtime = ripple_thd_start(2);
  Pair = ripple_thd_set_block_shape(Runtime, 0, 1, 2);
  const int Modes[] = {FE_UPWARD, FE_DOWNWARD, FE_TONEAREST, FE_TONEAREST};
  for (int I = 0; I < 4; ++I) {
    fesetround(Modes[I]);
    ripple_thd_call(Runtime, look, NULL);
    CHECK_EQ(Seen[1].Mode, Modes[I]);
    CHECK(Seen[1].Third == Seen[0].Third);
    CHECK(Seen[1].LongThird == Seen[0].LongThird);
  }

  const int Sent[] = {SIGINT, SIGTERM, SIGCHLD, SIGALRM, SIGRTMIN + 1};
  const int Own[] = {SIGSEGV, SIGBUS, SIGFPE, SIGPIPE, SIGPROF};
  for (int I = 0; I < 5; ++I) {
    CHECK(!sigismember(&Seen[0].Mask, Sent[I]));
    CHECK(sigismember(&Seen[1].Mask, Sent[I]));
    CHECK(!sigismember(&Seen[1].Mask, Own[I]));
  }

  sigset_t Awaited;
  int Got;
  sigemptyset(&Awaited);
  sigaddset(&Awaited, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &Awaited, NULL);
  kill(getpid(), SIGTERM);
  usleep(50000);
  CHECK_EQ(sigwait(&Awaited, &Got), 0);
  ripple_thd_stop(Runtime);
}
