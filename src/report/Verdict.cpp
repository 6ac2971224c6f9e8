#include "report/Verdict.h"
#include "support/Marks.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace lanewise::report {

using Kind = VerdictKind;

namespace {

/// What is left of a loop.
struct Remains {
  /// These take in the loops that are unrolled into it.
  size_t Code = 0, Vectors = 0, PairMoves = 0;
  double Work = 0;
  bool CallsMath = false;
  bool IsPacked = false, IsPackedByLLVM = false;
  std::optional<Obstacle> NotPacked;
  /// These take in all the loops inside it.
  bool HasVectors = false, HasCode = false;
  bool HasVectorLoop = false;
};

class Judge {
public:
  Judge(const Function &F, Journal &Notes) : F(F), Notes(Notes) {}

  std::vector<Verdict> run();

private:
  void survey();
  const LoopCopy *ownerOf(const LoopCopy *Own) const;
  bool isVectorized(const LoopCopy &Own) {
    return Left[&Own].HasVectors && (!Own.Source->Annotated.empty() ||
                                     !Own.Ours.empty() || !Own.ByLLVM.empty());
  }
  bool isPacked(const Remains &Body) const;
  const char *packerOf(const Remains &Body) const;
  SmallVector<Obstacle, 0> obstaclesOf(const LoopCopy &Own);
  Verdict judge(const LoopCopy &Own);

