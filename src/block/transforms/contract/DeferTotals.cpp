#include "block/transforms/contract/DeferTotals.h"

#include "block/transforms/contract/Products.h"
#include "block/transforms/contract/Views.h"

#include "llvm/ADT/EquivalenceClasses.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

#include <cmath>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise::block {

namespace {

constexpr size_t MaxMembers = 600;

bool isFusedSum(const Value *V) {
  return match(V, m_CombineOr(m_Intrinsic<Intrinsic::fmuladd>(),
                              m_Intrinsic<Intrinsic::fma>()));
}

bool multiplies(const Instruction &I) {
  return isFusedSum(&I) ||
         is_contained<unsigned>(
             {Instruction::Mul, Instruction::Shl, Instruction::FMul},
             I.getOpcode());
}

double combine(const Instruction &I, double Left, double Right) {
  if (I.getOpcode() == Instruction::Shl)
    return Left * std::exp2(Right);
  return multiplies(I) ? Left * Right : Left + Right;
}

/// Defers totals that are all of one shape.
class Deferrer {
public:
  Deferrer(ArrayRef<Instruction *> Totals, const Ranges &Known, LoopInfo &Loops,
           const Target &Machine);

  bool run();

private:
  /// A value as the sum of what stays as it is, and of lanes that are yet to be
  /// added up. Either may be null.
  struct Parts {
    Value *Rest = nullptr, *Lanes = nullptr;
  };

  bool isLinear(const Use &Operand) const;
  bool isOpen(Value *V) const { return Open.contains(V); }
  /// Whether \p I adds a float that has no share of a total.
  bool addsRest(const Instruction &I) const {
    if (isFusedSum(&I))
      return !isOpen(I.getOperand(2));
    return is_contained<unsigned>({Instruction::FAdd, Instruction::FSub},
                                  I.getOpcode()) &&
           isOpen(I.getOperand(0)) != isOpen(I.getOperand(1));
  }
  bool findMembers();
  double boundOf(Value *V, bool OfLane, unsigned Depth = 0) const;
  bool closeWhatFails();
  bool closeWhatGainsNothing();
  Parts partsOf(Value *V) const {
    return isOpen(V) ? Split.lookup(V) : Parts{.Rest = V};
  }
  Parts split(IRBuilderBase &B, Instruction &I) const;
  Type *lanesFor(const Value *V) const {
    return typeOf(Own.Whole, V->getType()->getScalarType());
  }
  void rewrite();

