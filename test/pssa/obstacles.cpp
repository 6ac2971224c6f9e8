// An obstacle gets a remark, and the code around it is converted all the same.
//
// RUN: %run-everywhere --targets=sse2 %s -std=c++20 -fpssa-roundtrip
// RUN: %cxx -std=c++20 -c -fpssa-roundtrip -Rpass-missed=pssa %s -o %t.o \
// RUN:   2>&1 | FileCheck %s --implicit-check-not=remark:
// RUN: %cxx -std=c++20 -emit-pssa %s -o - | FileCheck %s --check-prefix=TEXT

#include "check.h"

#include <coroutine>
#include <csetjmp>

static std::jmp_buf Buffer;

// TEXT-LABEL: ; @jumpBack is not converted whole because of a call that returns
// TEXT:       pssa i32 @jumpBack(i32 %0) region
// TEXT:       loop {
// TEXT:       call void @longjmp
extern "C" KERNEL int jumpBack(int N) {
  volatile int Sum = 0;
  // CHECK-DAG: cpp:[[@LINE+1]]:{{.*}} remark: converted only part of 'jumpBack' because of a call that returns twice
  if (setjmp(Buffer))
    return Sum;
  for (int I = 1; I <= N; ++I)
    Sum = Sum + I;
  std::longjmp(Buffer, 1);
}

extern "C" KERNEL int dispatch(const char *Code) {
  static void *const Labels[] = {&&Triple, &&Halve, &&Stop};
  int X = 4;
  goto *Labels[*Code++ - '0'];
Triple:
  // CHECK-DAG: cpp:[[@LINE+1]]:{{.*}} remark: converted only part of 'dispatch' because of a label for a computed goto
  X *= 3;
  goto *Labels[*Code++ - '0'];
Halve:
  while (X % 2 == 0)
    X /= 2;
  goto *Labels[*Code++ - '0'];
Stop:
  return X;
}

extern "C" KERNEL int skipOdd(int N) {
  int Sum = 0;
  for (int I = 0; I < N; ++I) {
    if (I % 2)
      // CHECK-DAG: cpp:[[@LINE+1]]:{{.*}} remark: converted only part of 'skipOdd' because of an asm goto
      asm goto("jmp %l0" :: ::Next);
    Sum += I;
  Next:;
  }
  return Sum;
}

struct Task {
  struct promise_type {
    Task get_return_object() {
      return {std::coroutine_handle<promise_type>::from_promise(*this)};
    }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
  std::coroutine_handle<> Handle;
};

// When optimizing, LLVM has split a coroutine into plain functions by then.
// CHECK-DAG: cpp:[[@LINE+1]]:{{.*}} remark: converted only part of '{{.*}}squares{{.*}}' because of a coroutine
static Task squares(int N, int &Out) {
  for (int I = 1; I <= N; ++I) {
    Out = I * I;
    co_await std::suspend_always();
  }
}

int main() {
  CHECK_EQ(jumpBack(4), 10);
  CHECK_EQ(dispatch("00102"), 27);
  CHECK_EQ(skipOdd(7), 12);

  int Square = 0, Sum = 0;
  Task T = squares(3, Square);
  for (; !T.Handle.done(); T.Handle.resume())
    Sum += Square;
  T.Handle.destroy();
  CHECK_EQ(Sum, 14);
}
