// The forms that upstream's manual uses work, without a warning, in each
// language standard.
// DEFINE: %{strict} = -I %root/include -Wall -Wextra -pedantic -Wconversion \
// DEFINE:   -Wshadow -Wcast-qual -Werror
// RUN: %run-everywhere %s --targets=sse2 --levels=0 -std=c99 %{strict}
// RUN: %run-everywhere %s --targets=neon --levels=2 -std=c23 %{strict}
// RUN: %cxx -x c++ -std=c++11 -O2 -static %{strict} %s -o %t && %t
// RUN: %cxx -x c++ -std=c++23 -fsyntax-only %{strict} %s
// RUN: clang %{strict} -Wno-unknown-pragmas -Wno-unused-parameter \
// RUN:   -Wno-unused-variable -fsyntax-only %s

#include <ripple/ripple_thd_qurt.h>
#include <ripple/thread.h>

#define THREADS 0
#define N 100

static qthd_runtime_t *rt;
static int runs[N];

static void *count(void *args) {
  size_t n = *(size_t *)args;
  ripple_thd_init(THREADS, rt, 1, RIPPLE_THD_USE_BAR | RIPPLE_THD_USE_DYN, 1);
  ripple_thd_block_t thdb =
      ripple_thd_set_block_shape(rt, 0, RIPPLE_THD_DYNAMIC);
  ripple_block_t simdb = ripple_set_block_shape(0, 32);

  ripple_thd_parallel(thdb, 32, RIPPLE_THD_FLAG_DFT, 0);
  ripple_parallel(simdb, 0);
  for (size_t i = 0; i < n; ++i)
    runs[i] += 1;
  ripple_thd_barrier(thdb, 0x1);

  ripple_thd_parallel(thdb, 32, RIPPLE_THD_DYNAMIC);
  for (size_t i = 0; i < n; ++i)
    runs[i] += 10;
  ripple_thd_barrier(thdb, 0x1);

  ripple_thd_parallel_dyn(thdb, n > 50 ? n / 9 : 1, RIPPLE_THD_PAR_NONE, 0);
  for (size_t i = 0; i < n; ++i)
    runs[i] += 100;
  ripple_thd_exit(rt);
  return NULL;
}

int main(void) {
  size_t n = N;
  rt = qthd_runtime_init(16);
  ripple_thd_block_t b = ripple_thd_init(THREADS, rt, 1, RIPPLE_THD_DFT, 1);
  ripple_thd_call(b, count, &n);
  ripple_thd_exit(ripple_thd_init(THREADS, rt));
  qthd_runtime_exit(rt);
  for (size_t i = 0; i < n; ++i)
    if (runs[i] != 111)
      return 1;
  return 0;
}
