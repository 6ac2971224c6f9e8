/// \file
/// Runtimes: a set of threads, and how each knows its number. Part of
/// <ripple/thread.h>.
///
/// There is no global state, so any file or library may use a runtime that
/// another one made. Being compiled with the program, this code is seen by the
/// program's sanitizers.

#ifndef LANEWISE_RIPPLE_INTERNAL_THREAD_RUNTIME_H
#define LANEWISE_RIPPLE_INTERNAL_THREAD_RUNTIME_H

#include "thread_settings.h"

#include <pthread.h>

/// Unwinding one thread's stack would leave the others running on it.
#ifdef __cplusplus
#define __RIPPLE_THD_NOEXCEPT noexcept
#else
#define __RIPPLE_THD_NOEXCEPT
#endif

enum { __ripple_thd_spins = 4096 };

enum __ripple_thd_presence {
  __ripple_thd_expected,
  __ripple_thd_attached,
  __ripple_thd_gone
};

struct __ripple_thd_member {
  struct ripple_thread_runtime *runtime;
  /// Of a thread that the runtime started.
  pthread_t thread;
  /// A `__ripple_thd_presence`, of the program's own thread with this number.
  int presence;
  /// It has called `ripple_thd_stop` in a call, which it must not return to.
  int has_stopped;
};

struct ripple_thread_runtime {
  /// Itself. A block starts with its runtime too, so either may be passed.
  struct ripple_thread_runtime *runtime;
  /// 0 if OpenMP has the threads, and the functions answer for it.
  unsigned threads;
  int (*team_number)(void);
  int (*team_size)(void);
  int (*team_level)(void);
  /// How many parallel regions were open when it was made.
  int outer_level;
  /// The process that made it.
  int process;
  /// Leads from the calling thread to its member.
  pthread_key_t self;
  struct __ripple_thd_member *members;
  int started_threads;
  /// How often to poll before sleeping.
  unsigned spins;

  /// Keeps what each call writes out of the cache lines of what it only reads.
  char before_shared[64];
  /// Held for the whole of a `ripple_thd_call`.
  pthread_mutex_t turn;
  /// Guards every write to what follows, and to barriers.
  pthread_mutex_t lock;
  pthread_cond_t changed;
  /// A list that only grows, and so is read without the lock.
  struct ripple_thread_block *blocks;
  /// The current call. No function means that the threads should end.
  void *(*function)(void *);
  void *argument;
  uint64_t controls;
  unsigned calls_begun;
  unsigned calls_ended;
  /// How many threads have returned from the call, and are held at barriers.
  unsigned returned;
  unsigned waiting;
  int has_warned;
};

__RIPPLE_THD_FUNCTION struct ripple_thread_runtime *
__ripple_thd_runtime_of(void *runtime_or_block) {
  if (!runtime_or_block)
    __ripple_thd_fail("the thread runtime or block is null; make a runtime "
                      "with ripple_thd_start");
  return *(struct ripple_thread_runtime **)runtime_or_block;
}

/// Frees the number of a thread that detaches or ends.
__RIPPLE_THD_FUNCTION void __ripple_thd_leave(void *thread) {
  struct __ripple_thd_member *member = (struct __ripple_thd_member *)thread;
  if (member->runtime->started_threads)
    __ripple_thd_fail("a thread ended without returning to ripple_thd_call");
  pthread_mutex_lock(&member->runtime->lock);
  member->presence = __ripple_thd_gone;
  pthread_mutex_unlock(&member->runtime->lock);
}

__RIPPLE_THD_FUNCTION struct ripple_thread_runtime *
__ripple_thd_create(unsigned threads) {
  if (threads > __ripple_thd_most_threads)
    __ripple_thd_fail("cannot have %u threads: the limit is %d", threads,
                      __ripple_thd_most_threads);
  struct ripple_thread_runtime *runtime =
      (struct ripple_thread_runtime *)__ripple_thd_allocate(1, sizeof *runtime);
  runtime->runtime = runtime;
  runtime->threads = threads;
  runtime->process = __ripple_thd_process();
  runtime->members = (struct __ripple_thd_member *)__ripple_thd_allocate(
      threads + 1, sizeof *runtime->members);
  for (unsigned number = 0; number < threads; ++number)
    runtime->members[number].runtime = runtime;
  // Polling would keep the awaited thread off a CPU that they share.
  runtime->spins = threads <= __ripple_thd_cpus() ? __ripple_thd_spins : 0;
  __ripple_thd_require(pthread_key_create(&runtime->self, __ripple_thd_leave),
                       "make another thread runtime");
  pthread_mutex_init(&runtime->turn, NULL);
  pthread_mutex_init(&runtime->lock, NULL);
  pthread_cond_init(&runtime->changed, NULL);
  return runtime;
}

__RIPPLE_THD_FUNCTION unsigned
__ripple_thd_count(const struct ripple_thread_runtime *runtime) {
  return runtime->threads ? runtime->threads : (unsigned)runtime->team_size();
}

/// The number of the calling thread.
__RIPPLE_THD_FUNCTION unsigned
__ripple_thd_number(const struct ripple_thread_runtime *runtime) {
  if (!runtime->threads)
    return (unsigned)runtime->team_number();
  const struct __ripple_thd_member *member =
      (const struct __ripple_thd_member *)pthread_getspecific(runtime->self);
  if (!member)
    __ripple_thd_fail("this thread is not one of the block's; %s",
                      runtime->started_threads
                          ? "run the code through ripple_thd_call"
                          : "call ripple_thd_attach first");
  return (unsigned)(member - runtime->members);
}

/// Whether this is the child of a `fork`. It has none of the other threads, and
/// the locks are as they left them.
__RIPPLE_THD_FUNCTION int
__ripple_thd_is_inherited(const struct ripple_thread_runtime *runtime) {
  return runtime->process != __ripple_thd_process();
}

