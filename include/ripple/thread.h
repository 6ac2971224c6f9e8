/// \file
/// Ripple on threads. All the threads of a *runtime* run the same function, and
/// a *thread block* arranges them in up to three dimensions:
///
///     void *scale(void *runtime) {
///       ripple_thd_block_t threads =
///           ripple_thd_set_block_shape(runtime, 0, 1, RIPPLE_THD_DYNAMIC);
///       ripple_thd_parallel(threads, 0, RIPPLE_THD_PAR_DFT, 0);
///       for (size_t i = 0; i < n; ++i)
///         y[i] *= 2;
///       return NULL;
///     }
///     ...
///     ripple_thd_runtime_t *runtime = ripple_thd_start(4);
///     ripple_thd_call(runtime, scale, runtime);
///     ripple_thd_stop(runtime);
///
/// A mistake that shows at run time prints a message and aborts. There is
/// nothing to link. docs/threads.md is the reference.

#ifndef LANEWISE_RIPPLE_THREAD_H
#define LANEWISE_RIPPLE_THREAD_H

#include "../ripple.h"

#ifdef __wasm__
#include <Ripple has no threads on WebAssembly>
#endif

#ifdef _OPENMP
#include <omp.h>
#endif

/// As a size of a thread block: whatever the number of threads leaves for it.
#define RIPPLE_THD_DYNAMIC 4294967295U

/// The flags of ripple_thd_init. Every feature is always available.
#define RIPPLE_THD_NONE 0U
#define RIPPLE_THD_USE_DYN 1U
#define RIPPLE_THD_USE_BAR 2U
#define RIPPLE_THD_DFT (RIPPLE_THD_USE_DYN | RIPPLE_THD_USE_BAR)

/// The flags of a loop. They are ignored: no loop ends with a barrier.
#define RIPPLE_THD_PAR_NONE 0U
#define RIPPLE_THD_PAR_NOWAIT 1U
#define RIPPLE_THD_PAR_DFT RIPPLE_THD_PAR_NOWAIT

/// After how many seconds a barrier among adopted threads reports that it is
/// still waiting. Define it before including this header to change it.
#ifndef RIPPLE_THD_PATIENCE
#define RIPPLE_THD_PATIENCE 30
#endif

#include "internal/thread_blocks.h"

/// A set of threads, numbered from 0.
typedef struct ripple_thread_runtime ripple_thd_runtime_t;

/// The threads of a runtime as a grid, in which dimension 0 varies fastest. It
/// is an ordinary pointer, the same in every thread, and lasts until
/// ripple_thd_stop.
typedef struct ripple_thread_block *ripple_thd_block_t;

//===--- Runtimes ---------------------------------------------------------===//

/// Makes a runtime of `threads` threads, or if that is 0 of one for each CPU
/// that the caller's affinity and cgroup allow. They sleep until
/// ripple_thd_call, and leave the process's signals to its other threads.
__RIPPLE_THD_FUNCTION ripple_thd_runtime_t *ripple_thd_start(unsigned threads) {
  ripple_thd_runtime_t *runtime =
      __ripple_thd_create(threads ? threads : __ripple_thd_cpus_within_quota());
  runtime->started_threads = 1;
  // A thread starts with its creator's mask.
  struct __ripple_thd_signals mask = {{0}};
  __ripple_thd_block_signals(&mask);
  for (unsigned number = 1; number < runtime->threads; ++number) {
    struct __ripple_thd_member *member = &runtime->members[number];
    __ripple_thd_require(
        pthread_create(&member->thread, NULL, __ripple_thd_serve, member),
        "start a thread");
  }
  __ripple_thd_mask(__ripple_thd_set_mask, &mask, NULL);
  return runtime;
}

