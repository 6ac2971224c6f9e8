// Threads that own different fields of the same records do not race.
// RUN: %cc -O2 -g -fsanitize=thread %s -o %t
// RUN: %t

#include "check.h"
#include <ripple/thread.h>

enum { Count = 64 };

static struct {
  short Read;
  volatile short Written;
} Records[Count];
static int Forwards[Count], Backwards[Count];

static void *work(void *Threads) {
  if (ripple_thd_is_main(Threads, 1)) {
    for (int I = 0; I < Count; ++I)
      Records[I].Written = I;
    return NULL;
  }
  ripple_block_t BS = ripple_set_block_shape(0, 4);
  ripple_parallel(BS, 0);
  for (int I = 0; I < Count; ++I) {
    Forwards[I] = Records[I].Read;
    Backwards[I] = Records[Count - 1 - I].Read;
  }
  return NULL;
}

int main(void) {
  for (int I = 0; I < Count; ++I)
    Records[I].Read = I;
  ripple_thd_runtime_t *Runtime = ripple_thd_start(2);
  ripple_thd_call(Runtime, work, ripple_thd_set_block_shape(Runtime, 0, 1, 2));
  ripple_thd_stop(Runtime);
  for (int I = 0; I < Count; ++I) {
    CHECK_EQ(Forwards[I], I);
    CHECK_EQ(Backwards[I], Count - 1 - I);
  }
}