  SetVector<Instruction *> Totals;
  Op Own;
  const Ranges &Known;
  LoopInfo &Loops;
  /// Whether there is room to carry the lanes round a loop, and whether they
  /// will be few enough to scale.
  bool MayCarry, MayScale;
  /// All that holds a share of a total. The users of those that are open are
  /// members too, and the others are where the lanes are added up.
  SetVector<Instruction *> Members;
  SmallPtrSet<const Value *, 16> Open, Closed;
  DenseMap<const Value *, Parts> Split;
};

Deferrer::Deferrer(ArrayRef<Instruction *> Given, const Ranges &Known,
                   LoopInfo &Loops, const Target &Machine)
    : Totals(from_range, Given), Own(Op::of(Given.front()).value()),
      Known(Known), Loops(Loops) {
  constexpr unsigned LongRow = 16;
  unsigned Registers =
      divideCeil(Own.Whole.size() * 32, Machine.registerBits());
  // Products of bytes will take a quarter of the lanes.
  bool Shrinks = all_of(Totals, [&](const Instruction *I) {
    unsigned Source = Known.sourceOf(I->getOperand(0));
    return Source == 8 || (Source == 16 && Machine.addsPairsOf(16));
  });
  unsigned Row = Own.Whole.only(Own.Along).size();
  MayCarry =
      Row == Own.Whole.size() ||
      (Shrinks && (Row == 4 || Registers / 4 <= Machine.registers() / 2 ||
                   (Row == 8 && Machine.addsByteTiles())));
  MayScale = MayCarry &&
             (Shrinks ? Row >= LongRow || Row == Own.Whole.size()
                      : Registers <= 2 && Known.hasNarrowSource(
                                              Given.front()->getOperand(0))) &&
             elementBits(Given.front()) == 32;
}

bool Deferrer::isLinear(const Use &Operand) const {
  const auto &I = *cast<Instruction>(Operand.getUser());
  switch (I.getOpcode()) {
  case Instruction::PHI:
    return MayCarry && !I.getParent()->isEHPad();
  case Instruction::Add:
  case Instruction::Sub:
    return true;
  case Instruction::Shl:
  case Instruction::Mul:
    return MayScale &&
           (I.getOpcode() == Instruction::Mul || Operand.getOperandNo() == 0);
  case Instruction::UIToFP:
  case Instruction::SIToFP:
    return MayScale && I.getType()->getScalarType()->isFloatTy() &&
           (isa<SIToFPInst>(I) || Known[Operand].isAllNonNegative());
  default:
    return (isFusedSum(&I) ||
            is_contained<unsigned>({Instruction::FAdd, Instruction::FSub,
                                    Instruction::FNeg, Instruction::FMul},
                                   I.getOpcode())) &&
           (Own.Loose != 0 || I.hasAllowReassoc());
  }
}

bool Deferrer::findMembers() {
  Members = Totals;
  Open.clear();
  for (size_t Next = 0; Next < Members.size() && Members.size() < MaxMembers;
       ++Next) {
    Instruction *I = Members[Next];
    if (Closed.contains(I) || I->use_empty() ||
        !all_of(I->uses(), [&](const Use &Some) { return isLinear(Some); }))
      continue;
    Open.insert(I);
    for (User *U : I->users())
      Members.insert(cast<Instruction>(U));
  }
  return Members.size() < MaxMembers;
}

/// Of the magnitude of the integer \p V, or of each of the parts that it is to
/// have, if nothing were to wrap round.
double Deferrer::boundOf(Value *V, bool OfLane, unsigned Depth) const {
  constexpr unsigned MaxDepth = 64;
  if (!isOpen(V))
    return magnitudeOf(Known[V]);
  auto &I = *cast<Instruction>(V);
  if (Totals.contains(&I))
    return (OfLane ? 1 : Own.Whole.only(Own.Along).size()) *
           magnitudeOf(Known[I.getOperand(0)]);
  if (isa<PHINode>(I) || Depth == MaxDepth || !I.hasOneUse())
    return INFINITY;
  double Left = boundOf(I.getOperand(0), OfLane, Depth + 1);
  double Right = boundOf(I.getOperand(1), OfLane, Depth + 1);
  if (!OfLane && I.hasNoSignedWrap() && std::max(Left, Right) <= INT32_MAX)
    return std::min<double>(INT32_MAX, combine(I, Left, Right));
  return combine(I, Left, Right);
}

/// Returns whether it has closed anything.
bool Deferrer::closeWhatFails() {
  size_t Before = Closed.size();
  for (Instruction *I : drop_begin(Members, Totals.size())) {
    auto Inputs = make_filter_range(I->operand_values(),
                                    [&](Value *V) { return isOpen(V); });
    bool IsHeaderPhi = isa<PHINode>(I) && Loops.isLoopHeader(I->getParent());
    // A conversion is linear only if nothing has wrapped round.
    bool Fails =
        (multiplies(*I) && isOpen(I->getOperand(0)) &&
         isOpen(I->getOperand(1))) ||
        (IsHeaderPhi && !isOpen(I)) ||
        (isa<CastInst>(I) &&
         !(std::max(boundOf(I->getOperand(0), /*OfLane=*/false),
                    boundOf(I->getOperand(0), /*OfLane=*/true)) <= INT32_MAX));
    // To add a number and take it away again is a way to round.
    Fails |= addsRest(*I) && any_of(Inputs, [&](Value *V) {
               return addsRest(*cast<Instruction>(V));
             });
    // An end that only passes one value on may as well come before that.
    bool IsIdle =
        !isOpen(I) && all_equal(to_vector(Inputs)) &&
        Loops.getLoopDepth(cast<Instruction>(*Inputs.begin())->getParent()) <=
            Loops.getLoopDepth(I->getParent());
    if (Fails || (IsIdle && (*Inputs.begin())->hasOneUser()))
      Closed.insert_range(to_vector(Inputs));
  }
  return Closed.size() != Before;
}

bool Deferrer::closeWhatGainsNothing() {
  constexpr double Trips = 8;
  EquivalenceClasses<Instruction *> Connected;
  for (Instruction *I : Members) {
    Connected.insert(I);
    if (isOpen(I))
      for (User *U : I->users())
        Connected.unionSets(I, cast<Instruction>(U));
  }
  DenseMap<Instruction *, double> Saved;
  for (Instruction *I : Members)
    Saved[Connected.getLeaderValue(I)] +=
        (Totals.contains(I) - !isOpen(I)) *
        std::pow(Trips, Loops.getLoopDepth(I->getParent()));
  size_t Before = Closed.size();
  for (Instruction *I : Totals)
    if (Saved[Connected.getLeaderValue(I)] <= 0)
      Closed.insert(I);
  return Closed.size() != Before;
}

Deferrer::Parts Deferrer::split(IRBuilderBase &B, Instruction &I) const {
  bool IsReal = I.getType()->isFPOrFPVectorTy();
  auto Both = [](const Parts &Of, auto Apply) {
    Value *Rest = Of.Rest ? Apply(Of.Rest, false) : nullptr;
    return Parts{.Rest = Rest,
                 .Lanes = Of.Lanes ? Apply(Of.Lanes, true) : nullptr};
  };
  auto Negated = [&](const Parts &Of) {
    return Both(Of, [&](Value *V, bool) {
      return IsReal ? B.CreateFNeg(V) : B.CreateNeg(V);
    });
  };
  auto Sum = [&](const Parts &X, const Parts &Y) {
    auto Add = [&](Value *Left, Value *Right) {
      if (!Left || !Right)
        return Left ? Left : Right;
      return IsReal ? B.CreateFAdd(Left, Right) : B.CreateAdd(Left, Right);
    };
    Value *Rest = Add(X.Rest, Y.Rest);
    return Parts{.Rest = Rest, .Lanes = Add(X.Lanes, Y.Lanes)};
  };
  Parts First = partsOf(I.getOperand(0));
  if (isa<CastInst>(I))
    return Both(First, [&](Value *V, bool) {
      return B.CreateSIToFP(V, V->getType()->getWithNewType(B.getFloatTy()));
    });
  if (isa<UnaryOperator>(I))
    return Negated(First);
  Parts Second = partsOf(I.getOperand(1));
  if (!multiplies(I))
    return Sum(First, is_contained<unsigned>(
                          {Instruction::Sub, Instruction::FSub}, I.getOpcode())
                          ? Negated(Second)
                          : Second);
  if (Second.Lanes)
    std::swap(First, Second);
  Parts Scaled = Both(First, [&](Value *V, bool InLanes) {
    View Scale{.Lanes = Second.Rest, .Own = Own.Whole.without(Own.Along)};
    return B.CreateBinOp(IsReal ? Instruction::FMul
                                : cast<BinaryOperator>(I).getOpcode(),
                         V, InLanes ? Scale.in(B, Own.Whole) : Scale.Lanes);
  });
  return isFusedSum(&I) ? Sum(Scaled, partsOf(I.getOperand(2))) : Scaled;
}

void Deferrer::rewrite() {
  FastMathFlags Fuses;
  Fuses.setAllowContract();
  SmallVector<std::pair<Instruction *, Value *>> Ends;
  SmallVector<PHINode *> Phis;
  for (BasicBlock *Block :
       ReversePostOrderTraversal(Totals.front()->getFunction()))
    for (Instruction &I : *Block) {
      if (!Members.contains(&I) || (Totals.contains(&I) && !isOpen(&I)))
        continue;
      IRBuilder<> B(&I);
      B.setFastMathFlags(Fuses);
      Parts Now;
      if (Totals.contains(&I)) {
        Now.Lanes = I.getOperand(0);
      } else if (auto *Phi = dyn_cast<PHINode>(&I)) {
        Now.Rest = B.CreatePHI(I.getType(), I.getNumOperands());
        Now.Lanes = B.CreatePHI(lanesFor(&I), I.getNumOperands());
        Phis.push_back(Phi);
        B.SetInsertPoint(Block, Block->getFirstInsertionPt());
      } else {
        Now = split(B, I);
      }
      Split[&I] = Now;
      if (isOpen(&I))
        continue;
      bool IsReal = I.getType()->isFPOrFPVectorTy();
      Op Reduction = Own;
      Reduction.Function = IsReal ? "fadd" : "add";
      Reduction.Loose |= IsReal;
      B.SetCurrentDebugLocation(Totals.front()->getDebugLoc());
      Value *Total = Reduction.create(B, I.getType(), Now.Lanes);
      if (Now.Rest)
        Total = IsReal ? B.CreateFAdd(Now.Rest, Total)
                       : B.CreateAdd(Now.Rest, Total);
      Ends.emplace_back(&I, Total);
    }
  for (PHINode *Phi : Phis)
    for (auto [Incoming, From] : zip(Phi->incoming_values(), Phi->blocks()))
      for (Value *Parts::*Part : {&Parts::Rest, &Parts::Lanes}) {
        auto *New = cast<PHINode>(Split[Phi].*Part);
        Value *Given = partsOf(Incoming).*Part;
        New->addIncoming(Given ? Given : nothingAdded(New->getType()), From);
      }
  for (auto [Old, New] : Ends)
    Old->replaceAllUsesWith(New);
  for (Instruction *I : Members)
    if (Split.contains(I)) {
      I->replaceAllUsesWith(PoisonValue::get(I->getType()));
      I->eraseFromParent();
    }
}

bool Deferrer::run() {
  do {
    if (!findMembers())
      return false;
  } while (closeWhatFails() || closeWhatGainsNothing());
  if (Open.empty())
    return false;
  rewrite();
  return true;
}

} // namespace

