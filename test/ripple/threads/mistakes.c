// A mistake that shows at run time ends the program with a message.
// RUN: %cc -O1 -DRIPPLE_THD_PATIENCE=0 %s -o %t
// RUN: %t 2>&1 | FileCheck %s --match-full-lines

#include "check.h"
#include <ripple/thread.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>

static ripple_thd_runtime_t *Runtime;
static ripple_thd_block_t Grid;

/// A child process, which must abort, is made for each.
static int inChild(void) {
  pid_t Child = fork();
  if (Child == 0) {
    Runtime = ripple_thd_start(4);
    Grid = ripple_thd_set_block_shape(Runtime, 0, 2, 2, 2);
    return 1;
  }
  int Status;
  waitpid(Child, &Status, 0);
  CHECK(WIFSIGNALED(Status) && WTERMSIG(Status) == SIGABRT);
  return 0;
}

#define FAILS(...) (inChild() ? (__VA_ARGS__, exit(0)) : (void)0)
#define FAILS_ON_THREADS(Function) FAILS(ripple_thd_call(Runtime, Function, 0))
#define ON_THREADS(Function, ...)                                              \
  static void *Function(void *Unused) {                                        \
    __VA_ARGS__;                                                               \
    return NULL;                                                               \
  }

static void dynamicLoop(int Count, int Depth) {
  ripple_thd_parallel_dyn(Grid, 1, RIPPLE_THD_PAR_DFT, 0);
  for (int I = 0; I < Count; ++I)
    if (Depth > 1)
      dynamicLoop(Count, Depth - 1);
}

/// Only the child returns, and the parent aborts if it does.
static void goOnInChild(void) {
  // Lets the other threads fall asleep, so that they hold no lock.
  usleep(100000);
  int Status;
  if (fork() == 0)
    return;
  wait(&Status);
  CHECK(WIFSIGNALED(Status) && WTERMSIG(Status) == SIGABRT);
  abort();
}

static void loopAlongTwo(void) {
  ripple_thd_parallel(Grid, 1, RIPPLE_THD_PAR_DFT, 2);
  for (int I = 0; I < 4; ++I)
    CHECK_FAIL("ran");
}

ON_THREADS(missingDimension, loopAlongTwo())
ON_THREADS(wideMask, ripple_thd_barrier(Grid, 9))
ON_THREADS(emptyMask, ripple_thd_barrier(Grid, 0))
ON_THREADS(loneBarrier,
           if (ripple_thd_is_main(Grid, -1)) ripple_thd_barrier(Grid, -1))
ON_THREADS(crossedBarriers,
           ripple_thd_barrier(
               Grid, ripple_thd_id(Grid, 0) == ripple_thd_id(Grid, 1) ? 1 : 2))
ON_THREADS(otherBounds, dynamicLoop(3 + ripple_thd_id(Grid, 0), 1))
ON_THREADS(nestedLoops, dynamicLoop(3, 2))
ON_THREADS(noServer, ripple_it_serv_next(Grid, 1))
ON_THREADS(noStride, ripple_it_serv_init(Grid, 0, 0, 9, 0))
ON_THREADS(nestedCall, ripple_thd_call(Runtime, wideMask, 0))
ON_THREADS(stopsItself, ripple_thd_stop(Runtime))
ON_THREADS(endsEarly, if (!ripple_thd_is_main(Grid, -1)) pthread_exit(0))
ON_THREADS(forksAndReturns,
           if (ripple_thd_id(Grid, 0) + ripple_thd_id(Grid, 1) == 2)
               goOnInChild())
ON_THREADS(attachAsZero, ripple_thd_attach(Runtime, 0))

static void adoptTwo(void) {
  Runtime = ripple_thd_adopt(2);
  Grid = ripple_thd_set_block_shape(Runtime, 0, 1, 2);
  ripple_thd_attach(Runtime, 0);
}

