#include "autovec/nests/Checks.h"

#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/MDBuilder.h"

using namespace llvm;

namespace lanewise::autovec {

namespace {

constexpr int64_t MaxStride = int64_t{1} << 28;

} // namespace

void addScope(Instruction &I, unsigned Kind, MDNode *Scope) {
  I.setMetadata(Kind, MDNode::concatenate(I.getMetadata(Kind), Scope));
}

MDNode *declareScope(IRBuilderBase &B) {
  MDBuilder Nodes(B.getContext());
  MDNode *Scope = MDNode::get(
      B.getContext(), Nodes.createAnonymousAliasScope(
                          Nodes.createAnonymousAliasScopeDomain("lanewise")));
  B.CreateNoAliasScopeDeclaration(Scope);
  return Scope;
}

void recordSeparation(const Dependences &Memory, IRBuilderBase &B,
                      function_ref<Instruction *(Instruction *)> CopyOf) {
  DenseMap<unsigned, MDNode *> Scopes;
  auto Add = [&](unsigned Group, unsigned Kind, MDNode *Scope) {
    for (const Access *A : Memory.Groups[Group].Members)
      if (!A->Choice)
        addScope(*CopyOf(A->Inst), Kind, Scope);
  };
  for (const OverlapCheck &Check : Memory.Checks) {
    if (Check.Is != OverlapCheck::Kind::Apart)
      continue;
    MDNode *&Scope = Scopes[Check.First];
    if (!Scope)
      Scope = declareScope(B);
    Add(Check.First, LLVMContext::MD_alias_scope, Scope);
    Add(Check.Second, LLVMContext::MD_noalias, Scope);
  }
}

Value *CheckEmitter::both(Value *Left, Value *Right) {
  if (!Left || Left == B.getTrue())
    return Right;
  return Right == B.getTrue() ? Left : B.CreateAnd(Left, Right);
}

Value *CheckEmitter::magnitude(Value *V) {
  return B.CreateSelect(B.CreateIsNeg(V), B.CreateNeg(V), V);
}

/// What belongs to an access that never runs may be poison.
Value *CheckEmitter::number(const SCEV *S) {
  Value *&Known = Numbers[S];
  if (!Known) {
    Known = Invariant(S);
    if (!isa<ConstantInt, GlobalValue>(Known))
      Known = B.CreateFreeze(Known);
    Known = Known->getType()->isPointerTy()
                ? B.CreatePtrToInt(Known, B.getInt64Ty())
                : B.CreateSExt(Known, B.getInt64Ty());
  }
  return Known;
}

/// \p From, moved by up to \p Steps strides.
Extent CheckEmitter::extend(Extent From, Value *Stride, Value *Steps) {
  Small =
      both(Small, B.CreateICmpULT(magnitude(Stride), B.getInt64(MaxStride)));
  return From.swept(B, Stride, Steps);
}

/// What \p Group touches, if its form has the values \p Starts.
Extent CheckEmitter::bytesOf(const AccessGroup &Group, Extent Starts) {
  if (Group.Spread)
    Starts = extend(Starts, number(Group.Spread), B.getInt64(1));
  return Starts.bytes(B, Group.Low, Group.High);
}

/// The values of \p Form with the outer loop at its first iteration.
Extent CheckEmitter::withinIteration(const Linear &Form) {
  Extent Result{.Low = number(Form.Base), .High = number(Form.Base)};
  for (const Linear::Term &T : Form.Terms) {
    if (!InnerSteps.contains(T.Inner)) {
      const Linear &Bound = Facts.Where.InnerBounds.at(T.Inner);
      Small = both(Small, B.CreateICmpULT(magnitude(number(Bound.Base)),
                                          B.getInt64(1ULL << 33)));
      auto [Least, Most] = over(Bound, SpanFirst, SpanCount);
      if (Facts.Where.MaybeUnlimited.contains(T.Inner))
        Small = both(Small, B.CreateIsNotNeg(Least));
      Small =
          both(Small, B.CreateICmpSLE(Most, B.getInt64(MaxVectorIterations)));
      InnerSteps[T.Inner] =
          B.CreateSelect(B.CreateIsNeg(Most), B.getInt64(0), Most);
    }
    Result = extend(Result, number(T.Stride), InnerSteps.lookup(T.Inner));
  }
  return Result;
}

Extent CheckEmitter::over(const Linear &Form, Value *First, Value *Count) {
  Extent Within = withinIteration(Form);
  if (Form.Stride->isZero())
    return Within;
  Value *Stride = number(Form.Stride);
  return extend(Within.moved(B, B.CreateMul(First, Stride)), Stride,
                B.CreateSub(Count, B.getInt64(1)));
}

Value *CheckEmitter::apart(const OverlapCheck &Check, Value *First,
                           Value *Count) {
  auto Touched = [&](unsigned Index) {
    const AccessGroup &Group = Facts.Memory.Groups[Index];
    return bytesOf(Group, over(Group.Form, First, Count));
  };
  Extent Left = Touched(Check.First);
  return emitDisjoint(B, Left, Touched(Check.Second));
}

/// Whether both walk down one column of a matrix whose rows hold a whole block.
/// Null if their forms rule that out.
Value *CheckEmitter::inColumns(const AccessGroup &First,
                               const AccessGroup &Second, unsigned Width) {
  auto Terms = to_vector(
      concat<const Linear::Term>(First.Form.Terms, Second.Form.Terms));
  if (Terms.empty() || First.Low != 0 || Second.Low != 0)
    return nullptr;
  Value *Row = magnitude(number(Terms.front().Stride));
  Value *Step = magnitude(number(First.Form.Stride));
  Value *Lanes =
      B.CreateBinaryIntrinsic(Intrinsic::umin, SpanCount, B.getInt64(Width));
  Value *Holds = B.CreateAnd(
      B.CreateICmpUGE(Step, B.getInt64(std::max(First.High, Second.High))),
      B.CreateICmpUGE(Row, B.CreateMul(Step, Lanes)));
  for (const Linear::Term &T : drop_begin(Terms))
    if (T.Stride != Terms.front().Stride)
      Holds =
          B.CreateAnd(Holds, B.CreateICmpEQ(magnitude(number(T.Stride)), Row));
  if (First.Form.Base == Second.Form.Base)
    return Holds;
  Value *Gap = B.CreateTrunc(
      B.CreateSub(number(First.Form.Base), number(Second.Form.Base)),
      First.Form.Stride->getType());
  Gap = magnitude(B.CreateSExt(Gap, B.getInt64Ty()));
  Value *Divisor = B.CreateBinaryIntrinsic(Intrinsic::umax, Row, B.getInt64(1));
  return B.CreateAnd(Holds, B.CreateIsNull(B.CreateURem(Gap, Divisor)));
}

/// How many lanes of a block can follow its second.
Value *CheckEmitter::laterLanes(Value *BackEdges, unsigned Width) {
  return B.CreateBinaryIntrinsic(Intrinsic::usub_sat,
                                 B.CreateBinaryIntrinsic(Intrinsic::umin,
                                                         BackEdges,
                                                         B.getInt64(Width - 1)),
                                 B.getInt64(1));
}

Value *CheckEmitter::ahead(const OverlapCheck &Check, unsigned Width) {
  const AccessGroup &First = Facts.Memory.Groups[Check.First];
  const AccessGroup &Second = Facts.Memory.Groups[Check.Second];
  // The rows of an array are often no further apart than they are long.
  Value *Lanes = B.getInt64(Width - 1);
  if (First.Members.front()->Object == Second.Members.front()->Object &&
      Facts.RunsThrough)
    Lanes =
        B.CreateAdd(laterLanes(B.CreateSub(SpanCount, B.getInt64(1)), Width),
                    B.getInt64(1));
  Extent Later = bytesOf(First, over(First.Form, B.getInt64(1), Lanes));
  Value *Holds =
      emitDisjoint(B, Later, bytesOf(Second, withinIteration(Second.Form)));
  Value *Columns = inColumns(First, Second, Width);
  return Columns ? B.CreateOr(Holds, Columns) : Holds;
}

Value *CheckEmitter::allowsLoop(Value *Count, unsigned Width) {
  SpanFirst = B.getInt64(0);
  SpanCount = Count;
  Value *Holds = B.getTrue();
  for (const auto &[Form, Bits, Signed] : Facts.Where.Assumptions) {
    auto [Low, High] = over(Form, SpanFirst, Count);
    Holds = both(Holds,
                 B.CreateICmpSGE(Low, B.getInt64(Signed ? minIntN(Bits) : 0)));
    Holds =
        both(Holds, B.CreateICmpSLE(High, B.getInt64(Signed ? maxIntN(Bits)
                                                            : maxUIntN(Bits))));
  }
  // No number of steps aligns an element that is itself misaligned.
  for (const Instruction *Load : Facts.Scanned) {
    const Access &A = Facts.accessesOf(*Load).front();
    Holds = both(Holds,
                 B.CreateIsNull(B.CreateAnd(number(A.Form.Base), A.High - 1)));
  }
  for (const OverlapCheck &Check : Facts.Memory.Checks) {
    if (Check.Is == OverlapCheck::Kind::Ahead)
      Holds = both(Holds, ahead(Check, Width));
    else if (Check.Is == OverlapCheck::Kind::Apart)
      Holds = both(Holds, apart(Check, SpanFirst, Count));
  }
  return both(Small, Holds);
}

Extent CheckEmitter::reachOf(const Linear &Form, int64_t Low, int64_t High,
                             Value *Count) {
  SpanFirst = B.getInt64(0);
  SpanCount = Count;
  return over(Form, SpanFirst, Count).bytes(B, Low, High);
}

/// Rows run in order, so only accesses of the same row must not meet. That is a
/// matter of their distance, which changes by the same amount from row to row.
/// Every access is made in every row, so the distance cannot wrap round.
Value *CheckEmitter::allowsRows(Value *Holds, Value *BackEdges, unsigned Width,
                                const Analyses &With) {
  const Loop &Rows = *Facts.L.getParentLoop();
  if (!Facts.Where.Assumptions.empty() || !Rows.getLoopLatch() ||
      !With.Dominators.dominates(Facts.L.getHeader(), Rows.getLoopLatch()))
    return nullptr;
  auto IsRegular = [&](const AccessGroup &Group) {
    return isInt<16>(constantStride(Group.Form).value_or(INT_MAX)) &&
           (!Group.Spread ||
            (With.Evolution.isLoopInvariant(Group.Spread, &Rows) &&
             isComputableAhead(Group.Spread, Rows, With.Evolution))) &&
           all_of(Group.Members, [&](const Access *A) {
             return A->Is == Access::Kind::Exact && !A->Choice &&
                    With.runsAlways(A->Inst->getParent(), Facts.L);
           });
  };
  SmallVector<std::array<const SCEV *, 2>> Distances;
  for (const OverlapCheck &Check : Facts.Memory.Checks) {
    const AccessGroup &First = Facts.Memory.Groups[Check.First];
    const AccessGroup &Second = Facts.Memory.Groups[Check.Second];
    auto Ends =
        distancesIn(Rows, First.Form.Base, Second.Form.Base, With.Evolution);
    // The rows of one matrix may well pass each other.
    if (!Ends || !IsRegular(First) || !IsRegular(Second) ||
        (First.Members.front()->Object == Second.Members.front()->Object &&
         Ends->front() != Ends->back()))
      return nullptr;
    Distances.push_back(*Ends);
  }

  for (auto [Check, Ends] : zip_equal(Facts.Memory.Checks, Distances)) {
    const AccessGroup &First = Facts.Memory.Groups[Check.First];
    const AccessGroup &Second = Facts.Memory.Groups[Check.Second];
    Value *Stride = number(First.Form.Stride);
    Extent Own{.Low = B.getInt64(0), .High = B.getInt64(0)};
    Value *Start = number(Ends.front());
    Extent Other = between(B, Start, number(Ends.back()));
    if (Check.Is == OverlapCheck::Kind::Ahead) {
      Own = Own.moved(B, Stride).swept(B, Stride, laterLanes(BackEdges, Width));
    } else {
      Own = Own.swept(B, Stride, BackEdges);
      Other = Other.swept(B, number(Second.Form.Stride), BackEdges);
    }
    Own = bytesOf(First, Own);
    Holds = both(Holds, emitDisjoint(B, Own, bytesOf(Second, Other)));
  }
  return Holds;
}

Value *CheckEmitter::allowsBlock(Value *First, Value *Count) {
  SpanFirst = First;
  SpanCount = Count;
  Value *Holds = B.getTrue();
  for (const OverlapCheck &Check : Facts.Memory.Checks)
    if (Check.Is == OverlapCheck::Kind::ApartInBlock)
      Holds = both(Holds, apart(Check, First, Count));
  return both(Small, Holds);
}

Value *CheckEmitter::stepsToAlign(const Instruction &Load, Value *First,
                                  unsigned Width) {
  const Access &A = Facts.accessesOf(Load).front();
  Value *Element = B.CreateLShr(number(A.Form.Base), Log2_64(A.High));
  // Going down, a block starts at its highest element.
  Value *Steps = constantStride(A.Form) > 0
                     ? B.CreateNeg(Element)
                     : B.CreateAdd(Element, B.getInt64(1));
  return B.CreateAnd(B.CreateSub(Steps, First), Width - 1);
}

} // namespace lanewise::autovec
