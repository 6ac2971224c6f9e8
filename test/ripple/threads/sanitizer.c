// ThreadSanitizer sees that a barrier orders accesses, and that a dynamic loop
// does not.
// RUN: %cc -O1 -g -fsanitize=thread %s -o %t
// RUN: %t with-barrier
// RUN: not %t 2>&1 | FileCheck %s
// CHECK: ThreadSanitizer: data race
// CHECK: exchange

#include <ripple/thread.h>
#include <sched.h>

static ripple_thd_block_t Pair;
static volatile long Notes[2];
static int Writers;

static void *exchange(void *WithBarrier) {
  ripple_thd_parallel_dyn(Pair, 1, RIPPLE_THD_PAR_DFT, 0);
  for (int I = 0; I < 2; ++I) {
    Notes[I] = 1;
    // Gives each thread an iteration, without ordering anything.
    __atomic_fetch_add(&Writers, 1, __ATOMIC_RELAXED);
    while (__atomic_load_n(&Writers, __ATOMIC_RELAXED) < 2)
      sched_yield();
  }
  if (WithBarrier)
    ripple_thd_barrier(Pair, 1);
  return (void *)(Notes[0] + Notes[1]);
}

int main(int Count, char **Arguments) {
  ripple_thd_runtime_t *Runtime = ripple_thd_start(2);
  Pair = ripple_thd_set_block_shape(Runtime, 0, 1, 2);
  ripple_thd_call(Runtime, exchange, Arguments[1]);
  ripple_thd_stop(Runtime);
}
