// A rewrite is tried on a copy of a nest, which here has a call that may throw.
// RUN: %cxx -O2 -c %s -o %t.o
// RUN: %cxx %{avx2} -O3 -c %s -o %t.o -Rpass=supervectorize 2>&1 | FileCheck %s

#include <vector>

struct Stage {
  Stage();
  ~Stage();
  void take(const float *const *Channels);
  int ready();
  void give(float *const *Channels, int Count);
};

void pump() {
  Stage Own;
  std::vector<float> In(1024), Out(16384);
  long Time = 0;
  for (int Round = 0; Round < 1500; ++Round) {
    for (float &Sample : In)
      Sample = __builtin_sinf(static_cast<float>(Time++));
    const float *From = In.data();
    float *To = Out.data();
    Own.take(&From);
    Own.give(&To, Own.ready());
  }
}

int search(const int *Values, int Count) {
  Stage Own;
  int Total = 0;
  while (Own.ready())
    // CHECK: :[[@LINE+1]]:{{.*}} remark: vectorized loop
    for (int I = 0; I < Count && Values[I] >= 0; ++I)
      ++Total;
  return Total;
}
