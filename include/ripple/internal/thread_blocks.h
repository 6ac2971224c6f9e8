/// \file
/// Thread blocks: positions, barriers and dynamic schedules. Part of
/// <ripple/thread.h>.
///
/// A block's shape never changes. Asking for a shape again gives the same
/// block, so threads agree on it without waiting for one another.
///
/// The threads that differ only along some dimensions are a *group*. What they
/// share is in the seat of the first, its *leader*.

#ifndef LANEWISE_RIPPLE_INTERNAL_THREAD_BLOCKS_H
#define LANEWISE_RIPPLE_INTERNAL_THREAD_BLOCKS_H

#include "thread_runtime.h"

#include <time.h>

enum { __ripple_thd_most_dims = 3 };

/// A thread's view of the dynamic loop that it is in along one dimension.
///
/// The chunks of all a group's loops are numbered in one sequence of *tickets*,
/// so nothing is reset between loops, and a thread may be any number ahead.
struct __ripple_thd_schedule {
  uint64_t first_ticket;
  uint64_t chunks;
  /// A `__ripple_thd_user`.
  int user;
  /// The iteration server's numbers.
  int32_t start;
  int32_t stride;
};

enum __ripple_thd_user {
  __ripple_thd_no_user,
  __ripple_thd_loop_user,
  __ripple_thd_server_user
};

struct __ripple_thd_gate {
  unsigned arrived;
  unsigned openings;
};

struct __ripple_thd_seat {
  unsigned position[__ripple_thd_most_dims];
  struct __ripple_thd_schedule schedules[__ripple_thd_most_dims];
  /// Keeps what other threads write out of the owner's cache lines.
  char before_shared[64];
  uint64_t next_tickets[__ripple_thd_most_dims];
  /// A barrier for each set of dimensions.
  struct __ripple_thd_gate gates[1 << __ripple_thd_most_dims];
  char after_shared[64];
};

struct ripple_thread_block {
  struct ripple_thread_runtime *runtime;
  struct ripple_thread_block *next;
  unsigned id;
  unsigned rank;
  unsigned sizes[__ripple_thd_most_dims];
  unsigned threads;
  struct __ripple_thd_seat *seats;
};

/// Fills in the sizes of `shape` from those written, or fails.
__RIPPLE_THD_FUNCTION void __ripple_thd_fit(struct ripple_thread_block *shape,
                                            const size_t *written) {
  if (shape->rank < 1 || shape->rank > __ripple_thd_most_dims)
    __ripple_thd_fail("a thread block has 1 to 3 dimensions, not %u",
                      shape->rank);
  unsigned *open = NULL;
  uint64_t product = 1;
  for (unsigned dim = 0; dim < shape->rank; ++dim) {
    shape->sizes[dim] = (unsigned)written[dim];
    if (shape->sizes[dim] == RIPPLE_THD_DYNAMIC) {
      if (open)
        __ripple_thd_fail("only one size may be RIPPLE_THD_DYNAMIC");
      open = &shape->sizes[dim];
    } else if (written[dim] < 1 || written[dim] > __ripple_thd_most_threads) {
      __ripple_thd_fail("dimension %u of a thread block cannot have size %td",
                        dim, (ptrdiff_t)written[dim]);
    } else {
      product *= written[dim];
    }
  }
  if (written[shape->rank])
    __ripple_thd_fail("a thread block is given more sizes than its n_dims, %u",
                      shape->rank);
  if (open ? shape->threads % product != 0 : shape->threads != product)
    __ripple_thd_fail("the sizes of a thread block multiply to %s%llu, but "
                      "the number of threads is %u",
                      open ? "a multiple of " : "", (unsigned long long)product,
                      shape->threads);
  if (open)
    *open = shape->threads / (unsigned)product;
}

__RIPPLE_THD_FUNCTION struct ripple_thread_block *
__ripple_thd_find(const struct ripple_thread_block *shape) {
  struct ripple_thread_block *block =
      __atomic_load_n(&shape->runtime->blocks, __ATOMIC_ACQUIRE);
  while (block && (block->id != shape->id || block->rank != shape->rank ||
                   memcmp(block->sizes, shape->sizes, sizeof shape->sizes)))
    block = block->next;
  return block;
}

