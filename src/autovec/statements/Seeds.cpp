#include "autovec/statements/Seeds.h"

#include "analysis/Instructions.h"
#include "autovec/statements/Chain.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/LoopInfo.h"

#include <map>

using namespace llvm;

namespace lanewise::autovec::pack {

namespace {

/// Stores whose addresses differ only by constants, by offset.
struct Family {
  Type *Element;
  bool InLoops;
  std::map<int64_t, SmallVector<StoreInst *, 1>> At = {};
};

/// What a chain has gathered up to some link.
struct Chain {
  Intrinsic::ID Reduction = Intrinsic::not_intrinsic;
  /// The terms that come out of control flow, and where the last one did.
  unsigned Terms = 0;
  const BasicBlock *Source = nullptr;
  bool Continues = false;
};

class SeedFinder {
public:
  SeedFinder(const DataLayout &DL, const LoopInfo &Loops)
      : DL(DL), Loops(Loops) {}

  std::vector<Seed> run(Function &F);

private:
  const BasicBlock *sourceOf(Value *V, const Instruction &User) const;
  void addStore(StoreInst &Store);
  void addTo(StoreInst &Store, const Sum &Address, const Loop *Home,
             bool InLoops);
  void addLink(Instruction &I);
  void findRuns(Family &Stores);
  void addRun(ArrayRef<Instruction *> Run, const Family &Stores);

