/// \file
/// Checks the addresses that a loop takes from a table, by going through that
/// table first:
///
///     for (j...)                       for (k...) ok &= apart(b[k], c)
///       for (k...)                =>   if (ok) the nest, known not to overlap
///         c[j] += a[k] * b[k][j];      else the nest as it was
///
/// For `out[i] = in[index[i]]` it finds the least and the greatest index.

#include "analysis/Instructions.h"
#include "autovec/LoopID.h"
#include "autovec/nests/Analyze.h"
#include "autovec/rewrites/Steps.h"
#include "support/Loops.h"

#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ScalarEvolutionPatternMatch.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace llvm::SCEVPatternMatch;

namespace lanewise::autovec {

namespace {

/// Each takes a loop of its own.
constexpr unsigned MaxTables = 6;

/// Accesses whose address is `Entry * Scale + Rest`, for some entry of a table.
struct Lookup {
  /// The load of the entry, which moves with one loop only.
  const Access *Table;
  /// The loop that goes through the table: the one at hand, or one in it.
  const Loop *Through;
  bool IsSigned;
  uint64_t Scale;
  /// In an integer, even if the whole is a pointer.
  Linear Rest;
  int64_t Size;
  SmallVector<const Access *, 2> Members;

  bool writes() const { return any_of(Members, std::mem_fn(&Access::writes)); }
};

class Inspector {
public:
  /// \p IgnoresGuards tells that those of the inner loops are yet to be
  /// hoisted.
  Inspector(Loop &L, const Analyses &With, bool IgnoresGuards)
      : L(L), IgnoresGuards(IgnoresGuards), With(With), SE(With.Evolution),
        Facts(L) {}

  bool analyze();
  void emit(Site &Here);

private:
  /// What a lookup has to be checked against.
  struct Duties {
    SmallVector<const Access *, 2> Arrays;
    SmallVector<unsigned, 2> Lookups;
    /// Whether two of its rows could meet in different lanes.
    bool Itself = false;
  };

  /// What its check needs, computed ahead of the loop.
  struct Prepared {
    Value *Table, *Stride, *Count;
    Extent Rest;
    SmallVector<Extent, 2> Arrays = {};
  };

  Extent inspect(const Lookup &Own, const Duties &Duty, const Prepared &Known,
                 Site &Here, Value *&Holds);
  bool addLookup(const Access &A);
  const Lookup *lookupOf(const Access &A) const;
  bool isBounded(const Linear &Form) const;
  bool findDuties();
  void recordSeparation();

