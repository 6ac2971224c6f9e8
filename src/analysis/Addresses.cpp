#include "analysis/Addresses.h"

#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ScalarEvolutionPatternMatch.h"
#include "llvm/IR/PatternMatch.h"
#include <cmath>

using namespace llvm;

namespace lanewise {

using namespace PatternMatch;

bool isUsableCount(const SCEV *Count) {
  return !isa<SCEVCouldNotCompute>(Count) &&
         Count->getType()->getScalarSizeInBits() <= 64;
}

namespace {

constexpr unsigned MaxOptions = 8;
/// The widest range of an index that is taken for a table.
constexpr unsigned MaxTableBits = 24;

/// A value that never falls, and is at most `First + Slack + Rise * i`.
struct Slope {
  const SCEV *First;
  double Rise = 0;
  double Slack = 0;
};

class AddressFinder {
public:
  AddressFinder(const Loop &L, const Recurrences &Carried, ScalarEvolution &SE,
                const LoopInfo &Loops)
      : L(L), Carried(Carried), SE(SE), Loops(Loops) {}

  void addBounds();
  void add(Instruction &I);

  std::optional<Linear> tryDecompose(const SCEV *S, const BasicBlock *At);

  Addresses Found;

private:
  Type *offsetType() const {
    return SE.getDataLayout().getIndexType(SE.getContext(), 0);
  }
  std::optional<Linear> decompose(const SCEV *S, const BasicBlock *At);
  std::optional<Linear> decomposeCast(const SCEVCastExpr &Cast,
                                      const BasicBlock *At);
  bool addOptions(const Access &Model, const SCEV *Address);
  const SCEV *firstElement(Value *Address, const Instruction &Step,
                           const SCEV *Start, int64_t Size,
                           Value *&Position) const;
  bool makePacked(Access &A) const;
  std::optional<Slope> slopeOf(const SCEV *S, const BasicBlock *At);
  bool makeTrailing(Access &A, const SCEV *Address);
  void makeBounded(Access &A, const SCEV *Address);