  const DataLayout &DL;
  const LoopInfo &Loops;
  std::map<std::tuple<const Loop *, bool, Type *, Value *,
                      SmallVector<Sum::Term, 2>, uint64_t>,
           unsigned>
      FamilyNumbers;
  std::vector<Family> Families;
  /// The first block of the straight line that each block is in.
  DenseMap<const BasicBlock *, const BasicBlock *> Leaders;
  MapVector<Value *, Chain> Chains;
  std::vector<Seed> Seeds;
};

} // namespace

/// The join or the loop that \p V comes out of, if any.
const BasicBlock *SeedFinder::sourceOf(Value *V,
                                       const Instruction &User) const {
  const Instruction *Source = findSource(V, [&](const Instruction &I) {
    const Loop *Around = Loops.getLoopFor(I.getParent());
    return (Around && !Around->contains(&User)) ||
           (isa<PHINode>(I) && !Loops.isLoopHeader(I.getParent()));
  });
  if (!Source)
    return nullptr;
  // Loops that one test guards deliver their results in one block.
  if (const auto *Phi = dyn_cast<PHINode>(Source))
    for (Value *Incoming : Phi->incoming_values())
      if (const auto *I = dyn_cast<Instruction>(Incoming))
        if (const Loop *Around = Loops.getLoopFor(I->getParent());
            Around && !Around->contains(&User))
          return Around->getHeader();
  return Source->getParent();
}

void SeedFinder::addTo(StoreInst &Store, const Sum &Address, const Loop *Home,
                       bool InLoops) {
  Type *Element = getLoadStoreType(&Store);
  SmallVector<Sum::Term, 2> Terms = Address.Terms;
  sort(Terms);
  auto [Entry, IsNew] = FamilyNumbers.try_emplace(
      {Home, InLoops, Element, Address.Base, Terms, Address.Step},
      Families.size());
  if (IsNew)
    Families.push_back({.Element = Element, .InLoops = InLoops});
  Families[Entry->second].At[Address.Offset].push_back(&Store);
}

void SeedFinder::addStore(StoreInst &Store) {
  if (!isLaneAccess(Store) || getLoadStoreType(&Store)->isPointerTy())
    return;
  Sum Address(Store.getPointerOperand(), DL);
  const Loop *Around = Loops.getLoopFor(Store.getParent());
  addTo(Store, Address, Around, /*InLoops=*/false);

  BasicBlock *Entry = nullptr;
  BasicBlock *Latch = nullptr;
  if (!Around || !Around->getIncomingAndBackEdge(Entry, Latch))
    return;
  Address.unwind(
      [&](PHINode &Phi) -> Sum::Recurrence {
        if (Phi.getParent() != Around->getHeader())
          return std::nullopt;
        return std::pair(Phi.getIncomingValueForBlock(Entry),
                         Phi.getIncomingValueForBlock(Latch));
      },
      DL);
  if (Address.Step != 0)
    addTo(Store, Address, Around->getParentLoop(), /*InLoops=*/true);
}

void SeedFinder::addLink(Instruction &I) {
  if (isa<PHINode>(I) && Loops.isLoopHeader(I.getParent()))
    return;
  std::optional<Link> Step = matchLink(&I);
  if (!Step)
    return;
  Chain Own{.Reduction = Step->Reduction};
  auto AddTerm = [&](const BasicBlock *Source) {
    if (Source && std::exchange(Own.Source, Source) != Source)
      ++Own.Terms;
  };
  auto Add = [&](Value *Operand) {
    auto *Earlier = Chains.find(Operand);
    if (Earlier == Chains.end() || Earlier->second.Reduction != Own.Reduction)
      return AddTerm(sourceOf(Operand, I));
    if (Earlier->second.Terms >= MaxLanes)
      return;
    Earlier->second.Continues = true;
    Own.Terms += Earlier->second.Terms;
    Own.Source = Earlier->second.Source;
  };
  if (Step->Rest) {
    Add(Step->Rest);
    AddTerm(I.getParent());
    for (Instruction *Op : Step->Operations)
      if (auto *Arm = Chains.find(Op); Arm != Chains.end())
        Arm->second.Continues = true;
  } else {
    Add(I.getOperand(0));
    Add(I.getOperand(1));
  }
  if (Own.Terms != 0)
    Chains[&I] = Own;
}

static unsigned kindOf(const StoreInst *Store) {
  const auto *I = dyn_cast<Instruction>(Store->getValueOperand());
  return I ? I->getOpcode() : 0;
}

/// An address that is stored to several times, as by both arms of a branch, is
/// in as many runs. Stores of like values go together.
void SeedFinder::findRuns(Family &Stores) {
  DenseMap<const StoreInst *, StoreInst *> Next;
  SmallPtrSet<const StoreInst *, 16> Follows;
  uint64_t Size = DL.getTypeAllocSize(Stores.Element);
  for (auto &[Offset, Here] : Stores.At) {
    auto Above = Stores.At.find(Offset + Size);
    if (Above == Stores.At.end())
      continue;
    for (bool Alike : {true, false}) {
      SmallDenseMap<unsigned, SmallVector<StoreInst *, 1>> Free;
      for (StoreInst *Store : reverse(Above->second))
        if (!Follows.contains(Store))
          Free[Alike ? kindOf(Store) : 0].push_back(Store);
      for (StoreInst *Store : Here) {
        // A constant is what a test that skips all the lanes leaves behind.
        if (!Alike && isa<Constant>(Store->getValueOperand()) &&
            Here.size() > 1)
          continue;
        auto &Matches = Free[Alike ? kindOf(Store) : 0];
        if (!Matches.empty() && Next.try_emplace(Store, Matches.back()).second)
          Follows.insert(Matches.pop_back_val());
      }
    }
  }
  for (auto &[Offset, Here] : Stores.At) {
    for (StoreInst *First : Here) {
      if (Follows.contains(First))
        continue;
      SmallVector<Instruction *> Run;
      for (StoreInst *Store = First; Store; Store = Next.lookup(Store))
        Run.push_back(Store);
      for (size_t Start = 0; Start < Run.size(); Start += MaxLanes)
        addRun(ArrayRef(Run).drop_front(Start).take_front(MaxLanes), Stores);
    }
  }
}

void SeedFinder::addRun(ArrayRef<Instruction *> Run, const Family &Stores) {
  // Two lanes are seldom worth a vector unless they fill it.
  if (Run.size() < (Stores.Element->isDoubleTy() ? 2U : 3U))
    return;
  SmallPtrSet<const void *, MaxLanes> Places;
  SmallPtrSet<const void *, MaxLanes> Sources;
  for (Instruction *Store : Run) {
    if (Stores.InLoops) {
      Places.insert(Loops.getLoopFor(Store->getParent()));
      continue;
    }
    Places.insert(Leaders.lookup(Store->getParent()));
    if (const BasicBlock *Source = sourceOf(Store->getOperand(0), *Store))
      Sources.insert(Source);
  }
  // Most lanes must have control flow of their own.
  if (Stores.InLoops ? Places.size() == Run.size()
                     : 2 * std::max(Places.size(), Sources.size()) >
                           std::min<size_t>(Run.size(), 7))
    Seeds.push_back({.Roots = to_vector<4>(Run), .InLoops = Stores.InLoops});
}

std::vector<Seed> SeedFinder::run(Function &F) {
  for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&F)) {
    const BasicBlock *Before = Block->getSinglePredecessor();
    const BasicBlock *Leader =
        Before && Before->getSingleSuccessor() ? Leaders.lookup(Before) : Block;
    Leaders[Block] = Leader;
    for (Instruction &I : *Block) {
      if (auto *Store = dyn_cast<StoreInst>(&I))
        addStore(*Store);
      else
        addLink(I);
    }
  }
  for (Family &Stores : Families)
    if (Stores.At.size() > 1)
      findRuns(Stores);
  for (const auto &[Last, Found] : Chains)
    if (!Found.Continues && Found.Terms >= 4)
      Seeds.push_back({.Roots = {cast<Instruction>(Last)}});
  return std::move(Seeds);
}

std::vector<Seed> findSeeds(Function &F, const LoopInfo &Loops) {
  return SeedFinder(F.getDataLayout(), Loops).run(F);
}

} // namespace lanewise::autovec::pack