  Loop &L;
  bool IgnoresGuards;
  const Analyses &With;
  ScalarEvolution &SE;
  LoopFacts Facts;
  SmallVector<Lookup, 2> Lookups;
  SmallVector<Duties, 2> Checked;
};

bool Inspector::isBounded(const Linear &Form) const {
  return all_of(Form.Terms, [&](const Linear::Term &T) {
    return Facts.Where.InnerBounds.contains(T.Inner);
  });
}

const Lookup *Inspector::lookupOf(const Access &A) const {
  const auto *Found = find_if(Lookups, [&](const Lookup &Own) {
    return is_contained(Own.Members, &A);
  });
  return Found == Lookups.end() ? nullptr : Found;
}

bool Inspector::addLookup(const Access &A) {
  const SCEV *Address =
      SE.getPtrToIntExpr(SE.getSCEV(getLoadStorePointerOperand(A.Inst)),
                         Type::getInt64Ty(SE.getContext()));
  LoadInst *Entry = nullptr;
  const SCEV *Looked = nullptr;
  bool IsSigned = true;
  uint64_t Scale = 1;
  for (const SCEV *Part :
       isa<SCEVAddExpr>(Address) ? Address->operands() : ArrayRef(Address)) {
    const SCEV *Leaf = Part;
    const APInt *Factor = nullptr;
    if (match(Part, m_scev_Mul(m_scev_APInt(Factor), m_SCEV(Leaf))) &&
        (Factor->isNegative() || Factor->getActiveBits() > 20))
      continue;
    const auto *Cast = dyn_cast<SCEVCastExpr>(Leaf);
    if (Cast && !isa<SCEVTruncateExpr>(Cast))
      Leaf = Cast->getOperand();
    const auto *Opaque = dyn_cast<SCEVUnknown>(Leaf);
    auto *Load = Opaque ? dyn_cast<LoadInst>(Opaque->getValue()) : nullptr;
    if (!Load || !L.contains(Load) || !isLaneAccess(*Load))
      continue;
    Entry = Load;
    Looked = Part;
    IsSigned = !isa_and_nonnull<SCEVZeroExtendExpr>(Cast);
    Scale = isa<SCEVMulExpr>(Part) ? Factor->getZExtValue() : 1;
  }
  if (!Entry)
    return false;
  const Access &Table = Facts.accessesOf(*Entry).front();
  const Loop *Through = With.Loops.getLoopFor(Entry->getParent());
  std::optional<Linear> Rest = linearFormOf(SE.getMinusSCEV(Address, Looked),
                                            *A.Inst->getParent(), L, With);
  if (!Rest || !isBounded(*Rest) || !isComputableAhead(Rest->Base, L, SE) ||
      !isComputableAhead(Rest->Stride, L, SE) ||
      any_of(Rest->Terms,
             [&](const Linear::Term &T) {
               return !isComputableAhead(T.Stride, L, SE);
             }) ||
      Table.Is != Access::Kind::Exact || Table.Choice ||
      !With.runsAlways(Entry->getParent(), *Through))
    return false;
  // The source reads every entry that the check reads.
  if (Through != &L &&
      (Through->getParentLoop() != &L || !Table.Form.Stride->isZero() ||
       Table.Form.Terms.size() != 1 || !leavesOnlyAtLatch(*Through) ||
       !(IgnoresGuards ||
         With.Dominators.dominates(Through->getHeader(), L.getLoopLatch())) ||
       !SE.hasLoopInvariantBackedgeTakenCount(Through) ||
       !SE.isLoopInvariant(SE.getBackedgeTakenCount(Through), &L) ||
       !isComputableAhead(SE.getBackedgeTakenCount(Through), L, SE)))
    return false;
  for (Lookup &Own : Lookups)
    if (Own.Table == &Table && Own.IsSigned == IsSigned && Own.Scale == Scale &&
        Own.Rest == *Rest && Own.Size == A.High) {
      Own.Members.push_back(&A);
      return true;
    }
  Lookups.push_back({.Table = &Table,
                     .Through = Through,
                     .IsSigned = IsSigned,
                     .Scale = Scale,
                     .Rest = *Rest,
                     .Size = A.High,
                     .Members = {&A}});
  return Lookups.size() <= MaxTables;
}

bool Inspector::findDuties() {
  bool Any = false;
  Checked.resize(Lookups.size());
  for (auto [Own, Duty] : zip_equal(Lookups, Checked))
    for (const Access &Other : Facts.Where.Accesses) {
      if (none_of(Own.Members, [&](const Access *A) {
            return (A->writes() || Other.writes()) &&
                   mayAlias(*A, Other, L, With);
          }))
        continue;
      const Lookup *Theirs = lookupOf(Other);
      // Lanes that look up entries of their own take turns, or scatter.
      if (Theirs == &Own && Own.Through == &L)
        continue;
      if (Theirs == &Own)
        Duty.Itself = true;
      else if (Theirs && Theirs < &Own)
        Duty.Lookups.push_back(Theirs - Lookups.begin());
      else if (!Theirs && (Other.Is == Access::Kind::Unknown || Other.Choice ||
                           !isBounded(Other.Form)))
        return false;
      else if (!Theirs)
        Duty.Arrays.push_back(&Other);
      if (Duty.Itself &&
          (!Own.Rest.Terms.empty() ||
           std::abs(constantStride(Own.Rest).value_or(0)) < Own.Size))
        return false;
      Any = true;
    }
  return Any;
}

bool Inspector::analyze() {
  if (any_of(L, [](const Loop *Inner) { return !Inner->isInnermost(); }) ||
      describeLoop(Facts, With) || !Facts.RunsThrough || Facts.Asked ||
      !Facts.ScopesHold || !Facts.Own.Locals.empty())
    return false;
  for (const Access &A : Facts.Where.Accesses)
    if (A.Is == Access::Kind::Unknown && !addLookup(A))
      return false;
  // The tables themselves must stay as they are.
  auto IsTable = [&](const Access &A) {
    return any_of(Lookups, [&](const Lookup &Own) { return Own.Table == &A; });
  };
  return !Lookups.empty() && findDuties() &&
         findSeparation(
             L, Facts.Where,
             [&](const Access &A, const Access &B) {
               return (IsTable(A) || IsTable(B)) && !lookupOf(A) &&
                      !lookupOf(B);
             },
             With, Facts.Memory);
}

void Inspector::recordSeparation() {
  IRBuilder<> B(L.getLoopPreheader()->getTerminator());
  SmallVector<Instruction *> Apart;
  for (auto [Own, Duty] : zip_equal(Lookups, Checked)) {
    MDNode *Scope = declareScope(B);
    auto Others = Duty.Arrays;
    for (unsigned Index : Duty.Lookups)
      Others.append(Lookups[Index].Members);
    for (const Access *A : Others)
      addScope(*A->Inst, LLVMContext::MD_noalias, Scope);
    for (const Access *A : Own.Members) {
      addScope(*A->Inst, LLVMContext::MD_alias_scope, Scope);
      if (Duty.Itself)
        Apart.push_back(A->Inst);
    }
  }
  if (!Apart.empty())
    Promise{.From = Promise::Source::Check}.attachTo(L, Apart);
}

/// Emits a loop through the table of \p Own. Returns all that its accesses
/// reach, and adds to \p Holds what it has checked of each row.
Extent Inspector::inspect(const Lookup &Own, const Duties &Duty,
                          const Prepared &Known, Site &Here, Value *&Holds) {
  Instruction *After = Here.checkpoint();
  BasicBlock *Before = After->getParent();
  auto [Body, Index] =
      SplitBlockAndInsertSimpleForLoop(Known.Count, After->getIterator());
  BasicBlock *Through = Body->getParent();
  Through->getTerminator()->setMetadata(LLVMContext::MD_loop,
                                        makeHelperLoopID(Body->getContext()));
  IRBuilder<> B(Body);
  auto Carry = [&](Value *First, function_ref<Value *(Value *)> Step) {
    PHINode *Phi =
        IRBuilder<>(Through, Through->begin()).CreatePHI(First->getType(), 2);
    Value *Next = Step(Phi);
    Phi->addIncoming(First, Before);
    Phi->addIncoming(Next, Through);
    return Next;
  };
  auto *Model = cast<LoadInst>(Own.Table->Inst);
  Type *Ty = B.getIntNTy(8 * Own.Table->High);
  Value *Entry = B.CreateAlignedLoad(
      Ty, B.CreatePtrAdd(Known.Table, B.CreateMul(Index, Known.Stride)),
      Model->getAlign());
  auto RowAt = [&](Value *At) {
    return Known.Rest.moved(
        B, B.CreateMul(B.CreateIntCast(At, B.getInt64Ty(), Own.IsSigned),
                       B.getInt64(Own.Scale)));
  };
  // Rows and arrays from one heap may well lie among each other.
  bool ChecksEachRow = Own.Through != &L;
  Extent Row = RowAt(Entry);
  Value *Fine = B.getTrue();
  for (Extent Array : Known.Arrays)
    Fine =
        ChecksEachRow ? B.CreateAnd(emitDisjoint(B, Row, Array), Fine) : Fine;
  if (Duty.Itself)
    Carry(B.getInt64(0), [&](Value *End) {
      Fine = B.CreateAnd(B.CreateICmpSGT(Row.Low, End), Fine);
      return Row.High;
    });
  Value *Faults = Carry(B.getInt64(0), [&](Value *Count) {
    return B.CreateAdd(Count, B.CreateZExt(B.CreateNot(Fine), B.getInt64Ty()));
  });
  auto Extreme = [&](Intrinsic::ID Which) {
    return Carry(MinMaxIntrinsic::getSaturationPoint(
                     getInverseMinMaxIntrinsic(Which), Ty),
                 [&](Value *Best) {
                   return B.CreateBinaryIntrinsic(Which, Best, Entry);
                 });
  };
  Value *Least = Extreme(Own.IsSigned ? Intrinsic::smin : Intrinsic::umin);
  Value *Most = Extreme(Own.IsSigned ? Intrinsic::smax : Intrinsic::umax);

  B.SetInsertPoint(After);
  Extent All{.Low = RowAt(Least).Low, .High = RowAt(Most).High};
  Holds = B.CreateAnd(Holds, B.CreateFreeze(B.CreateIsNull(Faults)));
  auto Require = [&](Value *Test) {
    Holds = B.CreateAnd(Holds, B.CreateFreeze(Test));
  };
  // The entries of accesses that are skipped may be so far apart as to wrap.
  if (Ty->isIntegerTy(64) && (!ChecksEachRow || Own.Scale != 1))
    Require(B.CreateICmpULT(B.CreateSub(Most, Least), B.getInt64(1ULL << 40)));
  for (Extent Array : Known.Arrays)
    if (!ChecksEachRow)
      Require(emitDisjoint(B, All, Array));
  return All;
}

void Inspector::emit(Site &Here) {
  // All that is needed of the analyses is computed before any block is split.
  SmallVector<Prepared, 2> All;
  IRBuilder<> B(Here.checkpoint());
  Value *AsPlanned = Here.check(Facts, [&](CheckEmitter &Checks, Value *Count) {
    for (auto [Own, Duty] : zip_equal(Lookups, Checked)) {
      const Linear &Form = Own.Table->Form;
      Value *BackEdges = Here.expand(SE.getBackedgeTakenCount(Own.Through));
      Prepared &Next = All.emplace_back(Prepared{
          .Table = Here.expand(Form.Base),
          .Stride = Here.expand(Own.Through == &L ? Form.Stride
                                                  : Form.Terms.front().Stride),
          .Count = B.CreateAdd(B.CreateZExt(BackEdges, B.getInt64Ty()),
                               B.getInt64(1)),
          .Rest = Checks.reachOf(Own.Rest, 0, Own.Size, Count)});
      for (const Access *A : Duty.Arrays)
        Next.Arrays.push_back(Checks.reachOf(A->Form, A->Low, A->High, Count));
    }
    return B.getTrue();
  });
  recordSeparation();
  // An index into a table that wraps round would lead these loops astray.
  BasicBlock &First = *Here.checkpoint()->getParent();
  First.splitBasicBlock(Here.checkpoint());
  Value *Holds = B.getTrue();
  SmallVector<Extent, 2> Spans;
  for (auto [Own, Duty, Known] : zip_equal(Lookups, Checked, All)) {
    Spans.push_back(inspect(Own, Duty, Known, Here, Holds));
    B.SetInsertPoint(Here.checkpoint());
    for (unsigned Other : Duty.Lookups)
      Holds = B.CreateAnd(
          Holds, B.CreateFreeze(emitDisjoint(B, Spans.back(), Spans[Other])));
  }
  Here.require(Holds);
  Here.requireAfter(First, AsPlanned);
}

} // namespace

bool looksUpAddresses(Loop &L, const Analyses &With) {
  return Inspector(L, With, guardsInnerLoops(L, With)).analyze();
}

bool inspectTables(Site &Here) {
  // Rows are compared as numbers, which shorter addresses would wrap round.
  if (Here.with().function().getDataLayout().getPointerSizeInBits() != 64)
    return false;
  Here.makeFallback();
  Inspector Own(Here.loop(), Here.with(), /*IgnoresGuards=*/false);
  if (!Own.analyze())
    return false;
  Own.emit(Here);
  return true;
}

} // namespace lanewise::autovec