/// Runs `function(argument)` on every thread, with the caller as thread 0, and
/// returns when all have finished. They take the caller's floating-point
/// controls. `underlying` is a runtime from ripple_thd_start, or a block of
/// one.
__attribute__((__callback__(2, 3))) __RIPPLE_THD_FUNCTION void
ripple_thd_call(void *underlying, void *(*function)(void *),
                void *argument) __RIPPLE_THD_NOEXCEPT {
  ripple_thd_runtime_t *runtime = __ripple_thd_runtime_of(underlying);
  if (!runtime->started_threads || !function)
    __ripple_thd_fail("ripple_thd_call needs a runtime from ripple_thd_start, "
                      "and a function");
  if (pthread_getspecific(runtime->self))
    __ripple_thd_fail("ripple_thd_call cannot be called by the runtime's own "
                      "threads");
  __ripple_thd_check_process(runtime);
  pthread_mutex_lock(&runtime->turn);
  __ripple_thd_begin_call(runtime, function, argument);
  __ripple_thd_take_part(runtime->members);
  __ripple_thd_await(runtime, &runtime->calls_ended, runtime->calls_begun - 1);
  __ripple_thd_check_blocks(runtime);
  pthread_mutex_unlock(&runtime->turn);
}

#ifdef __cplusplus
extern "C++" {
template <class Function> void *__ripple_thd_invoke(void *function) {
  (*static_cast<Function *>(function))();
  return nullptr;
}

/// Runs `function()`, such as a lambda, on every thread. They all call the same
/// object. An exception that escapes from it ends the program.
template <class Function>
void ripple_thd_call(void *underlying, Function &&function) {
  auto call = [&function] { function(); };
  ripple_thd_call(underlying, __ripple_thd_invoke<decltype(call)>, &call);
}
}
#endif

/// Makes a runtime for `threads` threads that the program starts itself. Each
/// of them calls ripple_thd_attach.
__RIPPLE_THD_FUNCTION ripple_thd_runtime_t *ripple_thd_adopt(unsigned threads) {
  if (threads == 0)
    __ripple_thd_fail("ripple_thd_adopt needs at least one thread");
  return __ripple_thd_create(threads);
}

/// Makes the caller thread `number` of a runtime from ripple_thd_adopt, until
/// it ends or calls ripple_thd_detach.
__RIPPLE_THD_FUNCTION void ripple_thd_attach(ripple_thd_runtime_t *runtime,
                                             unsigned number) {
  if (__ripple_thd_runtime_of(runtime)->started_threads || !runtime->threads)
    __ripple_thd_fail("ripple_thd_attach needs a runtime from "
                      "ripple_thd_adopt");
  if (number >= runtime->threads)
    __ripple_thd_fail("cannot attach as thread %d: the numbers are 0 to %u",
                      (int)number, runtime->threads - 1);
  if (pthread_getspecific(runtime->self))
    __ripple_thd_fail("this thread is attached already");
  pthread_mutex_lock(&runtime->lock);
  if (runtime->members[number].presence == __ripple_thd_attached)
    __ripple_thd_fail("two threads are attached as thread %u", number);
  runtime->members[number].presence = __ripple_thd_attached;
  pthread_mutex_unlock(&runtime->lock);
  pthread_setspecific(runtime->self, &runtime->members[number]);
}

/// Undoes the caller's ripple_thd_attach, as the threads of a pool do at the
/// end of a task.
__RIPPLE_THD_FUNCTION void ripple_thd_detach(ripple_thd_runtime_t *runtime) {
  void *member = pthread_getspecific(__ripple_thd_runtime_of(runtime)->self);
  if (!member || runtime->started_threads)
    __ripple_thd_fail("ripple_thd_detach without ripple_thd_attach");
  __ripple_thd_leave(member);
  pthread_setspecific(runtime->self, NULL);
}

#ifdef _OPENMP
/// Makes a runtime whose threads are the OpenMP team that uses it, one team at
/// a time. Call it outside the parallel region, and set shapes inside.
__RIPPLE_THD_FUNCTION ripple_thd_runtime_t *ripple_thd_adopt_openmp(void) {
  ripple_thd_runtime_t *runtime = __ripple_thd_create(0);
  runtime->team_number = omp_get_thread_num;
  runtime->team_size = omp_get_num_threads;
  runtime->team_level = omp_get_level;
  runtime->outer_level = omp_get_level();
  return runtime;
}
#endif

