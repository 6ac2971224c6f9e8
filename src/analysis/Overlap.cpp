#include "analysis/Overlap.h"

using namespace llvm;

namespace lanewise {

bool mayMeet(int64_t FirstSize, int64_t SecondSize, int64_t Distance,
             int64_t Period) {
  // The second starts this far past the last place from which it would miss.
  int64_t Into = Distance + SecondSize - 1;
  if (Period != 0)
    Into = mod(Into, std::abs(Period));
  return Into >= 0 && Into < FirstSize + SecondSize - 1;
}

Extent Extent::swept(IRBuilderBase &B, Value *Stride, Value *Steps) const {
  Value *Zero = B.getInt64(0);
  if (Stride == Zero)
    return *this;
  Value *Falls = B.CreateIsNeg(Stride);
  Value *Down = B.CreateMul(Steps, B.CreateSelect(Falls, Stride, Zero));
  Value *Up = B.CreateMul(Steps, B.CreateSelect(Falls, Zero, Stride));
  return {.Low = B.CreateAdd(Low, Down), .High = B.CreateAdd(High, Up)};
}

Extent Extent::moved(IRBuilderBase &B, Value *By) const {
  return {.Low = B.CreateAdd(Low, By), .High = B.CreateAdd(High, By)};
}

Extent Extent::bytes(IRBuilderBase &B, int64_t From, int64_t To) const {
  return {.Low = B.CreateAdd(Low, B.getInt64(From)),
          .High = B.CreateAdd(High, B.getInt64(To - 1))};
}

Value *emitDisjoint(IRBuilderBase &B, Extent First, Extent Second) {
  Value *FirstLength = B.CreateSub(First.High, First.Low);
  Value *Reach = B.CreateAdd(FirstLength, B.CreateSub(Second.High, Second.Low));
  return B.CreateICmpUGT(B.CreateSub(First.High, Second.Low), Reach);
}

} // namespace lanewise
