/// \file
/// Keeps the 16-bit samples above a threshold: half of them, at random. A
/// version may write up to a block past those that it keeps.

#include "workload.h"

#include <cstring>

void prepare(Workload &W) {
  constexpr int Samples = 10000, Slack = 64;
  const int16_t *In = W.input<int16_t>(Samples, -1000, 1000);
  int16_t *Out = W.output<int16_t>(Samples + Slack);
  int *Kept = W.output<int>(1);
  W.Run = [=](void *Kernel) {
    *Kept = reinterpret_cast<int (*)(const int16_t *, int, int16_t, int16_t *)>(
        Kernel)(In, Samples, 0, Out);
    std::memset(Out + *Kept, 0, Slack * sizeof *Out);
  };
}
