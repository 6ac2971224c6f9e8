#include "target/aarch64/passes/MultiVector.h"

#include "support/Sanitizers.h"
#include "target/aarch64/AArch64.h"
#include "target/aarch64/Lengths.h"
#include "target/aarch64/Registers.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicsAArch64.h"
#include "llvm/IR/PatternMatch.h"

#include <numeric>

using namespace llvm;

namespace lanewise::aarch64 {

using namespace PatternMatch;

namespace {

/// The most registers in use, of 32, when two or four more must be neighbours.
/// Beyond that the register allocator adds more moves than merging saves.
constexpr int MaxPressureForPair = 24, MaxPressureForFour = 16;
/// The most instructions that an access moves past.
constexpr unsigned MaxDistance = 256;

/// A load or store of exactly one register.
struct Access {
  Instruction *I;
  Value *Address;
  /// Null for a load.
  Value *Stored;
  /// If not null, lane i is active while `FirstLane + i < LaneCount`.
  Value *LaneCount = nullptr;
  uint64_t FirstLane = 0;
  /// In bytes, from the first access of its stream.
  int64_t Offset = 0;

  Type *type() const { return (Stored ? Stored : I)->getType(); }
};

/// Accesses of one kind, at constant distances from one another.
using Stream = SmallVector<Access>;

/// Whether the register that \p I defines is needed after its block.
bool outlivesBlock(const Instruction &I) {
  return any_of(I.users(), [&](const User *U) {
    const auto &Next = *cast<Instruction>(U);
    return Next.getParent() != I.getParent() || isa<PHINode>(Next) ||
           (match(U, m_Intrinsic<Intrinsic::vector_insert>()) &&
            outlivesBlock(Next));
  });
}

class Merger {
public:
  Merger(BasicBlock &Block, unsigned VScale, ScalarEvolution &SE, AAResults &AA)
      : Block(Block), VScale(VScale), SE(SE), AA(AA) {}

  bool run();

private:
  int registersOf(const Type *Ty) const;
  std::optional<Access> asAccess(Instruction &I) const;
  SmallVector<Stream> findStreams() const;
  void measurePressure();
  bool areAdjacent(ArrayRef<Access> Group) const;
  bool canMove(const Access &Moved, Instruction *To) const;
  bool reserveRegisters(ArrayRef<Access> Group, Instruction *At);
  bool tryMerge(ArrayRef<Access> Group);
  void merge(ArrayRef<Access> Group, const Access &Anchor);