  const Loop &L;
  const Recurrences &Carried;
  ScalarEvolution &SE;
  const LoopInfo &Loops;
  /// Zero extensions that are sign extensions wherever the access runs. A guard
  /// often skips it in the iterations where they are not.
  SmallPtrSet<const SCEV *, 2> NonNegative;
};

template <typename Fn> Linear mapStrides(Linear Form, Fn Apply) {
  Form.Stride = Apply(Form.Stride);
  for (Linear::Term &T : Form.Terms)
    T.Stride = Apply(T.Stride);
  return Form;
}

std::optional<Linear> AddressFinder::decomposeCast(const SCEVCastExpr &Cast,
                                                   const BasicBlock *At) {
  Type *To = Cast.getType();
  const SCEV *Operand = Cast.getOperand();
  if (isa<SCEVPtrToIntExpr>(Cast) || !Operand->getType()->isIntegerTy())
    return std::nullopt;
  std::optional<Linear> Narrow = decompose(Operand, At);
  if (!Narrow)
    return std::nullopt;
  Linear Form = mapStrides(*Narrow, [&](const SCEV *S) {
    return SE.getTruncateOrSignExtend(S, To);
  });
  bool Signed = isa<SCEVSignExtendExpr>(Cast) || NonNegative.contains(&Cast);
  Form.Base = Signed ? SE.getSignExtendExpr(Form.Base, To)
                     : SE.getTruncateOrZeroExtend(Form.Base, To);
  if (isa<SCEVTruncateExpr>(Cast))
    return Form;

  // Few bits mean a ring buffer, which does wrap round.
  Assumption Fits{.Value = Form,
                  .Bits = Operand->getType()->getIntegerBitWidth(),
                  .Signed = Signed};
  if (!To->isIntegerTy(64) || Fits.Bits < 31 || Fits.Bits > 32)
    return std::nullopt;
  if (any_of(Form.Terms, [&](const Linear::Term &T) {
        return !Found.InnerBounds.contains(T.Inner);
      }))
    return std::nullopt;
  if (!is_contained(Found.Assumptions, Fits))
    Found.Assumptions.push_back(Fits);
  return Form;
}

std::optional<Linear> AddressFinder::decompose(const SCEV *S,
                                               const BasicBlock *At) {
  const SCEV *Zero = SE.getZero(SE.getEffectiveSCEVType(S->getType()));
  if (SE.isLoopInvariant(S, &L))
    return Linear{.Base = S, .Stride = Zero};
  if (const auto *Cast = dyn_cast<SCEVCastExpr>(S))
    return decomposeCast(*Cast, At);

  if (const auto *Even = dyn_cast<SCEVAddRecExpr>(S)) {
    const SCEV *Step = Even->getStepRecurrence(SE);
    std::optional<Linear> Form = Even->isAffine() &&
                                         Even->getLoop()->contains(At) &&
                                         SE.isLoopInvariant(Step, &L)
                                     ? decompose(Even->getStart(), At)
                                     : std::nullopt;
    if (Form && Even->getLoop() == &L)
      Form->Stride = Step;
    else if (Form)
      Form->Terms.push_back({.Inner = Even->getLoop(), .Stride = Step});
    return Form;
  }
  if (isa<SCEVAddExpr>(S)) {
    Linear Sum{.Base = Zero, .Stride = Zero};
    for (const SCEV *Operand : S->operands()) {
      std::optional<Linear> Part = decompose(Operand, At);
      if (!Part)
        return std::nullopt;
      Sum.Base = SE.getAddExpr(Sum.Base, Part->Base);
      Sum.Stride = SE.getAddExpr(Sum.Stride, Part->Stride);
      append_range(Sum.Terms, Part->Terms);
    }
    return Sum;
  }
  if (isa<SCEVMulExpr>(S)) {
    SmallVector<const SCEV *> Factors(S->operands());
    auto Varies = [&](const SCEV *Factor) {
      return !SE.isLoopInvariant(Factor, &L);
    };
    const auto *Varying = find_if(Factors, Varies);
    std::optional<Linear> Form =
        count_if(Factors, Varies) == 1 ? decompose(*Varying, At) : std::nullopt;
    if (!Form)
      return std::nullopt;
    Factors.erase(Varying);
    const SCEV *Scale = SE.getMulExpr(Factors);
    Form->Base = SE.getMulExpr(Form->Base, Scale);
    return mapStrides(*Form, [&](const SCEV *Stride) {
      return SE.getMulExpr(Stride, Scale);
    });
  }
  return std::nullopt;
}

/// Leaves no assumption behind if it fails.
std::optional<Linear> AddressFinder::tryDecompose(const SCEV *S,
                                                  const BasicBlock *At) {
  size_t Before = Found.Assumptions.size();
  std::optional<Linear> Form = decompose(S, At);
  if (!Form)
    Found.Assumptions.truncate(Before);
  return Form;
}

void AddressFinder::addBounds() {
  for (const Loop *Inner : loopsInside(L)) {
    const SCEV *Most = SE.getConstantMaxBackedgeTakenCount(Inner);
    const SCEV *Count = SE.getSymbolicMaxBackedgeTakenCount(Inner);
    if (!isUsableCount(Count))
      continue;
    if (isa<SCEVCouldNotCompute>(SE.getBackedgeTakenCount(Inner)) &&
        !SE.isKnownNonNegative(SE.applyLoopGuards(Count, Inner)))
      Found.MaybeUnlimited.insert(Inner);
    // Where the inner loop is skipped, its count may well come out as -1.
    Type *Wide = Type::getInt64Ty(SE.getContext());
    Count = isa<SCEVConstant>(Most) && SE.isKnownNonNegative(Most)
                ? SE.getNoopOrSignExtend(Count, Wide)
                : SE.getNoopOrZeroExtend(Count, Wide);
    std::optional<Linear> Form = tryDecompose(Count, Inner->getHeader());
    if (Form && all_of(Form->Terms, [&](const Linear::Term &T) {
          return Found.InnerBounds.contains(T.Inner);
        }))
      Found.InnerBounds[Inner] = *Form;
  }
}

/// Adds an access for each address that a choice in \p Address can give.
bool AddressFinder::addOptions(const Access &Model, const SCEV *Address) {
  Instruction *Choice = nullptr;
  SCEVExprContains(Address, [&](const SCEV *Part) {
    const auto *Opaque = dyn_cast<SCEVUnknown>(Part);
    if (Opaque && !optionsOf(Opaque->getValue(), L, Loops).empty())
      Choice = cast<Instruction>(Opaque->getValue());
    return Choice != nullptr;
  });
  if (!Choice || Loops.getLoopFor(Model.Inst->getParent()) !=
                     Loops.getLoopFor(Choice->getParent()))
    return false;

  SmallVector<Access> Options;
  size_t Before = Found.Assumptions.size();
  SmallVector<Value *> Pending{Choice};
  for (unsigned Visited = 0; !Pending.empty(); ++Visited) {
    Value *Next = Pending.pop_back_val();
    SmallVector<Value *, 4> Nested = optionsOf(Next, L, Loops);
    append_range(Pending, reverse(Nested));
    ValueToSCEVMapTy Chosen{{Choice, SE.getSCEV(Next)}};
    const SCEV *Option = SCEVParameterRewriter::rewrite(Address, SE, Chosen);
    std::optional<Linear> Form =
        Nested.empty() ? decompose(Option, Model.Inst->getParent())
                       : std::nullopt;
    if (Visited > 2 * MaxOptions || (Nested.empty() && !Form)) {
      Found.Assumptions.truncate(Before);
      return false;
    }
    if (!Form)
      continue;
    Access &A = Options.emplace_back(Model);
    A.Is = Access::Kind::Exact;
    A.Form = *Form;
    A.Object = SE.getPointerBase(Option);
    A.Choice = Choice;
  }
  append_range(Found.Accesses, Options);
  return true;
}

/// The step of \p R, if it is taken in \p Block and nowhere else.
Instruction *onlyStepIn(const Recurrence &R, BasicBlock *Block) {
  auto *Merge = dyn_cast_or_null<PHINode>(R.Next);
  if (R.Is != Recurrence::Kind::Scan || R.Store || R.Chain.size() != 3 ||
      !Merge || Block->getSingleSuccessor() != Merge->getParent())
    return nullptr;
  Instruction *Step = R.Chain[2];
  return Step->getParent() == Block &&
                 Merge->getIncomingValueForBlock(Block) == Step
             ? Step
             : nullptr;
}

/// The Boolean by which \p R steps over \p Size bytes in each iteration, or
/// null.
Value *stepCondition(const Recurrence &R, int64_t Size) {
  if (R.Is != Recurrence::Kind::Scan || R.Store || R.Chain.size() != 2)
    return nullptr;
  Value *Moves = nullptr;
  auto *Step = dyn_cast<GetElementPtrInst>(R.Next);
  bool Matches = Step ? Step->getNumIndices() == 1 &&
                            Step->getDataLayout().getTypeAllocSize(
                                Step->getSourceElementType()) ==
                                static_cast<uint64_t>(Size) &&
                            match(Step->getOperand(1), m_ZExt(m_Value(Moves)))
                      : match(R.Next, m_c_Add(m_Specific(R.Current),
                                              m_ZExt(m_Value(Moves))));
  return Matches && Moves->getType()->isIntegerTy(1) ? Moves : nullptr;
}

/// The address of `array[cursor]` before the loop, if \p Address is that and
/// \p Step adds at most 1 without wrapping round. Sets \p Position to what
/// indexes it.
const SCEV *AddressFinder::firstElement(Value *Address, const Instruction &Step,
                                        const SCEV *Start, int64_t Size,
                                        Value *&Position) const {
  auto *Element = dyn_cast<GetElementPtrInst>(Address);
  if (!Element || Element->getNumIndices() != 1 ||
      !L.isLoopInvariant(Element->getPointerOperand()) ||
      SE.getDataLayout().getTypeAllocSize(Element->getSourceElementType()) !=
          static_cast<uint64_t>(Size))
    return nullptr;
  Position = Element->getOperand(1);
  bool Signed = !isa<ZExtInst>(Position);
  match(Position, m_ZExtOrSExt(m_Value(Position)));
  unsigned Bits = Step.getType()->getIntegerBitWidth();
  // No more than 2^31 iterations are vectorized.
  bool NoWrap =
      Signed ? Step.hasNoSignedWrap()
             : Step.hasNoUnsignedWrap() || (Bits == 32 && Start->isZero());
  Type *Wide = offsetType();
  if (Bits > Wide->getIntegerBitWidth() || (Step.getType() != Wide && !NoWrap))
    return nullptr;
  Start = Signed ? SE.getNoopOrSignExtend(Start, Wide)
                 : SE.getNoopOrZeroExtend(Start, Wide);
  return SE.getAddExpr(SE.getSCEV(Element->getPointerOperand()),
                       SE.getMulExpr(Start, SE.getConstant(Wide, Size)));
}

bool AddressFinder::makePacked(Access &A) const {
  int64_t Size = A.High;
  // A packed access would step over the padding of a type such as i24.
  if (!has_single_bit(static_cast<uint64_t>(Size)))
    return false;
  for (const Recurrence &R : Carried.Carried) {
    BasicBlock *Block = A.Inst->getParent();
    Instruction *Step = onlyStepIn(R, Block);
    Value *Kept =
        A.writes() && L.getNumBlocks() == 1 ? stepCondition(R, Size) : nullptr;
    if (Kept)
      Step = cast<Instruction>(R.Next);
    else if (!Step || !(match(Step, m_Add(m_Value(), m_One())) ||
                        match(Step, m_PtrAdd(m_Value(), m_SpecificInt(Size)))))
      continue;
    Value *Position = getLoadStorePointerOperand(A.Inst);
    const SCEV *Start =
        SE.getSCEV(cast<PHINode>(R.Current)->getIncomingValueForBlock(
            L.getLoopPredecessor()));
    if (!Step->getType()->isPointerTy())
      Start = firstElement(Position, *Step, Start, Size, Position);
    if (!Start || (Position != R.Current && (Kept || Position != Step)))
      continue;
    const SCEV *Stride = SE.getConstant(offsetType(), Size);
    A.Is = Access::Kind::Packed;
    A.Form = {.Base = Position == Step ? SE.getAddExpr(Start, Stride) : Start,
              .Stride = Stride};
    A.Object = SE.getPointerBase(Start);
    A.Cursor = &R;
    A.Kept = Kept;
    return true;
  }
  return false;
}

std::optional<Slope> AddressFinder::slopeOf(const SCEV *S,
                                            const BasicBlock *At) {
  if (SE.isLoopInvariant(S, &L))
    return Slope{S};
  Type *Wide = offsetType();
  const APInt *Figure = nullptr;
  const SCEV *Part = nullptr;
  using namespace SCEVPatternMatch;
  if (match(S, m_scev_UDiv(m_SCEV(Part), m_scev_APInt(Figure)))) {
    // It must not wrap round, which the extension of a narrow one is checked
    // for.
    const auto *Even = dyn_cast<SCEVAddRecExpr>(Part);
    std::optional<Linear> Form =
        Part->getType() != Wide || (Even && Even->hasNoUnsignedWrap())
            ? decompose(SE.getNoopOrZeroExtend(Part, Wide), At)
            : std::nullopt;
    int64_t Step = Form ? constantStride(*Form).value_or(-1) : -1;
    if (!Form || Step < 0 || !Form->Terms.empty() || Figure->isZero())
      return std::nullopt;
    return Slope{
        .First = SE.getUDivExpr(SE.getTruncateOrNoop(Form->Base, S->getType()),
                                SE.getConstant(*Figure)),
        .Rise = static_cast<double>(Step) / Figure->roundToDouble(),
        .Slack = 1};
  }
  if (match(S, m_scev_ZExt(m_SCEV(Part))) && isa<SCEVUDivExpr>(Part)) {
    std::optional<Slope> Narrow = slopeOf(Part, At);
    if (Narrow)
      Narrow->First = SE.getZeroExtendExpr(Narrow->First, S->getType());
    return Narrow;
  }
  if (match(S, m_scev_Mul(m_scev_APInt(Figure), m_SCEV(Part))) &&
      Figure->isIntN(16)) {
    std::optional<Slope> Own = slopeOf(Part, At);
    if (!Own)
      return std::nullopt;
    return Slope{.First = SE.getMulExpr(Own->First, SE.getConstant(*Figure)),
                 .Rise = Own->Rise * Figure->roundToDouble(),
                 .Slack = Own->Slack * Figure->roundToDouble()};
  }
  if (!isa<SCEVAddExpr>(S))
    return std::nullopt;
  Slope Sum{SE.getZero(Wide)};
  for (const SCEV *Term : S->operands()) {
    std::optional<Slope> Own = slopeOf(Term, At);
    if (!Own)
      return std::nullopt;
    Sum = {.First = SE.getAddExpr(Sum.First, Own->First),
           .Rise = Sum.Rise + Own->Rise,
           .Slack = Sum.Slack + Own->Slack};
  }
  return Sum;
}

bool AddressFinder::makeTrailing(Access &A, const SCEV *Address) {
  constexpr double Steepest = 1 << 20;
  size_t Before = Found.Assumptions.size();
  std::optional<Slope> Own = slopeOf(Address, A.Inst->getParent());
  if (!Own || Own->Rise + Own->Slack > Steepest) {
    Found.Assumptions.truncate(Before);
    return false;
  }
  A.Is = Access::Kind::Trailing;
  A.Form = {.Base = Own->First,
            .Stride = SE.getConstant(offsetType(),
                                     std::lround(std::ceil(Own->Rise)))};
  A.High += std::lround(Own->Slack);
  return true;
}

void AddressFinder::makeBounded(Access &A, const SCEV *Address) {
  if (!isa<SCEVAddExpr>(Address))
    return;
  SmallVector<const SCEV *> Fixed;
  SmallVector<const SCEV *> Varying;
  for (const SCEV *Part : Address->operands())
    (SE.isLoopInvariant(Part, &L) ? Fixed : Varying).push_back(Part);
  const SCEV *Index = SE.getAddExpr(Varying);
  if (Index->getType()->isPointerTy() ||
      SE.getSignedRange(Index).getMinSignedBits() > MaxTableBits)
    return;
  A.Is = Access::Kind::Bounded;
  A.Form = {.Base = SE.getAddExpr(Fixed),
            .Stride = SE.getZero(Index->getType())};
  A.Low = SE.getSignedRangeMin(Index).getSExtValue();
  A.High += SE.getSignedRangeMax(Index).getSExtValue();
}

void AddressFinder::add(Instruction &I) {
  const SCEV *Address = SE.getSCEV(getLoadStorePointerOperand(&I));
  Access A{.Inst = &I,
           .High = static_cast<int64_t>(
               SE.getDataLayout().getTypeStoreSize(getLoadStoreType(&I))),
           .Object = SE.getPointerBase(Address)};
  NonNegative.clear();
  for (auto *Element =
           dyn_cast<GetElementPtrInst>(getLoadStorePointerOperand(&I));
       Element;
       Element = dyn_cast<GetElementPtrInst>(Element->getPointerOperand()))
    for (Value *Index : Element->indices())
      if (match(Index, m_NNegZExt(m_Value())) &&
          isa<SCEVZeroExtendExpr>(SE.getSCEV(Index)))
        NonNegative.insert(SE.getSCEV(Index));

  if (std::optional<Linear> Form = tryDecompose(Address, I.getParent())) {
    A.Is = Access::Kind::Exact;
    A.Form = *Form;
  } else if (addOptions(A, Address)) {
    return;
  } else if (!makePacked(A) && !makeTrailing(A, Address)) {
    makeBounded(A, Address);
  }
  Found.Accesses.push_back(A);
}

} // namespace

SmallVector<Value *, 4> optionsOf(Value *V, const Loop &L,
                                  const LoopInfo &Loops) {
  auto *I = dyn_cast<Instruction>(V);
  if (!I || !L.contains(I))
    return {};
  if (isa<SelectInst>(I))
    return {I->getOperand(1), I->getOperand(2)};
  if (auto *Merge = dyn_cast<PHINode>(I)) {
    const Loop *Own = Loops.getLoopFor(I->getParent());
    // The header's phis and an inner loop's results are no choices.
    if (Own->getHeader() == I->getParent() ||
        any_of(Merge->blocks(),
               [&](BasicBlock *From) { return Loops.getLoopFor(From) != Own; }))
      return {};
    return SetVector<Value *, SmallVector<Value *, 4>>(from_range,
                                                       Merge->operand_values())
        .takeVector();
  }

  auto *Entry = isa<LoadInst>(I) ? dyn_cast<GetElementPtrInst>(I->getOperand(0))
                                 : nullptr;
  auto *Table =
      Entry ? dyn_cast<GlobalVariable>(Entry->getPointerOperand()) : nullptr;
  if (!Table || !Table->isConstant() || !Table->hasDefinitiveInitializer() ||
      !I->getType()->isPointerTy() || Entry->getNumIndices() != 1 ||
      Entry->getSourceElementType() != I->getType())
    return {};
  auto *Entries = dyn_cast<ConstantArray>(Table->getInitializer());
  if (!Entries || Entries->getType()->getElementType() != I->getType() ||
      Entries->getNumOperands() > MaxOptions)
    return {};
  return SmallVector<Value *, 4>(Entries->operand_values());
}

std::optional<Linear> linearFormOf(const SCEV *S, const BasicBlock &At,
                                   const Loop &L, const Analyses &With) {
  Recurrences None;
  AddressFinder Finder(L, None, With.Evolution, With.Loops);
  std::optional<Linear> Form = Finder.tryDecompose(S, &At);
  return Finder.Found.Assumptions.empty() ? Form : std::nullopt;
}

SmallVector<const Loop *> loopsInside(const Loop &L) {
  SmallVector<const Loop *> Inner;
  Loop::getInnerLoopsInPreorder(L, Inner);
  return Inner;
}

int64_t constantPart(const SCEV *S) {
  while (isa<SCEVAddExpr, SCEVAddRecExpr>(S))
    S = S->operands().front();
  const auto *Known = dyn_cast<SCEVConstant>(S);
  return Known && Known->getAPInt().isSignedIntN(40)
             ? Known->getAPInt().getSExtValue()
             : 0;
}

std::optional<int64_t> constantStride(const Linear &Form) {
  const auto *Known = dyn_cast<SCEVConstant>(Form.Stride);
  if (!Known || !Known->getAPInt().isSignedIntN(32))
    return std::nullopt;
  return Known->getAPInt().getSExtValue();
}

Addresses findAddresses(const Loop &L, ArrayRef<BasicBlock *> Order,
                        const Recurrences &Carried, const Analyses &With) {
  AddressFinder Finder(L, Carried, With.Evolution, With.Loops);
  Finder.addBounds();
  for (BasicBlock *Block : Order)
    for (Instruction &I : *Block)
      if (isa<LoadInst, StoreInst>(I))
        Finder.add(I);
  return std::move(Finder.Found);
}

} // namespace lanewise
