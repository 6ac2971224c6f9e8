#include "block/transforms/StripRuns.h"

#include "block/ir/Access.h"
#include "block/ir/Values.h"
#include "support/Vectors.h"
#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;

namespace lanewise::block {

namespace {

/// The shape of \p I, if it can be done strip by strip.
std::optional<Shape> stripShapeOf(const Instruction &I) {
  std::optional<Op> Own = Op::of(&I);
  if (!Own)
    return roleOf(I) == Role::Lanewise && !isa<PHINode>(I)
               ? std::optional(Shape(widthOf(&I)))
               : std::nullopt;
  using enum Opcode;
  // A strip could not choose among bases.
  bool Fits = Own->isAccess() || Own->Is == Scan
                  ? !contains(Own->Along, Own->Whole.rank() - 1)
                  : is_contained({Prefix, Broadcast, Reduce, Math}, Own->Is);
  return Fits ? std::optional(Own->Whole) : std::nullopt;
}

/// Whether each lane of the two has one address, which no other lane has.
bool areInStep(const Instruction &A, const Instruction &B) {
  std::optional<Access> First = Access::of(A);
  std::optional<Access> Second = Access::of(B);
  const DataLayout &DL = A.getDataLayout();
  return First && Second && First->isDense(DL) && Second->isDense(DL) &&
         First->Form->Bases == Second->Form->Bases &&
         First->Form->Strides == Second->Form->Strides;
}

class RunFinder {
public:
  explicit RunFinder(AAResults &Aliases) : Aliases(Aliases) {}

  bool canJoin(const Instruction &I, const Shape &Whole) const;
  /// Whether the run may move down past \p I.
  bool canPass(const Instruction &I) const;
  void add(Instruction &I, const Shape &Whole);
  void close(Instruction &End);

  SmallVector<StripRun, 0> Runs;

private:
  bool conflicts(const CallInst &Member, const Instruction &I) const;
  bool isMember(const Value *V) const {
    auto *I = dyn_cast<Instruction>(const_cast<Value *>(V));
    return I && Open.Members.contains(I);
  }

  AAResults &Aliases;
  StripRun Open;
  SmallVector<CallInst *> Accesses;
};

bool RunFinder::conflicts(const CallInst &Member, const Instruction &I) const {
  return I.mayReadOrWriteMemory() &&
         (Member.mayWriteToMemory() || I.mayWriteToMemory()) &&
         isModOrRefSet(Aliases.getModRefInfo(&I, &Member));
}

bool RunFinder::canJoin(const Instruction &I, const Shape &Whole) const {
  if (Open.Members.empty())
    return true;
  // What a reduction gives is whole only once the loop has ended.
  auto IsUnfinished = [&](const Value *V) {
    return isMember(V) && (!isBlock(V) || widthOf(V) != Open.Whole.size());
  };
  return Whole.size() == Open.Whole.size() &&
         (!Open.IsShaped || !Op::of(&I) || Whole == Open.Whole) &&
         none_of(I.operand_values(), IsUnfinished) &&
         all_of(Accesses, [&](const CallInst *Member) {
           return !conflicts(*Member, I) || areInStep(*Member, I);
         });
}

bool RunFinder::canPass(const Instruction &I) const {
  return !I.isTerminator() && isGuaranteedToTransferExecutionToSuccessor(&I) &&
         none_of(I.operand_values(),
                 [&](const Value *V) { return isMember(V); }) &&
         none_of(Accesses,
                 [&](const CallInst *Member) { return conflicts(*Member, I); });
}

void RunFinder::add(Instruction &I, const Shape &Whole) {
  Open.Members.insert(&I);
  if (!Open.IsShaped)
    Open.Whole = Whole;
  Open.IsShaped |= Op::of(&I).has_value();
  // That includes arithmetic that depends on the rounding mode.
  if (I.mayReadOrWriteMemory())
    Accesses.push_back(cast<CallInst>(&I));
}

void RunFinder::close(Instruction &End) {
  if (Open.Members.empty())
    return;
  Open.End = &End;
  Runs.push_back(std::exchange(Open, {}));
  Accesses.clear();
}

} // namespace

bool StripRun::isSummedAcross(const Instruction &Member) const {
  std::optional<Op> Own = Op::of(&Member);
  return Own && Own->Is == Opcode::Reduce &&
         contains(Own->Along, Whole.rank() - 1);
}

SmallVector<StripRun, 0> findRuns(BasicBlock &Code, unsigned MaxLanes,
                                  AAResults &Aliases) {
  RunFinder Finder(Aliases);
  for (Instruction &I : Code) {
    std::optional<Shape> Whole = stripShapeOf(I);
    bool IsLarge = Whole && Whole->size() > MaxLanes;
    if (IsLarge ? !Finder.canJoin(I, *Whole) : !Finder.canPass(I))
      Finder.close(I);
    if (IsLarge)
      Finder.add(I, *Whole);
  }
  return std::move(Finder.Runs);
}

} // namespace lanewise::block