/// Requires: the lock is held.
__RIPPLE_THD_FUNCTION struct ripple_thread_block *
__ripple_thd_add(const struct ripple_thread_block *shape) {
  struct ripple_thread_block *block =
      (struct ripple_thread_block *)__ripple_thd_allocate(1, sizeof *block);
  *block = *shape;
  block->seats = (struct __ripple_thd_seat *)__ripple_thd_allocate(
      block->threads, sizeof *block->seats);
  for (unsigned number = 0; number < block->threads; ++number)
    for (unsigned dim = 0, rest = number; dim < block->rank; ++dim) {
      block->seats[number].position[dim] = rest % block->sizes[dim];
      rest /= block->sizes[dim];
    }
  block->next = block->runtime->blocks;
  __atomic_store_n(&block->runtime->blocks, block, __ATOMIC_RELEASE);
  return block;
}

/// A size that was not written is 0. The fourth is there to be refused.
__RIPPLE_THD_FUNCTION struct ripple_thread_block *
__ripple_thd_block(void *underlying, unsigned id, unsigned rank, size_t size0,
                   size_t size1, size_t size2, size_t size3) {
  struct ripple_thread_runtime *runtime = __ripple_thd_runtime_of(underlying);
  size_t written[] = {size0, size1, size2, size3};
  // Upstream's manual leaves out the number of dimensions in this case.
  if (rank == RIPPLE_THD_DYNAMIC && size0 == 0) {
    written[0] = rank;
    rank = 1;
  }
  struct ripple_thread_block shape = {
      runtime, NULL, id, rank, {1, 1, 1}, __ripple_thd_count(runtime), NULL};
  __ripple_thd_fit(&shape, written);
  struct ripple_thread_block *block = __ripple_thd_find(&shape);
  if (!block) {
    pthread_mutex_lock(&runtime->lock);
    block = __ripple_thd_find(&shape);
    if (!block)
      block = __ripple_thd_add(&shape);
    pthread_mutex_unlock(&runtime->lock);
  }
  return block;
}

/// The seat of the calling thread.
__RIPPLE_THD_FUNCTION struct __ripple_thd_seat *
__ripple_thd_own_seat(struct ripple_thread_block *block) {
  const struct ripple_thread_runtime *runtime = __ripple_thd_runtime_of(block);
  if (__ripple_thd_count(runtime) != block->threads)
    __ripple_thd_fail("a thread block of size %u is used by an OpenMP team of "
                      "%u; set its shape inside the parallel region",
                      block->threads, __ripple_thd_count(runtime));
  return &block->seats[__ripple_thd_number(runtime)];
}

__RIPPLE_THD_FUNCTION void
__ripple_thd_check_dim(struct ripple_thread_block *block, unsigned dim) {
  __ripple_thd_runtime_of(block);
  if (dim >= block->rank)
    __ripple_thd_fail("dimension %d is out of range for a %u-dimensional "
                      "thread block",
                      (int)dim, block->rank);
}

/// The dimensions of `block` that `dims` selects. A complement such as -1 or ~1
/// may select others as well.
__RIPPLE_THD_FUNCTION unsigned
__ripple_thd_select(struct ripple_thread_block *block, unsigned dims) {
  if (dims == 0)
    __ripple_thd_fail("the mask 0 selects no dimension of a thread block; "
                      "dimension d is the bit 1 << d");
  if ((int)dims > 0)
    __ripple_thd_check_dim(block, 31 - (unsigned)__builtin_clz(dims));
  return dims & ((1U << block->rank) - 1);
}

__RIPPLE_THD_FUNCTION struct __ripple_thd_seat *
__ripple_thd_leader(const struct ripple_thread_block *block,
                    struct __ripple_thd_seat *seat, unsigned dims) {
  unsigned distance = 0;
  // There are three dimensions at most, which the compiler cannot know.
#pragma clang loop vectorize(disable)
  for (unsigned dim = 0, stride = 1; dim < block->rank; ++dim) {
    if (dims >> dim & 1)
      distance += seat->position[dim] * stride;
    stride *= block->sizes[dim];
  }
  return seat - distance;
}