/// Frees a runtime of any kind and its blocks, and ends the threads that it
/// started. Does nothing with a null pointer. No thread may still be using it,
/// unless the program is exiting: a runtime that is in use is left as it is.
__RIPPLE_THD_FUNCTION void ripple_thd_stop(ripple_thd_runtime_t *runtime) {
  if (!runtime)
    return;
  struct __ripple_thd_member *own =
      (struct __ripple_thd_member *)pthread_getspecific(runtime->self);
  // This may be a destructor that `exit` runs, so it is no mistake yet.
  if (own && runtime->started_threads) {
    own->has_stopped = 1;
    return;
  }
  if (!__ripple_thd_is_inherited(runtime)) {
    if (runtime->started_threads ? !__ripple_thd_end_threads(runtime)
                                 : __ripple_thd_is_in_use(runtime, own))
      return;
    __ripple_thd_check_blocks(runtime);
    pthread_cond_destroy(&runtime->changed);
    pthread_mutex_destroy(&runtime->lock);
    pthread_mutex_destroy(&runtime->turn);
  }
  while (runtime->blocks) {
    ripple_thd_block_t block = runtime->blocks;
    runtime->blocks = block->next;
    free(block->seats);
    free(block);
  }
  pthread_key_delete(runtime->self);
  free(runtime->members);
  free(runtime);
}

#ifdef __cplusplus
typedef ripple_thd_block_t __ripple_thd_handle;
#else
typedef void *__ripple_thd_handle;
#endif

/// `ripple_thd_init(0, underlying, n_blocks, flags, max_dims)` is upstream's
/// way to prepare a runtime, which here needs no preparing and has no such
/// limits. Returns a one-dimensional block of all the threads.
__RIPPLE_THD_FUNCTION __ripple_thd_handle ripple_thd_init(int pe,
                                                          void *underlying,
                                                          ...) {
  (void)pe;
  return __ripple_thd_block(underlying, 0, 1, RIPPLE_THD_DYNAMIC, 0, 0, 0);
}

/// The counterpart of ripple_thd_init. It leaves all to ripple_thd_stop.
__RIPPLE_THD_FUNCTION void ripple_thd_exit(void *underlying) {
  (void)underlying;
}

//===--- Blocks -----------------------------------------------------------===//

/// `ripple_thd_set_block_shape(underlying, block_id, n_dims, sizes...)` returns
/// the block of that id and shape on the runtime `underlying`. The sizes must
/// multiply to the number of threads, and one may be RIPPLE_THD_DYNAMIC. It
/// does not wait for other threads.
#define ripple_thd_set_block_shape(underlying, block_id, ...)                  \
  __ripple_thd_block(underlying, block_id,                                     \
                     __RIPPLE_THD_FIVE(__VA_ARGS__, 0, 0, 0, 0, 0))

/// The calling thread's position along dimension `dim`.
__RIPPLE_THD_FUNCTION size_t ripple_thd_id(ripple_thd_block_t block,
                                           unsigned dim) {
  __ripple_thd_check_dim(block, dim);
  return __ripple_thd_own_seat(block)->position[dim];
}

/// The extent of dimension `dim`.
__RIPPLE_THD_FUNCTION size_t ripple_thd_get_block_size(ripple_thd_block_t block,
                                                       unsigned dim) {
  __ripple_thd_check_dim(block, dim);
  return block->sizes[dim];
}

/// Whether the calling thread's position is 0 along each dimension whose bit is
/// set in `dims`. -1 selects them all.
__RIPPLE_THD_FUNCTION int ripple_thd_is_main(ripple_thd_block_t block,
                                             unsigned dims) {
  struct __ripple_thd_seat *seat = __ripple_thd_own_seat(block);
  return __ripple_thd_leader(block, seat, __ripple_thd_select(block, dims)) ==
         seat;
}

