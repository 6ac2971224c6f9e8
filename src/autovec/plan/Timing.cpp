#include "autovec/plan/Timing.h"

#include <cmath>

using namespace llvm;

namespace lanewise::autovec {

double takeSteps(Trips &Left, double Step) {
  double Steps = Left.When == Trips::Known::Always
                     ? std::floor(Left.Count / Step)
                     : std::max(0.0, Left.Count - (Step - 1) / 2) / Step;
  Left.Count -= Steps * Step;
  return Steps;
}

Cycles Timing::of(const Trips &Run) const {
  Trips Left = Run;
  Cycles Total = Entry;
  for (const Part &Next : Parts) {
    Total += takeSteps(Left, Next.Step) * Next.Each;
    if (&Next == &Parts.back() && Left.Count > 0)
      Total += Next.Each;
  }
  return Total;
}

} // namespace lanewise::autovec
