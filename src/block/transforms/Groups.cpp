#include "block/transforms/Groups.h"

#include "block/transforms/Fallback.h"
#include "block/transforms/GroupPlan.h"
#include "block/transforms/InPlace.h"
#include "support/Vectors.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"

#include <numeric>

using namespace llvm;

namespace lanewise::block {

namespace {

/// Takes the guard of \p Call, which follows its strides, to hold.
void assumeGuard(CallInst &Call) {
  Access Where = Access::of(Call).value();
  Call.setArgOperand((Where.Stored ? 1 : 0) + Where.Form.value().Bases.size() +
                         popcount(Where.Whole.dims()),
                     ConstantInt::getTrue(Call.getContext()));
}

/// Sees a record as units of one type, and makes a last dimension of those that
/// a group accesses.
class GroupBuilder {
public:
  explicit GroupBuilder(const Group &Together);

  void load();
  /// What it stores, a unit at a time.
  Interleaving units();
  bool mayBeInPlace(const Target &Machine) const {
    return std::cmp_greater(popcount(All.Fields),
                            Machine.mostInterleavedFields()) &&
           isWholeRecord(All, DL);
  }
  void store(const Interleaving &Units);

private:
  CallInst *create(const Access &Where);

  const Group &Together;
  IRBuilder<> B;
  const DataLayout &DL;
  Access All;
  unsigned Lanes;
  /// The bytes in a unit.
  unsigned Size;
};

GroupBuilder::GroupBuilder(const Group &Together)
    : Together(Together), B(Together.Pivot.Call),
      DL(Together.Pivot.Call->getDataLayout()),
      All(Access::of(*Together.Pivot.Call).value()), Lanes(All.Whole.size()),
      Size(DL.getTypeStoreSize(All.Element)) {
  auto Members = map_to_vector<4>(Together.Fields, [](const Field &Member) {
    return Access::of(*Member.Call).value();
  });
  bool Alike = true;
  for (auto [Member, Own] : zip_equal(Together.Fields, Members)) {
    Size = std::gcd(Size,
                    std::gcd(DL.getTypeStoreSize(Own.Element).getFixedValue(),
                             Member.Offset));
    Alike &= Own.Element == All.Element;
    All.Alignment = std::min(All.Alignment, Own.Alignment);
  }
  if (!Alike || Size != DL.getTypeStoreSize(All.Element))
    All.Element = B.getIntNTy(8 * Size);
  All.Alignment = commonAlignment(All.Alignment, Size);
  for (auto [Member, Own] : zip_equal(Together.Fields, Members))
    All.Fields |=
        maskTrailingOnes<unsigned>(DL.getTypeStoreSize(Own.Element) / Size)
        << (Member.Offset / Size);

  Affine &Form = All.Form.value();
  Value *Base = Form.Bases.pop_back_val();
  for (unsigned Unit : dimsIn(All.Fields))
    Form.Bases.push_back(B.CreatePtrAdd(
        Base, B.getInt64(int64_t{Unit} * Size - Together.Pivot.Offset)));
  unsigned Last = All.Whole.rank();
  Form.Rows[Last] = All.Whole[Last] = Form.Bases.size();
  // Loads of one field twice make no group.
  if (Form.Bases.size() == 1)
    All.Fields = 0;
}

CallInst *GroupBuilder::create(const Access &Where) {
  CallInst *Call = Where.create(B);
  AAMDNodes Tags = Call->getAAMetadata();
  for (const Field &Member : Together.Fields)
    Tags = Tags.merge(Member.Call->getAAMetadata());
  Call->setAAMetadata(Tags);
  return Call;
}

void GroupBuilder::load() {
  Value *Loaded = create(All);
  for (auto [Call, Offset] : Together.Fields) {
    unsigned Before =
        popcount(All.Fields & maskTrailingOnes<unsigned>(Offset / Size));
    Call->replaceAllUsesWith(B.CreateBitOrPointerCast(
        sliceOf(B, Loaded, Before * Lanes, Lanes), Call->getType()));
  }
}

Interleaving GroupBuilder::units() {
  auto *Ty = FixedVectorType::get(All.Element, Lanes);
  SmallVector<Value *, 4> Units;
  for (const Field &Member : Together.Fields) {
    Value *Stored = Member.Call->getArgOperand(0);
    unsigned Bytes = DL.getTypeStoreSize(Stored->getType()->getScalarType());
    if (Bytes == Size) {
      Units.push_back(B.CreateBitOrPointerCast(Stored, Ty));
      continue;
    }
    Value *Bits =
        B.CreateBitOrPointerCast(Stored, Ty->getWithNewBitWidth(8 * Bytes));
    for (unsigned Byte = 0; Byte < Bytes; Byte += Size)
      Units.push_back(B.CreateTrunc(B.CreateLShr(Bits, 8 * Byte), Ty));
  }
  return {.Before = Together.Pivot.Call, .Fields = Units};
}

void GroupBuilder::store(const Interleaving &Units) {
  Access Where = Units.InOrder ? inMemoryOrder(B, All) : All;
  Where.Stored = Units.InOrder ? Units.InOrder : join(B, Units.Fields);
  create(Where);
}

void storeGroups(ArrayRef<Group> Groups, const Target &Machine) {
  MapVector<BasicBlock *, SmallVector<Interleaving, 2>> Open;
  DenseMap<Instruction *, const Group *> ByPivot;
  for (const Group &Together : Groups) {
    if (!Together.Pivot.Call->getType()->isVoidTy())
      continue;
    GroupBuilder Builder(Together);
    ByPivot[Together.Pivot.Call] = &Together;
    if (Builder.mayBeInPlace(Machine))
      Open[Together.Pivot.Call->getParent()].push_back(Builder.units());
    else
      Builder.store(Builder.units());
  }
  for (auto &Stores : make_second_range(Open)) {
    computeInPlace(Stores);
    for (const Interleaving &Own : Stores)
      GroupBuilder(*ByPivot[Own.Before]).store(Own);
  }
}

SmallVector<Group> formGroups(Function &F, FunctionAnalysisManager &AM,
                              ArrayRef<SmallVector<CallInst *>> Runs) {
  // What comes before a run may then be used to test it.
  for (ArrayRef<CallInst *> Run : Runs)
    Run.front()->getParent()->splitBasicBlock(Run.front());
  AM.invalidate(F, PreservedAnalyses::none());
  SmallVector<GroupPlan> Plans;
  for (ArrayRef<CallInst *> Run : Runs)
    Plans.push_back(planGroups(Run, AM.getResult<ScalarEvolutionAnalysis>(F),
                               AM.getResult<AAManager>(F)));

  SmallVector<Group> Groups;
  for (auto [Run, Plan] : zip(Runs, Plans)) {
    if (Plan.Condition)
      addFallback(Plan.Condition, *Run.front(), *Run.back());
    for (CallInst *Call : Plan.Unguarded)
      assumeGuard(*Call);
    append_range(Groups, Plan.Groups);
  }
  return Groups;
}

} // namespace

bool groupFields(Function &F, FunctionAnalysisManager &AM,
                 const Target &Machine) {
  SmallVector<SmallVector<CallInst *>> Runs;
  for (BasicBlock &Block : F) {
    SmallVector<CallInst *> Fields;
    for (Instruction &I : make_filter_range(Block, isField))
      Fields.push_back(cast<CallInst>(&I));
    if (Fields.size() > 1)
      Runs.push_back(std::move(Fields));
  }
  if (Runs.empty())
    return false;

  SmallVector<Group> Groups = formGroups(F, AM, Runs);
  // Stores get better code once the loads that feed them are grouped.
  for (const Group &Together : Groups)
    if (!Together.Pivot.Call->getType()->isVoidTy())
      GroupBuilder(Together).load();
  storeGroups(Groups, Machine);
  for (const Group &Together : Groups)
    for (const Field &Member : Together.Fields)
      Member.Call->eraseFromParent();
  return true;
}

} // namespace lanewise::block