  const Function &F;
  Journal &Notes;
  std::map<const LoopCopy *, Remains> Left;
};

/// The x86-64 ABI passes a record of two floats as a vector, in scalar code
/// too.
bool movesPair(const Instruction &I) {
  auto IsPair = [](const Value *V) {
    const auto *Ty = dyn_cast<FixedVectorType>(V->getType());
    return Ty && Ty->getNumElements() == 2 && Ty->getElementType()->isFloatTy();
  };
  return (IsPair(&I) || any_of(I.operand_values(), IsPair)) &&
         !isa<BinaryOperator, UnaryOperator, CmpInst, IntrinsicInst>(I) &&
         (!isa<CastInst>(I) || isa<BitCastInst>(I));
}

bool standsAlone(const LoopCopy &Own) {
  return Own.WasSeen || !Own.Parent || !Own.Source->Annotated.empty();
}

/// The loop whose verdict covers \p Own.
const LoopCopy *Judge::ownerOf(const LoopCopy *Own) const {
  while (!standsAlone(*Own))
    Own = Own->Parent;
  return Own;
}

void Judge::survey() {
  DenseMap<const DILocation *, const LoopCopy *> Known;
  for (const Instruction &I : instructions(F)) {
    if (!I.getDebugLoc() || !isCode(I))
      continue;
    auto [Entry, IsNew] = Known.try_emplace(I.getDebugLoc());
    if (IsNew)
      Entry->second = Notes.loopAt(F, I.getDebugLoc());
    if (!Entry->second)
      continue;
    Remains &Own = Left[ownerOf(Entry->second)];
    ++Own.Code;
    Own.Vectors += usesVectors(I);
    Own.CallsMath |= callsMathLibrary(I);
    Own.PairMoves += movesPair(I);
  }
  for (const LoopCopy &Own : reverse(Notes[F].Loops)) {
    Remains &Body = Left[ownerOf(&Own)];
    Body.IsPackedByLLVM |= Own.IsPackedByLLVM;
    Body.IsPacked |= Own.IsPacked;
    Body.Work += Own.Work;
    if (Own.NotPacked)
      Body.NotPacked = Own.NotPacked;
    if (!standsAlone(Own))
      continue;
    Body.HasCode |= Body.Code != 0;
    Body.HasVectors |= Body.Vectors != 0;
    if (!Own.Parent)
      continue;
    Remains &Around = Left[ownerOf(Own.Parent)];
    Around.HasCode |= Body.HasCode;
    Around.HasVectors |= Body.HasVectors;
    Around.HasVectorLoop |=
        Body.HasVectorLoop || isVectorized(Own) || isPacked(Body);
  }
}

/// Beside what we pack, the scalar code remains in case a check fails.
bool Judge::isPacked(const Remains &Body) const {
  constexpr size_t Share = 4;
  size_t Vectors = Body.Vectors -
                   (Body.IsPacked || Body.IsPackedByLLVM ? 0 : Body.PairMoves);
  return Vectors != 0 && (Body.IsPacked || Share * Vectors >= Body.Code);
}

const char *Judge::packerOf(const Remains &Body) const {
  if (Body.IsPacked)
    return AutomaticRemarks;
  if (Body.IsPackedByLLVM)
    return "slp-vectorizer";
  return lanewise::isVectorized(F) ? RippleRemarks : "source";
}

SmallVector<Obstacle, 0> Judge::obstaclesOf(const LoopCopy &Own) {
  if (!Own.Ours.empty() || !Own.ByLLVM.empty())
    return {Obstacle::of(Reason::NeverRuns)};
  if (Notes[F].OffLimits)
    return {*Notes[F].OffLimits};
  SmallVector<Obstacle, 0> All = Own.Obstacles;
  if (All.empty() && Left[&Own].NotPacked)
    All.push_back(*Left[&Own].NotPacked);
  bool NeedsOrder = any_of(All, [](const Obstacle &Some) {
    return needsOrder(Some.Why) || Some.Why == Reason::Call;
  });
  for (Obstacle &Next : All) {
    if (Next.Why == Reason::MayOverlap && NeedsOrder)
      Next.Remedy = "";
    if (Next.Why == Reason::LLVMDoesAsWell)
      Next = Obstacle::of(Reason::LeftByLLVM);
    // Only a flag can mend a library's loop.
    if (Notes.Source.isInSystemHeader(*Own.Source->Start) &&
        !is_contained({Reason::MathCall, Reason::Errno, Reason::OrderedReals,
                       Reason::OrderedNaN, Reason::NoGainOnSome},
                      Next.Why))
      Next.Remedy = "";
  }
  return All;
}

Verdict Judge::judge(const LoopCopy &Own) {
  const Remains &Body = Left[&Own];
  double Gain = 1;
  for (const LoopCopy *Some = &Own; Some; Some = Some->Parent)
    if (isVectorized(*Some))
      Gain = std::max(Gain, Some->Gain);
  auto Say = [&](Kind Is, std::string Text,
                 const char *Pass = AutomaticRemarks) {
    return Verdict{.Loop = &Own,
                   .Is = Is,
                   .Pass = Pass,
                   .Text = std::move(Text),
                   .Work = Body.Work / Gain,
                   .CallsMath = Body.CallsMath};
  };
  if (isVectorized(Own) && !Own.Source->Annotated.empty())
    return Say(Kind::Vectorized, Own.Source->Annotated, RippleRemarks);
  if (isVectorized(Own))
    return Own.Ours.empty() ? Say(Kind::Vectorized, Own.ByLLVM, LLVMRemarks)
                            : Say(Kind::Vectorized, Own.Ours.front());
  for (const LoopCopy *Outer = Own.Parent; Outer; Outer = Outer->Parent)
    if (isVectorized(*Outer) && Body.HasVectors)
      return Say(Kind::InLanes,
                 formatv("this runs in the lanes of the loop on line {0}",
                         Outer->Source->Start->getLine()),
                 Outer->Source->Annotated.empty() ? AutomaticRemarks
                                                  : RippleRemarks);
  // LLVM packs a pair of statements here and there, in loops that stay slow.
  bool IsPartial = Body.IsPackedByLLVM && !Body.IsPacked && Body.Vectors != 0 &&
                   (!Own.Obstacles.empty() || !isPacked(Body));
  if (isPacked(Body) && !IsPartial)
    return Say(Kind::Packed,
               Own.WasSeen ? "this takes an iteration at a time, and its body "
                             "is vector code"
                           : "this loop is written out as vector code",
               packerOf(Body));
  Verdict Result =
      Body.HasVectorLoop
          ? Say(Kind::Outer, "a loop inside this one has the vector code")
          : Say(Own.WasSeen ? Kind::Scalar : Kind::Unrolled,
                formatv("loop {0}not vectorized{1}",
                        Own.WasSeen ? "" : "unrolled, and ",
                        IsPartial ? ", though some statements are packed"
                                  : ""));
  Result.Obstacles = obstaclesOf(Own);
  Result.IsQuiet = Notes.Source.isInSystemHeader(*Own.Source->Start) &&
                   (Result.Is != Kind::Scalar ||
                    any_of(Result.Obstacles, [](const Obstacle &Some) {
                      return is_contained({Reason::Call, Reason::Volatile,
                                           Reason::FaultingLoad, Reason::Pragma,
                                           Reason::Recurrence},
                                          Some.Why);
                    }));
  return Result;
}

std::vector<Verdict> Judge::run() {
  survey();
  std::vector<Verdict> All;
  for (const LoopCopy &Own : Notes[F].Loops)
    if (standsAlone(Own) && (Left[&Own].HasCode || !Own.Ours.empty()))
      if (Verdict Next = judge(Own);
          Next.Is != Kind::Unrolled || !Own.Source->WasDeleted)
        All.push_back(std::move(Next));
  return All;
}

} // namespace