/// Fails if the threads that `runtime` started are in another process.
__RIPPLE_THD_FUNCTION void
__ripple_thd_check_process(const struct ripple_thread_runtime *runtime) {
  if (runtime->threads > 1 && __ripple_thd_is_inherited(runtime))
    __ripple_thd_fail("the child of a fork has none of this runtime's threads; "
                      "make another with ripple_thd_start");
}

/// Steps a count that threads wait on. Requires: the lock is held.
__RIPPLE_THD_FUNCTION void
__ripple_thd_advance(struct ripple_thread_runtime *runtime, unsigned *count) {
  __atomic_fetch_add(count, 1, __ATOMIC_RELEASE);
  pthread_cond_broadcast(&runtime->changed);
}

/// Whether `count` moves on from `old` in less time than sleeping would cost.
__RIPPLE_THD_FUNCTION int
__ripple_thd_poll(const struct ripple_thread_runtime *runtime,
                  const unsigned *count, unsigned old) {
  for (unsigned spin = 0; spin < runtime->spins; ++spin) {
    if (__atomic_load_n(count, __ATOMIC_ACQUIRE) != old)
      return 1;
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __builtin_arm_isb(15);
#else
    // RISC-V's `pause`, which without that extension is a harmless fence.
    __asm__ __volatile__(".insn i 0x0f, 0, x0, x0, 0x010");
#endif
  }
  return 0;
}

__RIPPLE_THD_FUNCTION void
__ripple_thd_await(struct ripple_thread_runtime *runtime, const unsigned *count,
                   unsigned old) {
  if (__ripple_thd_poll(runtime, count, old))
    return;
  __ripple_thd_check_process(runtime);
  pthread_mutex_lock(&runtime->lock);
  while (*count == old)
    pthread_cond_wait(&runtime->changed, &runtime->lock);
  pthread_mutex_unlock(&runtime->lock);
}

/// Fails if no thread is left to open a barrier. Requires: the lock is held.
__RIPPLE_THD_FUNCTION void
__ripple_thd_check_progress(const struct ripple_thread_runtime *runtime) {
  unsigned threads = __ripple_thd_count(runtime);
  if (runtime->waiting == 0 || runtime->waiting + runtime->returned < threads)
    return;
  if (runtime->returned)
    __ripple_thd_fail("deadlock: %u of %u threads returned while the rest "
                      "wait at a barrier",
                      runtime->returned, threads);
  __ripple_thd_fail("deadlock: the threads wait at barriers of different "
                    "blocks or dimensions");
}

/// One thread's part of the current call.
__RIPPLE_THD_FUNCTION void
__ripple_thd_take_part(struct __ripple_thd_member *member) {
  struct ripple_thread_runtime *runtime = member->runtime;
  pthread_setspecific(runtime->self, member);
  __ripple_thd_set_controls(runtime->controls);
  runtime->function(runtime->argument);
  if (member->has_stopped)
    __ripple_thd_fail("ripple_thd_stop cannot be called by the runtime's own "
                      "threads");
  pthread_setspecific(runtime->self, NULL);
  pthread_mutex_lock(&runtime->lock);
  if (++runtime->returned == runtime->threads)
    __ripple_thd_advance(runtime, &runtime->calls_ended);
  __ripple_thd_check_progress(runtime);
  pthread_mutex_unlock(&runtime->lock);
}

/// The life of a thread that the runtime started.
__RIPPLE_THD_FUNCTION void *__ripple_thd_serve(void *thread) {
  struct __ripple_thd_member *member = (struct __ripple_thd_member *)thread;
  for (unsigned call = 0;; ++call) {
    __ripple_thd_await(member->runtime, &member->runtime->calls_begun, call);
    if (!member->runtime->function)
      return NULL;
    __ripple_thd_take_part(member);
  }
}

/// Wakes the threads to run `function`. Requires: the `turn` is held.
__RIPPLE_THD_FUNCTION void
__ripple_thd_begin_call(struct ripple_thread_runtime *runtime,
                        void *(*function)(void *), void *argument) {
  pthread_mutex_lock(&runtime->lock);
  runtime->function = function;
  runtime->argument = argument;
  runtime->controls = __ripple_thd_controls();
  runtime->returned = 0;
  __ripple_thd_advance(runtime, &runtime->calls_begun);
  pthread_mutex_unlock(&runtime->lock);
}

/// Ends the threads that `runtime` started, unless a call is under way.
__RIPPLE_THD_FUNCTION int
__ripple_thd_end_threads(struct ripple_thread_runtime *runtime) {
  if (pthread_mutex_trylock(&runtime->turn))
    return 0;
  __ripple_thd_begin_call(runtime, NULL, NULL);
  for (unsigned number = 1; number < runtime->threads; ++number)
    pthread_join(runtime->members[number].thread, NULL);
  pthread_mutex_unlock(&runtime->turn);
  return 1;
}

/// Whether adopted threads are seen to be at work: one waits at a barrier, or
/// the caller is `own` or in the OpenMP team, and the others are not done.
__RIPPLE_THD_FUNCTION int
__ripple_thd_is_in_use(struct ripple_thread_runtime *runtime,
                       const struct __ripple_thd_member *own) {
  if (!runtime->threads && runtime->team_level() > runtime->outer_level)
    return 1;
  pthread_mutex_lock(&runtime->lock);
  int in_use = runtime->waiting != 0;
  for (unsigned number = 0; own && number < runtime->threads; ++number)
    in_use |= &runtime->members[number] != own &&
              runtime->members[number].presence != __ripple_thd_gone;
  pthread_mutex_unlock(&runtime->lock);
  return in_use;
}

#endif
