/// \file
/// Splits a nest in two where one array wants its lanes across the outer loop,
/// and the others cannot have them there:
///
///     for (i...)                           for (i...) for (j...)
///       for (j...) {                         q[i] += a[i][j] * p[j];
///         s[j] += a[i][j] * r[i];     =>   for (i...) for (j...)
///         q[i] += a[i][j] * p[j];            s[j] += a[i][j] * r[i];
///       }

#include "autovec/nests/Analyze.h"
#include "autovec/rewrites/Steps.h"
#include "pssa/Copy.h"

#include "llvm/Analysis/CFG.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace lanewise::autovec {

namespace {

class Distributor {
public:
  Distributor(Loop &L, const Analyses &With) : L(L), With(With), Facts(L) {}

  /// \p Apart tells that different arrays will be.
  bool isLegal(bool Apart);
  void run();

private:
  bool isFirst(const Access &A) const { return A.Object == First; }
  bool mayGoFirst(const Access &Model, bool Apart);
  bool followsAllStores(const Instruction &I) const;
  StoreInst *storeOf(const Use &Result) const;
  SetVector<Instruction *> sliceOf(bool OfFirst) const;

  Loop &L;
  const Analyses &With;
  LoopFacts Facts;
  /// The array whose stores go into the first loop.
  const SCEV *First = nullptr;
  /// Whether each iteration has one element of it to itself, which the second
  /// loop may then read.
  bool IsOwn = false;
};

/// Whether the first array has its final value when an iteration comes to \p I.
bool Distributor::followsAllStores(const Instruction &I) const {
  SmallPtrSet<BasicBlock *, 1> Next{L.getHeader()};
  return none_of(Facts.Where.Accesses, [&](const Access &A) {
    if (!A.writes() || !isFirst(A))
      return false;
    BasicBlock *From = const_cast<BasicBlock *>(I.getParent());
    if (From == A.Inst->getParent() && I.comesBefore(A.Inst))
      return true;
    SmallVector<BasicBlock *> Onward(
        make_filter_range(successors(From), [&](BasicBlock *To) {
          return L.contains(To) && To != L.getHeader();
        }));
    return A.Inst->getParent() != L.getHeader() && !Onward.empty() &&
           isPotentiallyReachableFromMany(Onward, A.Inst->getParent(), &Next);
  });
}

/// The store from which the second loop can load the \p Result of an inner
/// loop, in place of computing it again; or null.
StoreInst *Distributor::storeOf(const Use &Result) const {
  for (const Access &A : Facts.Where.Accesses)
    if (IsOwn && A.writes() && isFirst(A) && A.Inst->getOperand(0) == Result &&
        isa<PHINode>(Result) && With.runsAlways(A.Inst->getParent(), L) &&
        With.Dominators.dominates(A.Inst, Result) && followsAllStores(*A.Inst))
      return cast<StoreInst>(A.Inst);
  return nullptr;
}

/// All that one of the two loops needs.
SetVector<Instruction *> Distributor::sliceOf(bool OfFirst) const {
  SetVector<Instruction *> Slice;
  for (BasicBlock *Block : Facts.Order)
    Slice.insert(Block->getTerminator());
  for (const Access &A : Facts.Where.Accesses)
    if (A.writes() && isFirst(A) == OfFirst)
      Slice.insert(A.Inst);
  for (unsigned Index = 0; Index < Slice.size(); ++Index)
    for (const Use &Operand : Slice[Index]->operands()) {
      StoreInst *Kept = OfFirst ? nullptr : storeOf(Operand);
      if (auto *I = dyn_cast<Instruction>(Kept ? Kept->getPointerOperand()
                                               : Operand.get());
          I && L.contains(I))
        Slice.insert(I);
    }
  return Slice;
}

bool Distributor::isLegal(bool Apart) {
  if (L.isInnermost() || describeLoop(Facts, With) || !Facts.RunsThrough ||
      !Facts.QuickCalls.empty() || !Facts.Own.Locals.empty() ||
      !Facts.ScopesHold || Facts.Asked || hasResults(L))
    return false;
  ArrayRef<Access> All = Facts.Where.Accesses;
  return any_of(All, [&](const Access &Store) {
    First = Store.Object;
    return Store.writes() && Store.Is == Access::Kind::Exact &&
           std::abs(constantStride(Store.Form).value_or(0)) == Store.High &&
           mayGoFirst(Store, Apart);
  });
}

/// Whether the array of \p Model, which the outer loop goes along, may.
bool Distributor::mayGoFirst(const Access &Model, bool Apart) {
  ArrayRef<Access> All = Facts.Where.Accesses;
  IsOwn =
      Model.Form.Terms.empty() && all_of(All, [&](const Access &A) {
        return !isFirst(A) || (A.Is == Access::Kind::Exact &&
                               A.Form == Model.Form && A.High == Model.High);
      });
  SetVector<Instruction *> Early = sliceOf(true);
  SetVector<Instruction *> Late = sliceOf(false);
  bool HasTwo = false;
  for (const Access &A : All) {
    // Otherwise the whole nest may as well have its lanes across the outer
    // loop.
    HasTwo |= A.writes() && !isFirst(A) &&
              !(A.Is == Access::Kind::Exact && A.Form.Terms.empty());
    if (A.Choice || (isFirst(A) && Late.contains(A.Inst) &&
                     !(IsOwn && followsAllStores(*A.Inst))))
      return false;
    for (const Access &Store : All)
      if (Store.writes() &&
          (Store.Object == A.Object ? !isFirst(A) && Early.contains(A.Inst)
                                    : !Apart && mayAlias(Store, A, L, With)))
        return false;
  }
  return HasTwo;
}

void Distributor::run() {
  SmallVector<std::pair<Use *, StoreInst *>> Reloaded;
  for (Instruction *I : sliceOf(false))
    for (Use &Operand : I->operands())
      if (StoreInst *Kept = storeOf(Operand))
        Reloaded.emplace_back(&Operand, Kept);
  BasicBlock *Before = L.getLoopPreheader();
  BasicBlock *Exit = L.getUniqueExitBlock();
  ValueToValueMapTy Copies;
  BasicBlock *Entry = pssa::copyLoop(L, *Before, Copies).front();
  // The copy runs first, and then leads to the loop itself.
  auto *Latch = cast<BasicBlock>(Copies[L.getLoopLatch()]);
  Exit->removePredecessor(Latch, /*KeepOneInputPHIs=*/true);
  Latch->getTerminator()->replaceSuccessorWith(Exit,
                                               Before->getSingleSuccessor());
  Before->getTerminator()->setSuccessor(0, Entry);
  for (auto [Operand, Kept] : Reloaded) {
    LoadInst *Again = IRBuilder<>(Kept).CreateAlignedLoad(
        Kept->getValueOperand()->getType(), Kept->getPointerOperand(),
        Kept->getAlign());
    Again->setAAMetadata(Kept->getAAMetadata());
    Operand->set(Again);
  }
  for (const Access &A : Facts.Where.Accesses)
    if (A.writes())
      (isFirst(A) ? A.Inst : cast<Instruction>(Copies[A.Inst]))
          ->eraseFromParent();
  // Hints may need what only the other loop computes.
  for (BasicBlock *Block : Facts.Order)
    for (Instruction &I : make_early_inc_range(*Block))
      if (isa<AssumeInst>(I)) {
        cast<Instruction>(Copies[&I])->eraseFromParent();
        I.eraseFromParent();
      }
}

} // namespace

bool writesSeveralArrays(Loop &L, const Analyses &With) {
  return Distributor(L, With).isLegal(/*Apart=*/true);
}

bool distribute(Site &Here) {
  Distributor Own(Here.loop(), Here.with());
  if (!Own.isLegal(/*Apart=*/false))
    return false;
  Own.run();
  return true;
}

} // namespace lanewise::autovec