bool isCode(const Instruction &I) {
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  return !isa<PHINode, BranchInst, GetElementPtrInst, MemIntrinsic>(I) &&
         !(Call && Call->isAssumeLikeIntrinsic());
}

bool usesVectors(const Instruction &I) {
  return I.getType()->isVectorTy() ||
         any_of(I.operand_values(),
                [](const Value *V) { return V->getType()->isVectorTy(); });
}

bool callsMathLibrary(const Instruction &I) {
  const auto *Call = dyn_cast<CallInst>(&I);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  if (!Callee || !Callee->isDeclaration() || usesVectors(I))
    return false;
  // The call of `sqrt` is left out, as it is only made for an error.
  static const Regex Slow(
      "^(llvm\\.)?(a?(sin|cos|tan)h?|sincos|atan2|exp(2|10|m1)?|log(2|10|1p)?|"
      "pow|cbrt|hypot|erfc?|[lt]gamma|fmod)([fl]?$|\\.)");
  return Slow.match(Callee->getName());
}

std::vector<Verdict> judgeLoops(const Function &F, const LoopInfo &Loops,
                                Journal &Notes) {
  // Our vectorizer may have been off. The loops that it makes have no start of
  // their own.
  for (const Loop *L : Loops.getLoopsInPreorder())
    if (L->getLocRange().getEnd() != L->getLocRange().getStart())
      Notes.entryFor(*L);
  return Judge(F, Notes).run();
}

const DILocation &userLineOf(const LoopCopy &Own, const Function &F,
                             const SourceText &Source) {
  const DILocation &Start = *Own.Source->Start;
  if (!Source.isInSystemHeader(Start))
    return Start;
  if (const DILocation *Found = Source.outsideSystemHeaders(Own.InlinedAt))
    return *Found;
  const DILocation *Only = nullptr;
  SetVector<const Function *> Callers;
  Callers.insert(&F);
  for (size_t Next = 0; Next < Callers.size(); ++Next)
    for (const User *U : Callers[Next]->users()) {
      const auto *Call = dyn_cast<CallBase>(U);
      if (!Call)
        continue;
      const DILocation *Found =
          Source.outsideSystemHeaders(Call->getDebugLoc());
      if (!Found)
        Callers.insert(Call->getFunction());
      else if (!Only)
        Only = Found;
      else if (Found->getLine() != Only->getLine() ||
               Found->getFile() != Only->getFile())
        return Start;
    }
  return Only ? *Only : Start;
}

} // namespace lanewise::report