bool deferTotals(Function &F, FunctionAnalysisManager &AM,
                 const Target &Machine) {
  MapVector<const Value *, SmallVector<Instruction *>> ByShape;
  for (Instruction &I : instructions(F))
    // The sum of a whole inner loop is too seldom taken to be worth a register.
    if (std::optional<Op> Own = Op::of(&I);
        Own && Own->Is == Opcode::Reduce && Own->Function == "add" &&
        !isa<PHINode>(I.getOperand(0)) && I.getOperand(0)->hasOneUse())
      ByShape[cast<CallInst>(I).getCalledOperand()].push_back(&I);
  bool Changed = false;
  auto Defer = [&](const auto &Entry) {
    ArrayRef<Instruction *> Totals = Entry.second;
    LoopInfo &Loops = AM.getResult<LoopAnalysis>(F);
    for (Instruction *Total : Totals)
      if (Loop *L = Loops.getLoopFor(Total->getParent()))
        Changed |= formLCSSARecursively(*L->getOutermostLoop(),
                                        AM.getResult<DominatorTreeAnalysis>(F),
                                        &Loops, nullptr);
    Ranges Known(F);
    return Deferrer(Totals, Known, Loops, Machine).run();
  };
  // Totals of one shape may stand in the way of those of another.
  for (size_t Before = 0;
       std::exchange(Before, ByShape.size()) != ByShape.size();) {
    ByShape.remove_if(Defer);
    Changed |= ByShape.size() != Before;
  }
  return Changed;
}

} // namespace lanewise::block
