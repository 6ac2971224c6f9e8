/// \file
/// Runtimes: a set of threads, and how each knows its number. Part of
/// <ripple/thread.h>.
///
/// There is no global state, so any file or library may use a runtime that
/// another one made. Being compiled with the program, this code is seen by the
/// program's sanitizers.

#ifndef LANEWISE_RIPPLE_INTERNAL_THREAD_RUNTIME_H
#define LANEWISE_RIPPLE_INTERNAL_THREAD_RUNTIME_H

#include "declare.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/// Starts a function of the runtime, whose counts wrap round by design.
#define __RIPPLE_THD_FUNCTION                                                  \
  static __inline__ __attribute__((                                            \
      __unused__, __no_sanitize__("unsigned-integer-overflow")))

/// Unwinding one thread's stack would leave the others running on it.
#ifdef __cplusplus
#define __RIPPLE_THD_NOEXCEPT noexcept
#else
#define __RIPPLE_THD_NOEXCEPT
#endif

enum { __ripple_thd_most_threads = 4096, __ripple_thd_spins = 4096 };

struct __ripple_thd_member {
  struct ripple_thread_runtime *runtime;
  /// Of a thread that the runtime started.
  pthread_t thread;
  /// Whether one of the program's own threads has this number.
  int attached;
};

struct ripple_thread_runtime {
  /// Itself. A block starts with its runtime too, so either may be passed.
  struct ripple_thread_runtime *runtime;
  /// 0 if OpenMP has the threads, and the two functions answer for it.
  unsigned threads;
  int (*team_number)(void);
  int (*team_size)(void);
  /// Leads from the calling thread to its member.
  pthread_key_t self;
  struct __ripple_thd_member *members;
  int started_threads;
  /// How often to poll before sleeping.
  unsigned spins;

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
  unsigned calls_begun;
  unsigned calls_ended;
  /// How many threads have returned from the call, and are held at barriers.
  unsigned returned;
  unsigned waiting;
  int has_warned;
};

__attribute__((__noreturn__, __cold__,
               __format__(__printf__, 1, 2))) __RIPPLE_THD_FUNCTION void
__ripple_thd_fail(const char *format, ...) {
  char text[256];
  va_list values;
  va_start(values, format);
  vsnprintf(text, sizeof text, format, values);
  va_end(values);
  fprintf(stderr, "ripple: error: %s\n", text);
  abort();
}

/// Fails if a function of POSIX threads has returned `error`.
__RIPPLE_THD_FUNCTION void __ripple_thd_require(int error, const char *action) {
  if (error)
    __ripple_thd_fail("cannot %s: %s", action, strerror(error));
}

__RIPPLE_THD_FUNCTION void *__ripple_thd_allocate(size_t count, size_t size) {
  void *memory = calloc(count, size);
  if (!memory)
    __ripple_thd_fail("out of memory for the thread runtime");
  return memory;
}

// <sched.h> declares this only under _GNU_SOURCE.
int __ripple_thd_affinity(int process, size_t bytes,
                          void *mask) __asm__("sched_getaffinity");

/// How many CPUs the calling thread may run on.
__RIPPLE_THD_FUNCTION unsigned __ripple_thd_cpus(void) {
  uint64_t mask[__ripple_thd_most_threads / 64] = {0};
  int count = 0;
  __ripple_thd_affinity(0, sizeof mask, mask);
  for (size_t word = 0; word < sizeof mask / sizeof *mask; ++word)
    count += __builtin_popcountll(mask[word]);
  return count ? (unsigned)count : 1;
}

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
  member->attached = 0;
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
#ifdef __x86_64__
    __builtin_ia32_pause();
#else
    __builtin_arm_isb(15);
#endif
  }
  return 0;
}

__RIPPLE_THD_FUNCTION void
__ripple_thd_await(struct ripple_thread_runtime *runtime, const unsigned *count,
                   unsigned old) {
  if (__ripple_thd_poll(runtime, count, old))
    return;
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
  runtime->function(runtime->argument);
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

/// Wakes the threads to run `function`, and takes the `turn`.
__RIPPLE_THD_FUNCTION void
__ripple_thd_begin_call(struct ripple_thread_runtime *runtime,
                        void *(*function)(void *), void *argument) {
  if (pthread_getspecific(runtime->self))
    __ripple_thd_fail("%s cannot be called by the runtime's own threads",
                      function ? "ripple_thd_call" : "ripple_thd_stop");
  pthread_mutex_lock(&runtime->turn);
  pthread_mutex_lock(&runtime->lock);
  runtime->function = function;
  runtime->argument = argument;
  runtime->returned = 0;
  __ripple_thd_advance(runtime, &runtime->calls_begun);
  pthread_mutex_unlock(&runtime->lock);
}

#endif
