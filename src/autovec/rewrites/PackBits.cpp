#include "autovec/rewrites/PackBits.h"

#include "analysis/Instructions.h"
#include "autovec/LoopID.h"
#include "autovec/Notes.h"
#include "autovec/Pass.h"
#include "autovec/nests/Facts.h"
#include "autovec/rewrites/Alike.h"
#include "support/Sanitizers.h"
#include "support/Vectors.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise::autovec {

namespace {

constexpr unsigned FewestBits = 8;

/// A value that is 0 or 1, and the bit that it becomes.
struct Flag {
  Value *Set;
  unsigned Bit;
};

/// \p V without its extensions, if it is 0 or 1. Otherwise null.
Value *asFlag(Value *V, const DataLayout &DL) {
  match(V, m_ZExt(m_Value(V)));
  if (computeKnownBits(V, DL).countMaxActiveBits() <= 1)
    return V;
  return nullptr;
}

/// Adds the terms of \p V, moved up by \p Shift, that lie below bit \p Bits.
bool collect(Value *V, unsigned Shift, unsigned Bits, const DataLayout &DL,
             SmallVectorImpl<Flag> &Flags) {
  Value *X = nullptr;
  Value *Y = nullptr;
  const APInt *Figure = nullptr;
  Bits = std::min(Bits, Shift + V->getType()->getIntegerBitWidth());
  if (Flags.size() > Bits + 64 || Shift >= Bits)
    return false;
  if (Value *Set = asFlag(V, DL)) {
    Flags.push_back({.Set = Set, .Bit = Shift});
    return true;
  }
  if (match(V, m_Select(m_Value(X), m_Power2(Figure), m_Zero()))) {
    Flags.push_back({.Set = X, .Bit = Shift + Figure->logBase2()});
    return Flags.back().Bit < Bits;
  }
  auto Inner = [&](Value *Part, unsigned By) {
    return (Part->hasOneUse() || asFlag(Part, DL)) &&
           collect(Part, Shift + By, Bits, DL, Flags);
  };
  if (match(V, m_Shl(m_Value(X), m_APInt(Figure))))
    return Inner(X, Figure->getLimitedValue(64));
  if (match(V, m_ZExt(m_Value(X))))
    return Inner(X, 0);
  return match(V, m_CombineOr(m_Or(m_Value(X), m_Value(Y)),
                              m_Add(m_Value(X), m_Value(Y)))) &&
         Inner(X, 0) && Inner(Y, 0);
}

/// Computes a flag for several elements at once.
class FlagWidener {
public:
  /// \p AddressOf gives the first element for a load.
  FlagWidener(IRBuilderBase &B, unsigned Lanes,
              function_ref<bool(Instruction &)> Varies,
              function_ref<Value *(LoadInst &)> AddressOf)
      : B(B), Lanes(Lanes), Varies(Varies), AddressOf(AddressOf) {}

  /// The flags as an integer, with the first element lowest unless \p Reversed.
  Value *bitsOf(Value *Set, bool Reversed) {
    Value *Mask = B.CreateIsNotNull(widen(Set));
    return B.CreateBitCast(Reversed ? B.CreateVectorReverse(Mask) : Mask,
                           B.getIntNTy(Lanes));
  }

private:
  Value *widen(Value *V);