int main(void) {
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  // CHECK: ripple: error: the sizes of a thread block multiply to 6, but the number of threads is 4
  FAILS(ripple_thd_set_block_shape(Runtime, 0, 2, 3, 2));
  // CHECK: {{.*}} multiply to a multiple of 3, but the number of threads is 4
  FAILS(ripple_thd_set_block_shape(Runtime, 0, 2, 3, RIPPLE_THD_DYNAMIC));
  // CHECK: {{.*}} only one size may be RIPPLE_THD_DYNAMIC
  FAILS(ripple_thd_set_block_shape(Runtime, 0, 2, RIPPLE_THD_DYNAMIC,
                                   RIPPLE_THD_DYNAMIC));
  // CHECK: {{.*}} a thread block has 1 to 3 dimensions, not 4
  FAILS(ripple_thd_set_block_shape(Runtime, 0, 4, 1, 1, 2, 2));
  // CHECK: {{.*}} dimension 1 of a thread block cannot have size 0
  FAILS(ripple_thd_set_block_shape(Runtime, 0, 2, 4));
  // CHECK: {{.*}} more sizes than its n_dims, 1
  FAILS(ripple_thd_set_block_shape(Runtime, 0, 1, 4, 2));
  // CHECK: {{.*}} the thread runtime or block is null; {{.*}}
  FAILS(ripple_thd_set_block_shape(NULL, 0, 1, 4));
  // CHECK: {{.*}} cannot have 4294967295 threads: the limit is 4096
  FAILS(ripple_thd_start(-1));
  // CHECK: {{.*}} not one of the block's; run the code through ripple_thd_call
  FAILS(ripple_thd_id(Grid, 0));

  // CHECK: {{.*}} dimension 2 is out of range for a 2-dimensional thread block
  FAILS_ON_THREADS(missingDimension);
  // CHECK: {{.*}} dimension 3 is out of range for a 2-dimensional thread block
  FAILS_ON_THREADS(wideMask);
  // CHECK: {{.*}} the mask 0 selects no dimension {{.*}}
  FAILS_ON_THREADS(emptyMask);
  // CHECK: {{.*}} deadlock: 3 of 4 threads returned while the rest wait at a barrier
  FAILS_ON_THREADS(loneBarrier);
  // CHECK: {{.*}} deadlock: the threads wait at barriers of different {{.*}}
  FAILS_ON_THREADS(crossedBarriers);
  // CHECK: {{.*}} must all meet the same dynamic loops, {{.*}}
  FAILS_ON_THREADS(otherBounds);
  // CHECK: {{.*}} a dynamic loop cannot run inside another
  FAILS_ON_THREADS(nestedLoops);
  // CHECK: {{.*}} no iteration server along dimension 1; {{.*}}
  FAILS_ON_THREADS(noServer);
  // CHECK: {{.*}} the stride of an iteration server cannot be 0
  FAILS_ON_THREADS(noStride);
  // CHECK: {{.*}} ripple_thd_call cannot be called by the runtime's own threads
  FAILS_ON_THREADS(nestedCall);
  // CHECK: {{.*}} ripple_thd_stop cannot be called by the runtime's own threads
  FAILS_ON_THREADS(stopsItself);
  // CHECK: {{.*}} a thread ended without returning to ripple_thd_call
  FAILS_ON_THREADS(endsEarly);
  // CHECK: {{.*}} the child of a fork has none of this runtime's threads; {{.*}}
  FAILS(goOnInChild(), ripple_thd_call(Runtime, wideMask, 0));
  // CHECK: {{.*}} the child of a fork has none of this runtime's threads; {{.*}}
  FAILS_ON_THREADS(forksAndReturns);

  // CHECK: {{.*}} cannot attach as thread 2: the numbers are 0 to 1
  FAILS(ripple_thd_attach(ripple_thd_adopt(2), 2));
  // CHECK: {{.*}} two threads are attached as thread 0
  pthread_t Other;
  FAILS(adoptTwo(), pthread_create(&Other, NULL, attachAsZero, NULL),
        pthread_join(Other, NULL));
  // CHECK: {{.*}} a barrier waits for thread 1, which has ended or {{.*}}
  FAILS(adoptTwo(), ripple_thd_barrier(Grid, 1));
  // CHECK: {{.*}} ripple_thd_call needs a runtime from ripple_thd_start{{.*}}
  FAILS(adoptTwo(), ripple_thd_call(Runtime, wideMask, 0));
}
