#include "functions.h"

// The macro WIDTH keeps apart the builds for different targets.
#define JOIN(Name, T, Width) Name##_##T##_##Width
#define DEFINE(Name, T, Width, Args)                                           \
  export void JOIN(Name, T, Width)(const uniform T X[], const uniform T Y[],   \
                                   uniform T Out[], uniform int Count) {       \
    foreach (I = 0 ... Count)                                                  \
      Out[I] = Name Args;                                                      \
  }
#define BOTH(Name, Args)                                                       \
  DEFINE(Name, float, WIDTH, Args) DEFINE(Name, double, WIDTH, Args)
#define UNARY(Name, Low, High) BOTH(Name, (X[I]))
#define BINARY(Name, Low, High) BOTH(Name, (X[I], Y[I]))

EACH_UNARY(UNARY)
EACH_BINARY(BINARY)