  IRBuilderBase &B;
  unsigned Lanes;
  function_ref<bool(Instruction &)> Varies;
  function_ref<Value *(LoadInst &)> AddressOf;
  DenseMap<Value *, Value *> Known;
};

bool hasVectorForm(const Instruction &I) {
  return isLaneAccess(I) ||
         (isLaneType(I.getType()) && !I.isIntDivRem() &&
          (isa<BinaryOperator, UnaryOperator, CastInst, CmpInst, SelectInst>(
               I) ||
           match(&I, m_FAbs(m_Value()))));
}

Value *FlagWidener::widen(Value *V) {
  if (Value *Found = Known.lookup(V))
    return Found;
  auto *I = dyn_cast<Instruction>(V);
  Type *Ty = FixedVectorType::get(V->getType(), Lanes);
  Value *Result = nullptr;
  if (!I || !Varies(*I)) {
    Result = B.CreateVectorSplat(Lanes, V);
  } else if (auto *Load = dyn_cast<LoadInst>(I)) {
    Result = B.CreateAlignedLoad(
        Ty, AddressOf(*Load),
        commonAlignment(Load->getAlign(), elementBits(Load) / 8));
  } else {
    Result = repeatOn(
        B, *I,
        map_to_vector(inputsOf(*I), [&](Value *In) { return widen(In); }), Ty);
    if (auto *Wide = dyn_cast<Instruction>(Result))
      Wide->dropPoisonGeneratingAnnotations();
  }
  return Known[V] = Result;
}

/// What takes the place of \p Word if it is all made of alike flags, or null.
Value *packTerms(Instruction &Word, ScalarEvolution &SE) {
  SmallVector<Flag, 16> Flags;
  if (!collect(&Word, 0, UINT_MAX - 128, Word.getDataLayout(), Flags) ||
      Flags.size() < FewestBits || !has_single_bit(Flags.size()))
    return nullptr;
  std::ranges::sort(Flags, {}, &Flag::Bit);
  for (auto [Index, Own] : enumerate(Flags))
    if (Own.Bit != Flags.front().Bit + Index)
      return nullptr;
  bool Reversed = !Alike(SE, 1)(Flags[0].Set, Flags[1].Set);
  unsigned Lowest = Flags.front().Bit;
  if (Reversed)
    std::ranges::reverse(Flags);
  Alike First(SE, 1);
  First(Flags[0].Set, Flags[1].Set);
  Instruction *Earliest = &Word;
  for (unsigned Index : seq<unsigned>(1, Flags.size())) {
    Alike Same(SE, Index);
    if (!Same(Flags[0].Set, Flags[Index].Set) ||
        Same.Matched.size() != First.Matched.size())
      return nullptr;
    for (auto [Early, Late] : Same.Matched)
      for (Instruction *I : {Early, Late}) {
        if (!hasVectorForm(*I) || I->getParent() != Word.getParent() ||
            !First.Matched.contains(Early) || Same.Shared.contains(Early))
          return nullptr;
        if (isa<LoadInst>(I) && I->comesBefore(Earliest))
          Earliest = I;
      }
  }
  if (Earliest == &Word ||
      any_of(make_range(Earliest->getIterator(), Word.getIterator()),
             [](const Instruction &I) {
               return I.mayWriteToMemory() && !isHint(I);
             }))
    return nullptr;
  IRBuilder<> B(&Word);
  Value *Bits = FlagWidener(
                    B, Flags.size(),
                    [&](Instruction &I) { return First.Matched.contains(&I); },
                    [](LoadInst &Load) { return Load.getPointerOperand(); })
                    .bitsOf(Flags[0].Set, Reversed);
  return B.CreateShl(B.CreateZExt(Bits, Word.getType()), Lowest);
}

/// Whether \p V is computed in \p L from one element of each of some arrays.
bool isOfElements(Value *V, const Loop &L, ScalarEvolution &SE,
                  unsigned Depth = 0) {
  if (L.isLoopInvariant(V))
    return true;
  auto &I = *cast<Instruction>(V);
  if (!hasVectorForm(I) || Depth > MaxAnalysisRecursionDepth)
    return false;
  if (!isa<LoadInst>(I))
    return all_of(inputsOf(I), [&](Value *In) {
      return isOfElements(In, L, SE, Depth + 1);
    });
  const auto *Address = dyn_cast<SCEVAddRecExpr>(SE.getSCEV(I.getOperand(0)));
  return Address && Address->getLoop() == &L &&
         isComputableAhead(Address->getStart(), L, SE) &&
         Address->getStepRecurrence(SE) ==
             SE.getStoreSizeOfExpr(Address->getOperand(1)->getType(),
                                   I.getType());
}

/// The same for the word that \p Carried is built up in, by a loop of one block
/// that does nothing else.
Value *packLoop(PHINode &Carried, const Loop &L, ScalarEvolution &SE) {
  unsigned Lanes = SE.getSmallConstantTripCount(&L);
  Type *Ty = Carried.getType();
  if (!Ty->isIntegerTy() || Lanes < FewestBits || !has_single_bit(Lanes) ||
      Lanes > std::min(64U, Ty->getIntegerBitWidth()))
    return nullptr;
  Value *Next = Carried.getIncomingValueForBlock(L.getHeader());
  Value *Start = Carried.getIncomingValueForBlock(L.getLoopPredecessor());
  Value *Set = nullptr;
  Value *Bit = nullptr;
  auto Power = m_ZExtOrSelf(m_Shl(m_One(), m_Value(Bit)));
  auto Term = m_CombineOr(m_ZExtOrSelf(m_Shl(m_Value(Set), m_Value(Bit))),
                          m_Select(m_Value(Set), Power, m_Zero()));
  bool Reversed =
      match(Next, m_c_Or(m_Shl(m_Specific(&Carried), m_One()), m_Value(Set)));
  if (!Reversed && !match(Next, m_c_Or(m_Specific(&Carried), Term)))
    return nullptr;
  if (!Reversed) {
    const auto *Place = dyn_cast<SCEVAddRecExpr>(SE.getSCEV(Bit));
    if (!Place || Place->getLoop() != &L || Lanes > elementBits(Bit))
      return nullptr;
    Reversed = Place->getStepRecurrence(SE)->isAllOnesValue();
    if ((!Reversed && !Place->getStepRecurrence(SE)->isOne()) ||
        Place->getStart() !=
            SE.getConstant(Bit->getType(), Reversed ? Lanes - 1 : 0))
      return nullptr;
  }
  Set = asFlag(Set, Carried.getDataLayout());
  if (!Set || !isOfElements(Set, L, SE))
    return nullptr;
  IRBuilder<> B(L.getLoopPreheader()->getTerminator());
  SCEVExpander Expander(SE, "", /*PreserveLCSSA=*/false);
  auto FirstOf = [&](LoadInst &Load) {
    return Expander.expandCodeFor(
        cast<SCEVAddRecExpr>(SE.getSCEV(Load.getPointerOperand()))->getStart(),
        Load.getPointerOperandType(), B.GetInsertPoint());
  };
  Value *Bits =
      FlagWidener(
          B, Lanes, [&](Instruction &I) { return L.contains(&I); }, FirstOf)
          .bitsOf(Set, Reversed);
  if (!Bit)
    Start = Lanes == elementBits(Start) ? Constant::getNullValue(Ty)
                                        : B.CreateShl(Start, Lanes);
  return B.CreateOr(B.CreateZExt(Bits, Ty), Start);
}

bool mayPack(const Loop &L) {
  return L.getNumBlocks() == 1 && L.getLoopPreheader() &&
         !isSpokenFor(L.getLoopID()) &&
         none_of(*L.getHeader(), [](const Instruction &I) {
           return I.mayHaveSideEffects() && !isHint(I);
         });
}

} // namespace

