#include <arm_sve.h>

void other(void);

void split(svbool_t Kept) __arm_streaming { other(); }

__arm_locally_streaming __attribute__((noinline)) float whole(float X) {
  other();
  return X * X;
}

float caller(float X) { return whole(X); }
