#include "target/aarch64/za/GroupedRows.h"

#include "support/Hoist.h"
#include "support/Opaque.h"
#include "target/aarch64/AArch64.h"
#include "target/aarch64/Lengths.h"
#include "target/aarch64/Registers.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/IntrinsicsAArch64.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise::aarch64 {

using namespace Intrinsic;

namespace {

constexpr unsigned MostRegisters = 4;
/// The most instructions between two that are joined.
constexpr ptrdiff_t MaxDistance = 64;

/// What an instruction does to each register of one operand.
struct Work {
  static std::optional<Work> of(Instruction &I);

  /// For two registers, and for four.
  std::array<ID, 2> Forms;
  Value *Operand;
  /// The scalars that are the other operands.
  SmallVector<Value *, 2> Shared;
};

#define FORMS(Name) {aarch64_sve_##Name##_x2, aarch64_sve_##Name##_x4}

std::optional<Work> Work::of(Instruction &I) {
  Value *X = nullptr;
  Value *Low = nullptr;
  Value *High = nullptr;
  auto Is = [&](std::array<ID, 2> Forms,
                ArrayRef<Value *> Others = {}) -> std::optional<Work> {
    auto Shared =
        map_to_vector<2>(Others, [](Value *V) { return getSplatValue(V); });
    if (is_contained(Shared, nullptr) || elementBits(X) != 32)
      return std::nullopt;
    return Work{.Forms = Forms, .Operand = X, .Shared = Shared};
  };
  if (match(&I, m_SIToFP(m_Value(X))))
    return Is(FORMS(scvtf));
  if (match(&I, m_UIToFP(m_Value(X))))
    return Is(FORMS(ucvtf));
  if (match(&I, m_FPToSI(m_Value(X))))
    return Is(FORMS(fcvtzs));
  if (match(&I,
            m_CombineOr(
                m_Intrinsic<Intrinsic::rint>(m_Value(X)),
                m_CombineOr(m_Intrinsic<Intrinsic::nearbyint>(m_Value(X)),
                            m_Intrinsic<Intrinsic::roundeven>(m_Value(X))))))
    return Is(FORMS(frintn));
  if (match(&I, m_Intrinsic<Intrinsic::round>(m_Value(X))))
    return Is(FORMS(frinta));
  if (match(&I, m_FMinNum(m_OneUse(m_FMaxNum(m_Value(X), m_Value(Low))),
                          m_Value(High))))
    return Is(FORMS(fclamp_single), {Low, High});
  auto Either = [&](std::array<ID, 2> Forms) {
    X = I.getOperand(0);
    Low = I.getOperand(1);
    if (getSplatValue(X))
      std::swap(X, Low);
    return Is(Forms, Low);
  };
  if (match(&I, m_Add(m_Value(), m_Value())))
    return Either(FORMS(add_single));
  if (match(&I, m_Intrinsic<smax>()))
    return Either(FORMS(smax_single));
  if (match(&I, m_Intrinsic<smin>()))
    return Either(FORMS(smin_single));
  return std::nullopt;
}

#undef FORMS

bool readsZA(const Value *V) {
  const auto *Call = dyn_cast<IntrinsicInst>(V);
  return Call && Call->getCalledFunction()->getName().starts_with(
                     "llvm.aarch64.sme.read.");
}

/// The operand of \p V, if that is an opaque copy.
Value *behindAsm(Value *V) {
  auto *Call = dyn_cast<CallInst>(V);
  return Call && Call->arg_size() == 1 && V->getType()->isIntegerTy(32) &&
                 Call->getCalledOperand() == identityAsm(V->getType(), "")
             ? Call->getArgOperand(0)
             : nullptr;
}

std::optional<uint64_t> knownSlice(Value *Index) {
  uint64_t Offset = 0;
  if (Value *Base = nullptr;
      match(Index, m_Add(m_Value(Base), m_ConstantInt(Offset))))
    Index = Base;
  auto *Known = dyn_cast_if_present<ConstantInt>(behindAsm(Index));
  return Known ? std::optional(Known->getZExtValue() + Offset) : std::nullopt;
}

/// Whether \p V can be computed before all of \p Group. A read of ZA may rise
/// past stores, but past no call that could change it.
bool canRise(Value *V, ArrayRef<Instruction *> Group, unsigned Depth = 0) {
  Instruction &To = *Group.front();
  constexpr unsigned MaxDepth = 24;
  Instruction *I = computedFrom(V, To);
  if (!I)
    return true;
  auto ChangesZA = [](const Instruction &Other) {
    const auto *Call = dyn_cast<CallBase>(&Other);
    return Call && !Call->onlyReadsMemory() && !Call->onlyAccessesArgMemory();
  };
  return !is_contained(Group, I) && Depth < MaxDepth &&
         (readsZA(I) ? none_of(make_range(To.getIterator(), I->getIterator()),
                               ChangesZA)
                     : !I->mayReadOrWriteMemory() && !I->isIntDivRem() &&
                           (I->willReturn() || behindAsm(I))) &&
         all_of(
             I->operand_values(),
             [&](Value *Operand) {
               return canRise(Operand, Group, Depth + 1);
             });
}

class Grouper {
public:
  Grouper(BasicBlock &Block, unsigned VScale)
      : Block(Block), Lanes(4 * VScale) {}