bool packBits(Function &F, FunctionAnalysisManager &AM, const Target &Machine,
              const Options &Opts) {
  auto Joins = [](const Value *V) {
    return V->getType()->isIntegerTy() && elementBits(V) >= FewestBits &&
           match(V, m_Or(m_Value(), m_Value()));
  };
  if (checksAccesses(F) || none_of(make_pointer_range(instructions(F)), Joins))
    return false;
  Analyses With(F, AM);
  SmallVector<std::pair<Instruction *, Value *>> Packed;
  for (Loop *L : With.Loops.getLoopsInPreorder())
    for (PHINode &Phi : L->getHeader()->phis())
      if (Value *Word =
              mayPack(*L) ? packLoop(Phi, *L, With.Evolution) : nullptr)
        Packed.emplace_back(
            cast<Instruction>(Phi.getIncomingValueForBlock(L->getHeader())),
            Word);
  size_t InLoops = Packed.size();
  for (Instruction &I : instructions(F))
    if (Value *Word =
            Joins(&I) && With.Dominators.isReachableFromEntry(I.getParent()) &&
                    !(I.hasOneUse() && Joins(I.user_back()))
                ? packTerms(I, With.Evolution)
                : nullptr)
      Packed.emplace_back(&I, Word);
  for (auto [Index, Own] : enumerate(Packed)) {
    auto [Old, New] = Own;
    if (!Opts.Selected.allows(F, Old->getDebugLoc()))
      continue;
    notePacked(F, Old->getDebugLoc());
    AM.getResult<OptimizationRemarkEmitterAnalysis>(F).emit([&] {
      return OptimizationRemark(AutomaticRemarks, "BitsPacked", Old)
             << "packed flags into bits by one vector comparison";
    });
    Old->replaceUsesWithIf(New, [&](const Use &U) {
      return Index >= InLoops ||
             cast<Instruction>(U.getUser())->getParent() != Old->getParent();
    });
  }
  if (Packed.empty())
    return false;
  Machine.reserveRegisters(F);
  return true;
}

} // namespace lanewise::autovec
