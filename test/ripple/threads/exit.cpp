// A static destructor may stop a runtime, wherever `exit` is called.
// RUN: %cxx -O1 -g -fsanitize=address %s -o %t && %t
// RUN: %cxx -O1 -g -fsanitize=thread %s -o %t
// RUN: env TSAN_OPTIONS=die_after_fork=0:atexit_sleep_ms=0 %t
// RUN: %cxx -O1 -fopenmp %s -o %t && %t

#include "check.h"
#include <initializer_list>
#include <ripple/thread.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

namespace {

enum { Status = 42 };

void rest() { usleep(30000); }

struct Owner {
  ripple_thd_runtime_t *Runtime = nullptr;
  /// The other threads get time to trip over what has been freed.
  ~Owner() { ripple_thd_stop(Runtime), rest(); }
} Pool;

template <class Function> void exitsInChild(Function Body) {
  pid_t Child = fork();
  if (Child == 0) {
    alarm(20);
    Body();
    CHECK_FAIL("returned");
  }
  int Got;
  waitpid(Child, &Got, 0);
  CHECK(WIFEXITED(Got));
  CHECK_EQ(WEXITSTATUS(Got), Status);
}

/// Of three threads, one exits. The others wait for it, or else keep working.
void work(size_t Leaver, bool Wait) {
  ripple_thd_block_t All = ripple_thd_set_block_shape(Pool.Runtime, 0, 1, 3);
  if (ripple_thd_id(All, 0) == Leaver)
    rest(), exit(Status);
  if (Wait)
    ripple_thd_barrier(All, 1);
  while (ripple_thd_id(All, 0) != Leaver)
    usleep(1000);
}

void started(size_t Leaver, bool Wait) {
  Pool.Runtime = ripple_thd_start(3);
  ripple_thd_call(Pool.Runtime, [=] { work(Leaver, Wait); });
}

void adopted(size_t Leaver, bool Wait) {
  Pool.Runtime = ripple_thd_adopt(3);
  auto Join = [=](unsigned Number) {
    ripple_thd_attach(Pool.Runtime, Number);
    work(Leaver, Wait);
  };
  std::thread First(Join, 1), Second(Join, 2);
  Join(0);
}

#ifdef _OPENMP
void team(size_t Leaver, bool Wait) {
  Pool.Runtime = ripple_thd_adopt_openmp();
#pragma omp parallel num_threads(3)
  work(Leaver, Wait);
}
#endif

/// The thread that exits is not the runtime's, but the call waits for it.
void fromHelper() {
  Pool.Runtime = ripple_thd_start(1);
  ripple_thd_call(Pool.Runtime, [] { std::thread(exit, Status).join(); });
}

/// The parent's threads are asleep on the condition that the child inherits.
void afterFork() {
  Pool.Runtime = ripple_thd_start(4);
  ripple_thd_call(Pool.Runtime, [] {});
  rest();
  exitsInChild([] { exit(Status); });
  ripple_thd_call(Pool.Runtime, [] {});
  exit(Status);
}

} // namespace

int main() {
  for (size_t Leaver : {0, 2})
    for (bool Wait : {false, true}) {
      exitsInChild([=] { started(Leaver, Wait); });
      exitsInChild([=] { adopted(Leaver, Wait); });
#ifdef _OPENMP
      exitsInChild([=] { team(Leaver, Wait); });
#endif
    }
  exitsInChild(fromHelper);
  exitsInChild(afterFork);

  // A runtime that is out of use is freed, or the process would run out of keys.
  for (int Round = 0; Round < 2000; ++Round) {
    ripple_thd_runtime_t *Runtime = ripple_thd_adopt(1);
    ripple_thd_attach(Runtime, 0);
    ripple_thd_stop(Runtime);
  }
}