  void pairReads();
  void run();

private:
  unsigned registersOf(const Instruction &I) const {
    return isa<FixedVectorType>(I.getType()) && elementBits(&I) == 32 &&
                   widthOf(&I) % Lanes == 0
               ? widthOf(&I) / Lanes
               : 0;
  }
  void emit(ArrayRef<Instruction *> Group);

  BasicBlock &Block;
  unsigned Lanes;
  SmallVector<WeakTrackingVH> Old;
};

/// Two slices at a known, even number and the next are read at once.
void Grouper::pairReads() {
  constexpr uint64_t InReach = 16;
  Instruction *Last = nullptr;
  DenseMap<uint64_t, Value *> Bases;
  for (Instruction &I : Block) {
    if (I.mayWriteToMemory())
      Last = nullptr;
    if (!match(&I, m_Intrinsic<aarch64_sme_read_horiz>(m_Undef(), m_AllOnes(),
                                                       m_Zero(), m_Value())) ||
        elementBits(&I) != 8)
      continue;
    Instruction *Before = std::exchange(Last, &I);
    uint64_t Slice = knownSlice(I.getOperand(3)).value_or(0);
    if (!Before || Slice % 2 == 0 ||
        knownSlice(Before->getOperand(3)) != Slice - 1)
      continue;
    IRBuilder<> B(Before);
    Value *&Base = Bases[Slice / InReach];
    Base = Base ? Base : opaqueCopy(B, B.getInt32(alignDown(Slice, InReach)));
    Value *Both = B.CreateIntrinsic(
        aarch64_sme_read_hor_vg2, I.getType(),
        {B.getInt32(0), B.CreateAdd(Base, B.getInt32(Slice % InReach - 1))});
    Before->replaceAllUsesWith(B.CreateExtractValue(Both, 0));
    I.replaceAllUsesWith(B.CreateExtractValue(Both, 1));
    Old.append({Before, &I});
  }
}

void Grouper::emit(ArrayRef<Instruction *> Group) {
  Instruction &First = *Group.front();
  for (Instruction *I : Group)
    hoist(Work::of(*I).value().Operand, First, First);
  IRBuilder<> B(&First);
  Work Like = Work::of(First).value();
  SmallVector<Value *> Registers;
  for (Instruction *I : Group)
    for (unsigned Index : seq(registersOf(*I)))
      Registers.push_back(toScalable(
          B, sliceOf(B, Work::of(*I).value().Operand, Index * Lanes, Lanes)));
  unsigned Count = std::min<unsigned>(Registers.size(), MostRegisters);
  Type *Ty = StructType::get(
      B.getContext(),
      SmallVector<Type *>(Count, scalableOf(First.getType()->getScalarType())));
  for (unsigned Start = 0; Start < Registers.size(); Start += Count) {
    SmallVector<Value *> Operands(ArrayRef(Registers).slice(Start, Count));
    for (Value *Scalar : Like.Shared)
      Operands.push_back(
          B.CreateVectorSplat(ElementCount::getScalable(4), Scalar));
    Value *All =
        B.CreateIntrinsic(Ty, Like.Forms[Count / MostRegisters], Operands);
    for (unsigned Index : seq(Count))
      Registers[Start + Index] =
          fromScalable(B, B.CreateExtractValue(All, Index), Lanes);
  }
  for (auto [Index, I] : enumerate(Group)) {
    I->replaceAllUsesWith(
        join(B, ArrayRef(Registers).slice(Index * registersOf(*I),
                                          registersOf(*I))));
    Old.emplace_back(I);
  }
}

void Grouper::run() {
  SmallPtrSet<Value *, 32> FromZA;
  SmallVector<std::pair<Instruction *, Work>> Open;
  for (Instruction &I : Block) {
    if (!readsZA(&I) && none_of(I.operand_values(),
                                [&](Value *V) { return FromZA.contains(V); }))
      continue;
    FromZA.insert(&I);
    if (std::optional<Work> Own =
            has_single_bit(registersOf(I)) ? Work::of(I) : std::nullopt)
      Open.emplace_back(&I, *Own);
  }
  for (auto [Index, Entry] : enumerate(Open)) {
    auto &[First, Like] = Entry;
    if (First->use_empty())
      continue;
    SmallVector<Instruction *, MostRegisters> Group{First};
    for (auto &[Next, Own] :
         ArrayRef(Open).drop_front(Index + 1).take_front(MaxDistance))
      if (Group.size() * registersOf(*First) < MostRegisters &&
          !Next->use_empty() && Next->getType() == First->getType() &&
          Own.Forms == Like.Forms && Own.Shared == Like.Shared &&
          First->comesBefore(Next) &&
          canRise(Work::of(*Next).value().Operand, Group))
        Group.push_back(Next);
    Group.truncate(bit_floor(Group.size()));
    if (Group.size() * registersOf(*First) > 1)
      emit(Group);
  }
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(Old);
}

} // namespace

PreservedAnalyses GroupedRowsPass::run(Function &F, FunctionAnalysisManager &) {
  std::optional<unsigned> VScale = checkedVScale(F);
  if (!isStreaming(F) || !VScale || !hasFeature(F, "+sme2"))
    return PreservedAnalyses::all();
  for (BasicBlock &Block : F) {
    Grouper Own(Block, *VScale);
    Own.pairReads();
    Own.run();
  }
  return PreservedAnalyses::none();
}

} // namespace lanewise::aarch64
