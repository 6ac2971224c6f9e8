#include "lower/memory/Transposed.h"

using namespace llvm;

namespace lanewise::lower {

namespace {

/// The shortest run of adjacent elements that repays a transposition.
constexpr unsigned MinRun = 4;

std::pair<unsigned, unsigned> dimsOf(const Access &Where) {
  return {countr_zero(Where.Whole.dims()), Where.Whole.rank() - 1};
}

int64_t elementSize(const Emitter &E, const Access &Where) {
  return static_cast<int64_t>(E.dataLayout().getTypeAllocSize(Where.Element));
}

/// \p Where with its dimensions exchanged, given that its guard holds.
Access exchanged(Access Where) {
  auto [First, Second] = dimsOf(Where);
  Affine &Form = Where.Form.value();
  std::swap(Form.Strides[First], Form.Strides[Second]);
  std::swap(Where.Whole[First], Where.Whole[Second]);
  Form.Guard = nullptr;
  Where.Scattered.reset();
  Where.RecordSize = 0;
  return Where;
}

Access scattered(Access Where) {
  Where.ByLane = true;
  return Where;
}

Value *guardOf(Emitter &E, const Access &Where) {
  Value *Guard = Where.Form.value().Guard;
  return Guard ? Guard : E.getTrue();
}

/// Whether no two runs overlap, so that the order of their lanes is free.
Value *runsAreApart(Emitter &E, const Access &Where) {
  auto [First, Second] = dimsOf(Where);
  Value *Stride = Where.Form.value().Strides[First];
  if (!Stride)
    return E.getFalse();
  // With no lane active, the stride may come from a load that never ran.
  if (!isa<ConstantInt>(Stride))
    Stride = E.CreateFreeze(Stride);
  int64_t Run = Where.Whole[Second] * elementSize(E, Where);
  Value *Ascend = E.CreateICmpSGE(Stride, E.getInt64(Run));
  return E.CreateOr(Ascend, E.CreateICmpSLE(Stride, E.getInt64(-Run)));
}

} // namespace

bool isTransposed(const Emitter &E, const Access &Where, bool Scattered) {
  if (!Where.Form || Where.ByLane || !Where.Form->Rows.isScalar() ||
      popcount(Where.Whole.dims()) != 2)
    return false;
  auto [First, Second] = dimsOf(Where);
  int64_t Size = elementSize(E, Where);
  unsigned Run = Where.Whole[Second];
  bool IsDense =
      has_single_bit(Run) && Where.Form->constantStride(First) == Run * Size;
  return Where.Form->constantStride(First) != Size &&
         Where.Form->constantStride(Second) == Size &&
         (IsDense || (Scattered && Run >= MinRun));
}

Grid loadTransposed(Emitter &E, const Access &Where, const Mask &Active) {
  auto [First, Second] = dimsOf(Where);
  auto InRuns = [&] {
    Mask Under = Active.transpose(E, First, Second);
    return E.transpose(load(E, exchanged(Where), Under), First, Second);
  };
  return E.branch(guardOf(E, Where), InRuns,
                  [&] { return load(E, scattered(Where), Active); });
}

void storeTransposed(Emitter &E, const Access &Where, const Grid &Value,
                     const Mask &Active) {
  auto [First, Second] = dimsOf(Where);
  auto InRuns = [&] {
    Mask Under = Active.transpose(E, First, Second);
    store(E, exchanged(Where),
          E.transpose(E.broadcast(Value, Where.Whole), First, Second), Under);
    return Grid();
  };
  auto ByLane = [&] {
    store(E, scattered(Where), Value, Active);
    return Grid();
  };
  E.branch(E.CreateAnd(guardOf(E, Where), runsAreApart(E, Where)), InRuns,
           ByLane);
}

} // namespace lanewise::lower