/// Fails if the group of `leader` along `dims` is out of step in its dynamic
/// loops, which would lose iterations. Requires: none of the group is running.
__RIPPLE_THD_FUNCTION void
__ripple_thd_check_schedules(const struct ripple_thread_block *block,
                             struct __ripple_thd_seat *leader, unsigned dims) {
  for (struct __ripple_thd_seat *seat = leader;
       seat != block->seats + block->threads; ++seat) {
    if (__ripple_thd_leader(block, seat, dims) != leader)
      continue;
    for (unsigned dim = 0; dim < block->rank; ++dim) {
      const struct __ripple_thd_schedule *own = &seat->schedules[dim];
      const struct __ripple_thd_schedule *first =
          &__ripple_thd_leader(block, seat, dims & 1U << dim)->schedules[dim];
      if (own->first_ticket != first->first_ticket ||
          own->chunks != first->chunks)
        __ripple_thd_fail("the threads along dimension %u must all meet the "
                          "same dynamic loops, with the same bounds and chunks",
                          dim);
    }
  }
}

/// Likewise for all the threads, in every block.
__RIPPLE_THD_FUNCTION void
__ripple_thd_check_blocks(const struct ripple_thread_runtime *runtime) {
  for (const struct ripple_thread_block *block =
           __atomic_load_n(&runtime->blocks, __ATOMIC_ACQUIRE);
       block; block = block->next)
    __ripple_thd_check_schedules(block, block->seats, ~0U);
}

/// Says what is known about a barrier that has been shut for long, among
/// threads that are the program's own. Requires: the lock is held.
__RIPPLE_THD_FUNCTION void
__ripple_thd_complain(const struct ripple_thread_block *block,
                      struct __ripple_thd_seat *leader, unsigned dims) {
  struct ripple_thread_runtime *runtime = block->runtime;
  for (unsigned number = 0; number < runtime->threads; ++number)
    if (runtime->members[number].presence != __ripple_thd_attached &&
        __ripple_thd_leader(block, &block->seats[number], dims) == leader)
      __ripple_thd_fail("a barrier waits for thread %u, which has ended or "
                        "has not called ripple_thd_attach",
                        number);
  if (!runtime->has_warned)
    fprintf(stderr,
            "ripple: warning: a barrier is still waiting after %d seconds; "
            "does every thread reach it?\n",
            (int)(RIPPLE_THD_PATIENCE));
  runtime->has_warned = 1;
}

/// Waits for the calling thread's group along `dims`, which the block has.
__RIPPLE_THD_FUNCTION void __ripple_thd_meet(struct ripple_thread_block *block,
                                             struct __ripple_thd_seat *seat,
                                             unsigned dims) {
  struct ripple_thread_runtime *runtime = block->runtime;
  struct __ripple_thd_seat *leader = __ripple_thd_leader(block, seat, dims);
  struct __ripple_thd_gate *gate = &leader->gates[dims];
  unsigned expected = 1;
  for (unsigned dim = 0; dim < block->rank; ++dim)
    expected *= dims >> dim & 1 ? block->sizes[dim] : 1;

  pthread_mutex_lock(&runtime->lock);
  unsigned openings = gate->openings;
  if (++gate->arrived == expected) {
    __ripple_thd_check_schedules(block, leader, dims);
    gate->arrived = 0;
    runtime->waiting -= expected - 1;
    __ripple_thd_advance(runtime, &gate->openings);
    pthread_mutex_unlock(&runtime->lock);
    return;
  }
  ++runtime->waiting;
  __ripple_thd_check_progress(runtime);
  pthread_mutex_unlock(&runtime->lock);

  if (runtime->started_threads) {
    __ripple_thd_await(runtime, &gate->openings, openings);
  } else if (!__ripple_thd_poll(runtime, &gate->openings, openings)) {
    pthread_mutex_lock(&runtime->lock);
    struct timespec limit = {time(NULL) + 1 + (RIPPLE_THD_PATIENCE), 0};
    while (gate->openings == openings)
      if (pthread_cond_timedwait(&runtime->changed, &runtime->lock, &limit) &&
          gate->openings == openings) {
        __ripple_thd_complain(block, leader, dims);
        limit.tv_sec = time(NULL) + 1;
      }
    pthread_mutex_unlock(&runtime->lock);
  }
}