/// Waits for the threads whose positions differ from the caller's only along
/// the dimensions whose bits are set in `dims`. -1 selects them all. Each then
/// sees what the others wrote before the barrier.
__RIPPLE_THD_FUNCTION void ripple_thd_barrier(ripple_thd_block_t block,
                                              unsigned dims) {
  struct __ripple_thd_seat *seat = __ripple_thd_own_seat(block);
  __ripple_thd_meet(block, seat, __ripple_thd_select(block, dims));
}

//===--- Loops ------------------------------------------------------------===//

/// `ripple_thd_parallel(block, chunk, flags, dimensions...)` deals the next
/// `for` loop out to the threads along those dimensions, `chunk` iterations to
/// each in rotation. A chunk of 0 gives each thread one even share. A
/// ripple_parallel may follow, to vectorize each chunk. No barrier follows.
#define ripple_thd_parallel(block, chunk, ...)                                 \
  __RIPPLE_THD_PARALLEL(static, block, chunk, __VA_ARGS__)

/// Like ripple_thd_parallel, but a thread takes the next chunk whenever it is
/// free. The dimension must be 0.
#define ripple_thd_parallel_dyn(block, chunk, ...)                             \
  __RIPPLE_THD_PARALLEL(dynamic, block, chunk, __VA_ARGS__)

/// A number from the iteration server, if any was left.
typedef struct {
  int32_t value;
  int32_t has_value;
} ripple_opt_it;

/// Starts to serve `start`, `start + stride` and so on, stopping before `end`,
/// to the threads along dimension `dim`. Each of them calls it, with the same
/// numbers.
__RIPPLE_THD_FUNCTION void ripple_it_serv_init(ripple_thd_block_t block,
                                               unsigned dim, int32_t start,
                                               int32_t end, int32_t stride) {
  __ripple_thd_check_dim(block, dim);
  if (stride == 0)
    __ripple_thd_fail("the stride of an iteration server cannot be 0");
  int64_t count =
      ((int64_t)end - start + stride + (stride > 0 ? -1 : 1)) / stride;
  struct __ripple_thd_schedule *schedule =
      &__ripple_thd_own_seat(block)->schedules[dim];
  __ripple_thd_begin_schedule(schedule, count > 0 ? (uint64_t)count : 0,
                              __ripple_thd_server_user);
  schedule->start = start;
  schedule->stride = stride;
}

/// The next number that no thread along dimension `dim` has had.
__RIPPLE_THD_FUNCTION ripple_opt_it
ripple_it_serv_next(ripple_thd_block_t block, unsigned dim) {
  __ripple_thd_check_dim(block, dim);
  struct __ripple_thd_seat *seat = __ripple_thd_own_seat(block);
  const struct __ripple_thd_schedule *schedule = &seat->schedules[dim];
  if (schedule->user != __ripple_thd_server_user)
    __ripple_thd_fail("this thread has no iteration server along dimension "
                      "%u; call ripple_it_serv_init",
                      dim);
  uint64_t taken = __ripple_thd_take_chunk(block, seat, dim);
  ripple_opt_it next = {0, taken != UINT64_MAX};
  if (next.has_value)
    next.value = (int32_t)(schedule->start + (int64_t)taken * schedule->stride);
  return next;
}

/// Ends the calling thread's use of the server, with a barrier along dimension
/// `dim` if `barrier` is not 0.
__RIPPLE_THD_FUNCTION void ripple_it_serv_exit(ripple_thd_block_t block,
                                               unsigned dim, int barrier) {
  __ripple_thd_check_dim(block, dim);
  __ripple_thd_own_seat(block)->schedules[dim].user = __ripple_thd_no_user;
  if (barrier)
    ripple_thd_barrier(block, 1U << dim);
}

#endif
