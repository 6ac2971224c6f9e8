// However it is spelled, a math function on a block is vector code that calls
// nothing, so the program links without the math library.
// DEFINE: %{check} = -Rpass-missed=ripple -Xclang -verify \
// DEFINE:   -shared -fPIC -nostdlib -fuse-ld=lld -Wl,-z,defs %s -o %t.so
// Only an optimizer deletes the unused copies of <cmath>'s inline functions.
// RUN: %cxx %{sse2} -O0 %{check} -lm
// RUN: %cxx %{sse2} -O2 -fno-math-errno %{check}
// RUN: %cxx %{avx2} -Os %{check}
// RUN: %cxx %{avx512} -O2 -ffast-math %{check}
// RUN: %cxx %{neon} -O1 %{check}
// RUN: %cxx %{sve256} -O2 %{check}
// RUN: %cxx %{sme} -O2 -DMODE=__arm_streaming %{check}
// RUN: clang -fplugin=%plugin -I%root/include %{avx2} -O2 %{check}
// expected-no-diagnostics

// Nor does the back end take the registers apart, but to reduce a huge angle.
// DEFINE: %{asm} = -O2 -S -DNO_ANGLES %s -o - | FileCheck %s
// RUN: %cxx %{sse2} %{asm} --implicit-check-not='{{(add|sub|mul|div|sqrt)s[sd]}}'
// RUN: %cxx %{avx2} %{asm} --implicit-check-not='{{v[a-z0-9]+s[sd] .*, %%xmm.*, %%xmm}}'
// RUN: %cxx %{neon} %{asm} --implicit-check-not='{{f(add|mul|madd|rint.) [sd][0-9]}}'
// RUN: %cxx %{sme} -DMODE=__arm_streaming %{asm} \
// RUN:   --implicit-check-not='{{f(add|mul|madd|rint.) [sd][0-9]}}'
// CHECK: standard
// CHECK: standard
// CHECK: spelled

#include <cmath>
#include <ripple.h>
#include <ripple_math.h>

#ifndef MODE
#define MODE
#endif

template <class T> void standard(T *P, const int *Powers) MODE {
  size_t N = ripple_native_lanes(T);
  size_t V = ripple_id(ripple_set_block_shape(0, N), 0);
  T X = P[V], Y = P[N + V];
  auto Put = [&](auto... Results) { (((P += N)[V] = Results), ...); };
  using namespace std;
  Put(exp(X), exp2(X), expm1(X), log(X), log2(X), log10(X), log1p(X));
  Put(sqrt(X), cbrt(X), pow(X, Y), hypot(X, Y), erf(X), erfc(X));
  Put(asin(X), acos(X), atan(X), atan2(X, Y));
  Put(sinh(X), cosh(X), tanh(X), asinh(X), acosh(X), atanh(X));
  Put(floor(X), ceil(X), trunc(X), round(X), rint(X), nearbyint(X));
  Put(int(lrint(X)), int(llrint(X)), int(lround(X)), int(llround(X)));
  Put(fabs(X), copysign(X, Y), fmin(X, Y), fmod(X, Y));
  Put(ldexp(X, Powers[V]), scalbn(X, Powers[V]));
#ifndef NO_ANGLES
  Put(sin(X), cos(X), tan(X));
#endif
}
template void standard(float *, const int *) MODE;
template void standard(double *, const int *) MODE;

void spelled(float *P, double *Q) MODE {
  size_t V = ripple_id(ripple_set_block_shape(0, 16), 0);
  P[V] = exp10f(P[V]) + __builtin_logf(P[V]) + __builtin_elementwise_exp(P[V]) +
         roundevenf(P[V]);
  Q[V] = exp10(Q[V]) + __builtin_pow(2.5, Q[V]) + std::log(int(Q[V])) +
         roundeven(Q[V]);
#ifndef NO_ANGLES
  float Sine, Cosine;
  sincosf(P[V], &Sine, &Cosine);
  P[V] = Sine / Cosine;
  __builtin_sincos(Q[V], &Q[V], &Q[16 + V]);
#endif
}