__RIPPLE_THD_FUNCTION void
__ripple_thd_begin_schedule(struct __ripple_thd_schedule *schedule,
                            uint64_t chunks, int user) {
  // More than any loop can finish, yet few enough that tickets, which wrap
  // round, compare by their difference.
  const uint64_t endless = (uint64_t)1 << 56;
  schedule->first_ticket += schedule->chunks;
  schedule->chunks = chunks < endless ? chunks : endless;
  schedule->user = user;
}

/// The next chunk that no thread of the group has had, or else UINT64_MAX.
__RIPPLE_THD_FUNCTION uint64_t
__ripple_thd_take_chunk(struct ripple_thread_block *block,
                        struct __ripple_thd_seat *seat, unsigned dim) {
  const struct __ripple_thd_schedule *schedule = &seat->schedules[dim];
  uint64_t *next =
      &__ripple_thd_leader(block, seat, 1U << dim)->next_tickets[dim];
  uint64_t ticket = __atomic_load_n(next, __ATOMIC_RELAXED), chunk;
  do {
    chunk = ticket - schedule->first_ticket;
    // This thread left an earlier loop by `break`, which ends it for all.
    if ((int64_t)chunk < 0)
      chunk = 0;
    if (chunk >= schedule->chunks)
      return UINT64_MAX;
  } while (!__atomic_compare_exchange_n(next, &ticket,
                                        schedule->first_ticket + chunk + 1, 1,
                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED));
  return chunk;
}

/// What a dynamic loop of `chunks` chunks calls for each of them.
__RIPPLE_THD_FUNCTION uint64_t __ripple_thd_claim(
    struct ripple_thread_block *block, uint64_t chunks, int is_first) {
  struct __ripple_thd_seat *seat = __ripple_thd_own_seat(block);
  if (is_first)
    __ripple_thd_begin_schedule(seat->schedules, chunks,
                                __ripple_thd_loop_user);
  else if (seat->schedules->user != __ripple_thd_loop_user)
    __ripple_thd_fail("a dynamic loop cannot run inside another");
  uint64_t chunk = __ripple_thd_take_chunk(block, seat, 0);
  if (chunk == UINT64_MAX)
    seat->schedules->user = __ripple_thd_no_user;
  return chunk;
}

// What the pragma puts into the header of its loop.
void __ripple_thd_share(uint64_t tag, struct ripple_thread_block *block,
                        uint64_t chunk,
                        size_t (*id)(struct ripple_thread_block *, unsigned),
                        size_t (*size)(struct ripple_thread_block *, unsigned),
                        uint64_t (*claim)(struct ripple_thread_block *,
                                          uint64_t, int),
                        ...) __RIPPLE_CONSTRUCT("share");
void __ripple_thd_step(uint64_t tag) __RIPPLE_CONSTRUCT("loop_step.threads");

/// The arguments after the chunk are flags and then dimensions, by default 0.
#define __RIPPLE_THD_PARALLEL(schedule, block, chunk, ...)                     \
  __RIPPLE_ANNOTATE(                                                           \
      ((void)(block), (void)(chunk)),                                          \
      ripple parallel Block(block) ThreadChunk(chunk) Schedule(schedule)       \
          IgnoreNullStmts Dims(__RIPPLE_THD_SIXTH(                             \
              __VA_ARGS__, __RIPPLE_THD_REST, __RIPPLE_THD_REST,               \
              __RIPPLE_THD_REST, __RIPPLE_THD_REST,                            \
              __RIPPLE_THD_ZERO, )(__VA_ARGS__)))
#define __RIPPLE_THD_SIXTH(a, b, c, d, e, f, ...) f
#define __RIPPLE_THD_REST(flags, ...) __VA_ARGS__
#define __RIPPLE_THD_ZERO(flags) 0
#define __RIPPLE_THD_FIVE(a, b, c, d, e, ...) a, b, c, d, e

#if !__RIPPLE_HAS_PLUGIN
/// An error to compile. Clang alone ignores `#pragma ripple`, and each thread
/// would then run every iteration.
__attribute__((__used__)) static void __ripple_thd_need_plugin(void) {
  (void)__ripple_native_bytes();
}
#endif

#endif
