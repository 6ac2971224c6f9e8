/// \file
/// The data and the clock for TSVC's kernels. tsvc.py makes each repeat its
/// loops `Rounds` times, and each calls dummy() after every round.

#include "rivals.h"
#include "timing.h"

#define dummy unusedDummy
#include "tsvc.h"
#undef dummy

int Rounds;
static int RoundsDone;
static double Start, Stop;
static const char *Current;
static real_t Returned, LastScalar;

// TSVC's names for the kernels' arguments.
static int n1 = 1, n3 = 1, *ip;
static real_t s1, s2;

/// No compiler of kernels sees this. The first round only warms the caches.
int dummy(real_t *A, real_t *B, real_t *C, real_t *D, real_t *E,
          real_t AA[][LEN_2D], real_t BB[][LEN_2D], real_t CC[][LEN_2D],
          real_t Scalar) {
  LastScalar = Scalar;
  if (++RoundsDone == 1)
    Start = cpuSeconds();
  else if (RoundsDone == Rounds)
    Stop = cpuSeconds();
  return 0;
}

void prepare(const char *Name) {
  Current = Name;
  init(&ip, &s1, &s2);
  // A kernel's data must not depend on the kernels that ran before.
  memset(flat_2d_array, 0, sizeof flat_2d_array);
  memset(xx, 0, LEN_1D * sizeof *xx);
  track(xx, LEN_1D * sizeof *xx);
#define TRACK(Object) track((void *)&Object, sizeof Object)
  TRACK(a), TRACK(b), TRACK(c), TRACK(d), TRACK(e), TRACK(x), TRACK(xx);
  TRACK(aa), TRACK(bb), TRACK(cc), TRACK(flat_2d_array);
  TRACK(Returned), TRACK(LastScalar);
}

double secondsToRepeat(Code *Build, int Repeats) {
  Rounds = Repeats + 1;
  RoundsDone = 0;
#define CALL(Name, ...)                                                        \
  if (!strcmp(Current, #Name))                                                 \
    Returned =                                                                 \
        ((test_function_t)Build)(&(struct args_t){.arg_info = __VA_ARGS__});
#include "calls.def"
  return Stop - Start;
}
