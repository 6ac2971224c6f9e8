// As much of an OpenMP runtime as a team of one thread needs.

#include <stdarg.h>

typedef void Region(int *Thread, int *Bound, void *, void *, void *, void *,
                    void *, void *);

void __kmpc_fork_call(void *Where, int Count, Region *Run, ...) {
  void *Shared[6] = {0};
  va_list Args;
  va_start(Args, Run);
  for (int I = 0; I < Count; ++I)
    Shared[I] = va_arg(Args, void *);
  va_end(Args);
  int Thread = 0;
  Run(&Thread, &Thread, Shared[0], Shared[1], Shared[2], Shared[3], Shared[4],
      Shared[5]);
}

// The thread's bounds are already those of the whole loop.
void __kmpc_for_static_init_4(void) {}
void __kmpc_for_static_fini(void) {}
