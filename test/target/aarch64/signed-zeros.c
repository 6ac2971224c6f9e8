// A choice between a number and zero keeps the sign that C gives it.
// RUN: %run-everywhere %s --targets=neon,sve256,sme --levels=2

#include "check.h"
#include <math.h>
#include <ripple.h>

#define CHOICES(X)                                                             \
  {X < 0 ? X : 0,  X > 0 ? X : 0,  X < 0 ? 0 : X,     X > 0 ? 0 : X,           \
   X <= 0 ? X : 0, X >= 0 ? X : 0, X < 0 ? X : -0.0F, X > 0 ? X : -0.0F}

KERNEL void choose(const float *In, float Out[8][16]) {
  size_t V = ripple_id(ripple_set_block_shape(0, 16), 0);
  float X = In[V], All[] = CHOICES(X);
  for (int I = 0; I < 8; ++I)
    Out[I][V] = All[I];
}

__attribute__((noinline)) double negativePart(double X, double Y) {
  return X * Y < 0 ? X * Y : 0;
}

__attribute__((optnone)) int main(void) {
  CHECK(!signbit(negativePart(-1, 0)));
  float In[16] = {-0.0F, 0, 1, -1}, Out[8][16];
  choose(In, Out);
  for (int V = 0; V < 4; ++V) {
    float Want[] = CHOICES(In[V]);
    for (int I = 0; I < 8; ++I)
      CHECK(Out[I][V] == Want[I] && !signbit(Out[I][V]) == !signbit(Want[I]));
  }
}
