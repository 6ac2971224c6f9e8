/// \file
/// The functions to time, for C++ and for ISPC: the name, the arguments, and
/// the range of the first one.

#define EACH_UNARY(Do)                                                         \
  Do(exp, -20, 20) Do(log, 0.01, 100) Do(sin, -20, 20) Do(cos, -20, 20)        \
      Do(tan, -20, 20) Do(asin, -1, 1) Do(atan, -4, 4)

#define EACH_BINARY(Do) Do(pow, 0.01, 100) Do(atan2, -4, 4)