  BasicBlock &Block;
  unsigned VScale;
  ScalarEvolution &SE;
  AAResults &AA;
  /// Of the instructions that the block began with.
  DenseMap<const Instruction *, unsigned> Positions;
  /// The registers in use at each position.
  SmallVector<int> Pressure;
  /// These stay in the block until the end, so that positions remain valid.
  SmallVector<Access> Merged;
};

/// How many whole registers a value of type \p Ty fills.
int Merger::registersOf(const Type *Ty) const {
  if (!Ty->isVectorTy() || Ty->getScalarSizeInBits() < 8)
    return 0;
  TypeSize Bits = Ty->getPrimitiveSizeInBits();
  return static_cast<int>(Bits.getKnownMinValue() / SVEGranuleBits /
                          (Bits.isScalable() ? 1 : VScale));
}

std::optional<Access> Merger::asAccess(Instruction &I) const {
  Access Found{.I = &I, .Address = nullptr, .Stored = nullptr};
  auto Address = m_Value(Found.Address);
  auto Stored = m_Value(Found.Stored);
  auto Lanes = m_Intrinsic<Intrinsic::get_active_lane_mask>(
      m_ConstantInt(Found.FirstLane), m_Value(Found.LaneCount));
  if (I.isVolatile() || I.isAtomic() ||
      I.hasMetadata(LLVMContext::MD_nontemporal) ||
      !(match(&I, m_Load(Address)) || match(&I, m_Store(Stored, Address)) ||
        match(&I, m_MaskedLoad(Address, Lanes, m_Zero())) ||
        match(&I,
              m_Intrinsic<Intrinsic::masked_store>(Stored, Address, Lanes))))
    return std::nullopt;

  // One register that lives on would hold on to its neighbours.
  if (outlivesBlock(I))
    return std::nullopt;

  Type *Ty = Found.type();
  TypeSize Bits = Ty->getPrimitiveSizeInBits();
  if (registersOf(Ty) != 1 ||
      Bits.getKnownMinValue() !=
          SVEGranuleBits * (Bits.isScalable() ? 1 : VScale) ||
      Ty->getScalarSizeInBits() > 64 ||
      Found.Address->getType()->getPointerAddressSpace() != 0 ||
      (Found.LaneCount && !Found.LaneCount->getType()->isIntegerTy(64)))
    return std::nullopt;
  return Found;
}

SmallVector<Stream> Merger::findStreams() const {
  SmallVector<Stream> Streams;
  for (Instruction &I : Block) {
    std::optional<Access> New = asAccess(I);
    if (!New)
      continue;
    auto *Joined = find_if(Streams, [&](const Stream &Known) {
      const Access &First = Known.front();
      if (!First.Stored != !New->Stored || First.type() != New->type() ||
          First.LaneCount != New->LaneCount)
        return false;
      std::optional<APInt> Distance = SE.computeConstantDifference(
          SE.getSCEV(New->Address), SE.getSCEV(First.Address));
      if (!Distance || !Distance->isSignedIntN(32))
        return false;
      New->Offset = Distance->getSExtValue();
      return true;
    });
    (Joined == Streams.end() ? Streams.emplace_back() : *Joined)
        .push_back(*New);
  }
  for (Stream &Each : Streams)
    sort(Each, [](const Access &A, const Access &B) {
      return A.Offset != B.Offset ? A.Offset < B.Offset : A.I->comesBefore(B.I);
    });
  return Streams;
}

/// Values that only pass through the block are not counted.
void Merger::measurePressure() {
  for (auto [Position, I] : enumerate(Block))
    Positions[&I] = Position;
  // First the change at each position, then the sums of those.
  Pressure.assign(Positions.size() + 1, 0);
  SmallPtrSet<const Value *, 16> Incoming;
  for (Instruction &I : Block) {
    unsigned End = Positions[&I];
    for (const User *U : I.users())
      End = std::max(End, isa<PHINode>(U)
                              ? Positions.size()
                              : Positions.lookup_or(cast<Instruction>(U),
                                                    Positions.size()));
    Pressure[Positions[&I]] += registersOf(I.getType());
    Pressure[End] -= registersOf(I.getType());
    for (const Value *V : I.operand_values())
      if (!isa<PHINode>(I) && !isa<UndefValue>(V) &&
          !Positions.contains(dyn_cast<Instruction>(V)) &&
          Incoming.insert(V).second)
        Pressure.front() += registersOf(V->getType());
  }
  std::partial_sum(Pressure.begin(), Pressure.end(), Pressure.begin());
}

bool Merger::areAdjacent(ArrayRef<Access> Group) const {
  int64_t Bytes = VScale * SVEGranuleBits / 8;
  uint64_t Lanes = 8 * Bytes / Group.front().type()->getScalarSizeInBits();
  return all_of(zip(Group, drop_begin(Group)), [&](auto Pair) {
    auto [Low, High] = Pair;
    return High.Offset == Low.Offset + Bytes &&
           (!Low.LaneCount || High.FirstLane == Low.FirstLane + Lanes);
  });
}

/// Whether a load may rise, or a store sink, to \p To.
bool Merger::canMove(const Access &Moved, Instruction *To) const {
  MemoryLocation Place(Moved.Address,
                       LocationSize::upperBound(VScale * SVEGranuleBits / 8),
                       Moved.I->getAAMetadata());
  auto [First, Last] =
      Moved.Stored ? std::pair(Moved.I, To) : std::pair(To, Moved.I);
  if (First == Last)
    return true;
  return Positions.at(Last) - Positions.at(First) <= MaxDistance &&
         all_of(
             make_range(std::next(First->getIterator()), Last->getIterator()),
             [&](const Instruction &I) {
               ModRefInfo Effect = AA.getModRefInfo(&I, Place);
               return isGuaranteedToTransferExecutionToSuccessor(&I) &&
                      !isModSet(Effect) && !(Moved.Stored && isRefSet(Effect));
             });
}

/// Keeps the values of \p Group in registers as far as \p At, if they fit.
bool Merger::reserveRegisters(ArrayRef<Access> Group, Instruction *At) {
  SmallVector<int> Raised = Pressure;
  for (const Access &Each : Group) {
    auto [From, To] = std::minmax(Positions.at(Each.I), Positions.at(At));
    for (unsigned Position : seq(From, To))
      if (++Raised[Position] >
          (Group.size() == 2 ? MaxPressureForPair : MaxPressureForFour))
        return false;
  }
  Pressure = std::move(Raised);
  return true;
}

bool Merger::tryMerge(ArrayRef<Access> Group) {
  auto IsEarlier = [](const Access &A, const Access &B) {
    return A.I->comesBefore(B.I);
  };
  const Access &Anchor = Group.front().Stored ? *max_element(Group, IsEarlier)
                                              : *min_element(Group, IsEarlier);
  if (!areAdjacent(Group) ||
      !all_of(Group,
              [&](const Access &Each) { return canMove(Each, Anchor.I); }) ||
      !reserveRegisters(Group, Anchor.I))
    return false;
  merge(Group, Anchor);
  return true;
}

/// The predicate of the merged \p Group.
Value *counterFor(IRBuilder<> &B, ArrayRef<Access> Group) {
  static constexpr std::array All{
      Intrinsic::aarch64_sve_ptrue_c8, Intrinsic::aarch64_sve_ptrue_c16,
      Intrinsic::aarch64_sve_ptrue_c32, Intrinsic::aarch64_sve_ptrue_c64};
  static constexpr std::array While{
      Intrinsic::aarch64_sve_whilelo_c8, Intrinsic::aarch64_sve_whilelo_c16,
      Intrinsic::aarch64_sve_whilelo_c32, Intrinsic::aarch64_sve_whilelo_c64};
  const Access &Low = Group.front();
  unsigned Size = Log2_32(Low.type()->getScalarSizeInBits() / 8);
  if (!Low.LaneCount)
    return B.CreateIntrinsic(All[Size], {});
  return B.CreateIntrinsic(
      While[Size],
      {B.getInt64(Low.FirstLane), Low.LaneCount, B.getInt32(Group.size())});
}

void Merger::merge(ArrayRef<Access> Group, const Access &Anchor) {
  IRBuilder<> B(Anchor.I);
  Type *Ty = Anchor.type();
  Type *Register = scalableOf(Ty->getScalarType());
  bool IsPair = Group.size() == 2;

  SmallVector<Value *> Operands;
  if (Anchor.Stored)
    for (const Access &Each : Group) {
      // Read afresh: the value may have been that of a load since merged.
      Value *Stored = Each.I->getOperand(0);
      Operands.push_back(Ty == Register ? Stored : toScalable(B, Stored));
    }
  Operands.push_back(counterFor(B, Group));
  Operands.push_back(B.CreatePtrAdd(
      Anchor.Address, B.getInt64(Group.front().Offset - Anchor.Offset)));

  if (Anchor.Stored) {
    B.CreateIntrinsic(B.getVoidTy(),
                      IsPair ? Intrinsic::aarch64_sve_st1_pn_x2
                             : Intrinsic::aarch64_sve_st1_pn_x4,
                      Operands);
  } else {
    Value *Loaded = B.CreateIntrinsic(
        StructType::get(B.getContext(),
                        SmallVector<Type *>(Group.size(), Register)),
        IsPair ? Intrinsic::aarch64_sve_ld1_pn_x2
               : Intrinsic::aarch64_sve_ld1_pn_x4,
        Operands);
    for (auto [Index, Each] : enumerate(Group)) {
      Value *Part = B.CreateExtractValue(Loaded, Index);
      Each.I->replaceAllUsesWith(
          Ty == Register ? Part : fromScalable(B, Part, widthOf(Each.I)));
    }
  }
  Merged.append(Group.begin(), Group.end());
}

bool Merger::run() {
  SmallVector<Stream> Streams = findStreams();
  if (Streams.empty())
    return false;
  measurePressure();
  for (ArrayRef<Access> Rest : Streams)
    while (Rest.size() >= 2) {
      if (Rest.size() >= 4 && tryMerge(Rest.take_front(4)))
        Rest = Rest.drop_front(4);
      else
        Rest = Rest.drop_front(tryMerge(Rest.take_front(2)) ? 2 : 1);
    }
  for (const Access &Each : Merged)
    Each.I->eraseFromParent();
  return !Merged.empty();
}

} // namespace

PreservedAnalyses MultiVectorPass::run(Function &F,
                                       FunctionAnalysisManager &AM) {
  std::optional<unsigned> VScale = checkedVScale(F);
  if (!isStreaming(F) || !VScale || !hasFeature(F, "+sme2") ||
      checksAccesses(F))
    return PreservedAnalyses::all();
  bool Changed = false;
  for (BasicBlock &Block : F)
    Changed |= Merger(Block, *VScale, AM.getResult<ScalarEvolutionAnalysis>(F),
                      AM.getResult<AAManager>(F))
                   .run();
  return Changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
}

} // namespace lanewise::aarch64
