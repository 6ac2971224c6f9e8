#include "ripple/loops/SharedUpdates.h"

#include "block/widen/Operations.h"
#include "ripple/Constructs.h"
#include "ripple/Tags.h"
#include "ripple/loops/Collisions.h"
#include "ripple/prepare/Paths.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/CodeExtractor.h"

#include <list>
#include <map>

using namespace llvm;

namespace lanewise::ripple {

namespace {

using block::DimSet;

/// How far back an address is followed.
constexpr unsigned MaxDepth = 12;

/// A load, and a later store to the same address.
struct Update {
  LoadInst *Load;
  StoreInst *Store;
  /// The store, or a load just behind it that reads the element back.
  Instruction *Last;
  /// Those along which lanes may have the same address.
  DimSet Dims;
};

bool areComputedAlike(const Value *A, const Value *B, unsigned Depth = 0) {
  const auto *First = dyn_cast<Instruction>(A);
  const auto *Second = dyn_cast<Instruction>(B);
  if (A == B || !First || !Second)
    return A == B;
  return Depth < MaxDepth && !isa<PHINode, AllocaInst>(First) &&
         First->isSameOperationAs(Second) &&
         all_of(
             zip(First->operand_values(), Second->operand_values()),
             [&](auto Pair) {
               auto [Left, Right] = Pair;
               return areComputedAlike(Left, Right, Depth + 1);
             });
}

bool readsElementOf(const Instruction &I, const StoreInst &Store) {
  return isa<LoadInst>(I) &&
         areComputedAlike(I.getOperand(0), Store.getPointerOperand());
}

/// Whether \p V is computed from \p Load.
bool drawsOn(const Value *V, const LoadInst &Load, unsigned Depth = 0) {
  constexpr unsigned MaxOperations = 4;
  return V == &Load ||
         (Depth < MaxOperations &&
          isa<BinaryOperator, CastInst, SelectInst, IntrinsicInst>(V) &&
          any_of(
              cast<User>(V)->operand_values(),
              [&](const Value *Operand) {
                return drawsOn(Operand, Load, Depth + 1);
              }));
}

/// The one of \p Loads that reads what \p Store replaces. Its index may be
/// spelled differently, if what is stored comes from it.
LoadInst *const *findLoad(ArrayRef<LoadInst *> Loads, const StoreInst &Store,
                          const DominatorTree &Dominators) {
  const auto *Alike = find_if(Loads, [&](const LoadInst *Load) {
    return readsElementOf(*Load, Store) && Dominators.dominates(Load, &Store);
  });
  if (Alike != Loads.end())
    return Alike;
  return find_if(Loads, [&](const LoadInst *Load) {
    return Load != Store.getValueOperand() &&
           areComputedAlike(getUnderlyingObject(Load->getPointerOperand()),
                            getUnderlyingObject(Store.getPointerOperand())) &&
           drawsOn(Store.getValueOperand(), *Load);
  });
}

Instruction *lastAccessFrom(StoreInst &Store) {
  Instruction *Last = &Store;
  for (Instruction *I = Last; I && !constructOf(I); I = I->getNextNode())
    if (readsElementOf(*I, Store))
      Last = I;
  return Last;
}

/// In the order of their loads.
std::list<Update> findUpdates(Function &F) {
  SmallVector<CallInst *> Bodies = callsOf(Construct::Iterations, F);
  if (Bodies.empty())
    return {};
  Variance Varying(F);
  DominatorTree Dominators(F);
  LoopInfo Loops(Dominators);
  SmallVector<LoadInst *> Loads;
  std::multimap<size_t, Update> Found;
  for (BasicBlock *Block : ReversePostOrderTraversal(&F))
    for (Instruction &I : *Block) {
      DimSet Dims =
          isa<LoadInst, StoreInst>(I) ? collidingDims(I, Varying, Loops) : 0;
      if (Dims == 0)
        continue;
      if (auto *Load = dyn_cast<LoadInst>(&I)) {
        Loads.push_back(Load);
        continue;
      }
      DimSet Spread = 0;
      for (const CallInst *Body : Bodies)
        if (Dominators.dominates(Body, &I))
          Spread |= dimsAt(*Body, 0);
      if ((Dims & Spread) == 0)
        continue;
      auto *Store = cast<StoreInst>(&I);
      const auto *Load = findLoad(Loads, *Store, Dominators);
      if (Load != Loads.end())
        Found.emplace(Load - Loads.begin(),
                      Update{.Load = *Load,
                             .Store = Store,
                             .Last = lastAccessFrom(*Store),
                             .Dims = Dims & Spread});
    }
  auto InOrder = make_second_range(Found);
  return {InOrder.begin(), InOrder.end()};
}

/// An exit or a reduction cannot run lane by lane. So the load moves past it to
/// the store, if only that needs the value and nothing changes it on the way.
void sinkLoad(const Update &U) {
  auto Writes = [](const Instruction &I) {
    auto Aborts = [](const Instruction &Other) {
      return isa<CallBase>(Other) && cast<CallBase>(Other).doesNotReturn();
    };
    return I.mayWriteToMemory() && !constructOf(&I) &&
           !I.hasMetadata(FromCheckMD) && none_of(*I.getParent(), Aborts);
  };
  SmallVector<Instruction *> Steps;
  for (Instruction *I = U.Load; I != U.Store; I = I->user_back()) {
    if (!I->hasOneUse() || isa<PHINode>(I) || I->mayHaveSideEffects() ||
        constructOf(I) || (I != U.Load && I->mayReadFromMemory()))
      return;
    Steps.push_back(I);
  }
  if (anyBetween(*U.Load, *U.Store, needsOtherLanes) &&
      !anyBetween(*U.Load, *U.Store, Writes))
    for (Instruction *Step : Steps)
      Step->moveBefore(U.Store->getIterator());
}

void inlineInPlace(CallBase &Call) {
  Call.setDebugLoc({});
  InlineFunctionInfo Info;
  InlineFunction(Call, Info, /*MergeAttributes=*/false, nullptr,
                 /*InsertLifetime=*/false);
}

/// The code from the load of one update to its store, and to those of the
/// updates that begin on the way.
class Region {
public:
  /// Takes the first of \p Pending. Outlining takes any others that it covers.
  explicit Region(std::list<Update> &Pending);

  /// Returns null if the code cannot run lane by lane.
  Function *outline();
  const Instruction &store() const { return *Updates.front().Store; }

private:
  void take(std::list<Update>::iterator U);
  void hoistIndependentCode();
  bool findBlocks();
  bool takeCovered();
  bool collectUpTo(BasicBlock *End);
  void dropConstructs();
  Value *emitTest(IRBuilderBase &B) const;
  Function *extract(CodeExtractor &Extractor);

  std::list<Update> Updates;
  std::list<Update> &Pending;
  BasicBlock *Start;
  SetVector<BasicBlock *> Blocks;
};

Region::Region(std::list<Update> &Pending) : Pending(Pending) {
  LoadInst *Load = Pending.front().Load;
  Start = SplitBlock(Load->getParent(), Load);
  take(Pending.begin());
  hoistIndependentCode();
}

void Region::take(std::list<Update>::iterator U) {
  Instruction *Behind = U->Last->getNextNode();
  if (!Behind->isTerminator() || Behind->getNumSuccessors() != 1)
    SplitBlock(Behind->getParent(), Behind);
  Updates.splice(Updates.end(), Pending, U);
}

/// What need not follow the load stays vector code.
void Region::hoistIndependentCode() {
  Instruction *Before = Start->getSinglePredecessor()->getTerminator();
  for (Instruction &I : make_early_inc_range(drop_begin(drop_end(*Start)))) {
    if (I.mayHaveSideEffects() && !constructOf(&I))
      return;
    auto IsRead = [&](const Update &U) {
      return U.Load == &I || readsElementOf(I, *U.Store);
    };
    if (none_of(concat<Update>(Updates, Pending), IsRead) &&
        none_of(I.operand_values(), [&](const Value *Operand) {
          return isa<Instruction>(Operand) &&
                 cast<Instruction>(Operand)->getParent() == Start;
        }))
      I.moveBefore(Before->getIterator());
  }
}

/// Returns false if that comes to a construct that needs the other lanes.
bool Region::collectUpTo(BasicBlock *End) {
  // An update ends its block, and that block is the last if all paths run it.
  bool IsLast = any_of(
      Updates, [&](const Update &U) { return U.Last->getParent() == End; });
  Blocks.clear();
  Blocks.insert(Start);
  for (unsigned At = 0; At < Blocks.size(); ++At) {
    if (any_of(*Blocks[At], needsOtherLanes))
      return false;
    if (Blocks[At] != End)
      for (BasicBlock *Next : successors(Blocks[At]))
        if (Next != End || IsLast)
          Blocks.insert(Next);
  }
  return true;
}

bool Region::takeCovered() {
  auto Covered = find_if(Pending, [&](const Update &U) {
    return Blocks.contains(U.Load->getParent());
  });
  if (Covered == Pending.end())
    return false;
  take(Covered);
  return true;
}

/// Grows the region, round inner loops if need be, until it has one way in and
/// holds its updates whole.
bool Region::findBlocks() {
  Function &F = *Start->getParent();
  auto IsOwn = [&](BasicBlock *Block) { return Blocks.contains(Block); };
  for (;;) {
    auto Ends = map_to_vector(
        Updates, [](const Update &U) { return U.Last->getParent(); });
    BasicBlock *End = Start;
    std::optional<PostDominatorTree> Joins;
    for (BasicBlock *Own : Ends)
      if (End && Own != End)
        End = (Joins ? *Joins : Joins.emplace(F))
                  .findNearestCommonDominator(End, Own);
    for (;; End = (*Joins)[End]->getIDom()->getBlock()) {
      if (!End || !collectUpTo(End))
        return false;
      // With the last block in a loop, the rest of that loop belongs too.
      if (End == Start || (all_of(Ends, IsOwn) &&
                           (!IsOwn(End) || none_of(successors(End), IsOwn))))
        break;
    }
    if (takeCovered())
      continue;

    SmallVector<BasicBlock *> Entries;
    for (BasicBlock *Block : drop_begin(Blocks))
      copy_if(predecessors(Block), std::back_inserter(Entries),
              std::not_fn(IsOwn));
    if (Entries.empty())
      return true;
    DominatorTree Dominators(F);
    for (BasicBlock *Entry : Entries)
      Start = Dominators.findNearestCommonDominator(Start, Entry);
    Start = SplitBlock(Start, Start->getTerminator());
  }
}

void Region::dropConstructs() {
  for (BasicBlock *Block : Blocks)
    for (Instruction &I : make_early_inc_range(*Block)) {
      if (constructOf(&I) == Construct::Pick)
        I.replaceAllUsesWith(I.getOperand(2));
      else if (constructOf(&I) == Construct::Collides)
        I.replaceAllUsesWith(ConstantInt::getFalse(I.getContext()));
      if (constructOf(&I))
        I.eraseFromParent();
    }
}

Value *Region::emitTest(IRBuilderBase &B) const {
  uint64_t Work = 0;
  for (const BasicBlock *Block : Blocks)
    Work += Block->sizeWithoutDebug() - 1;
  SmallVector<Value *> Tests;
  for (const Update &U : Updates) {
    auto *Address = cast<Instruction>(U.Load->getPointerOperand());
    if (Blocks.contains(Address->getParent()))
      return B.getTrue();
    Tests.push_back(createConstruct(
        B, Construct::Collides, B.getInt1Ty(),
        {B.getInt64(U.Dims), B.getInt64(Work / Updates.size()), Address}));
  }
  return B.CreateOr(Tests);
}

/// The code keeps its locations, so that neither a diagnostic nor a debugger
/// shows a call that the programmer never wrote.
Function *Region::extract(CodeExtractor &Extractor) {
  SmallVector<std::pair<WeakVH, DebugLoc>> Locations;
  for (BasicBlock *Block : Blocks)
    for (Instruction &I : *Block)
      Locations.emplace_back(&I, I.getDebugLoc());
  Function &F = *Start->getParent();
  DISubprogram *Scope = F.getSubprogram();
  F.setSubprogram(nullptr);
  Function *Serial = Extractor.extractCodeRegion(CodeExtractorAnalysisCache(F));
  F.setSubprogram(Scope);
  for (auto &[I, Where] : Locations)
    if (I)
      cast<Instruction>(I)->setDebugLoc(Where);
  return Serial;
}

Function *Region::outline() {
  if (!findBlocks())
    return nullptr;
  CodeExtractor Extractor(Blocks.getArrayRef());
  if (!Extractor.isEligible())
    return nullptr;
  dropConstructs();

  DebugLoc Where = store().getDebugLoc();
  IRBuilder<> B(Start->getSinglePredecessor()->getTerminator());
  B.SetCurrentDebugLocation(Where);
  Value *Collides = emitTest(B);
  Function *Serial = extract(Extractor);
  // Nothing looks into a function that the linker might replace.
  Serial->setLinkage(GlobalValue::WeakAnyLinkage);
  Serial->addFnAttr(block::DescriptionAttr,
                    "this update, where lanes may share an element,");

  auto *Call = cast<CallInst>(Serial->user_back());
  Call->setDebugLoc(Where);
  for (Instruction &I : make_early_inc_range(*Call->getParent()))
    if (I.isLifetimeStartOrEnd())
      I.eraseFromParent();
  Instruction *InTurn = nullptr;
  Instruction *Together = nullptr;
  SplitBlockAndInsertIfThenElse(Collides, Call, &InTurn, &Together);
  auto *Twin = cast<CallInst>(Call->clone());
  Twin->insertBefore(Together->getIterator());
  Call->moveBefore(InTurn->getIterator());
  inlineInPlace(*Twin);
  return Serial;
}

} // namespace

void SharedUpdates::outline(Function &F, Diagnostics &Diags) {
  std::list<Update> Pending = findUpdates(F);
  for_each(Pending, sinkLoad);
  while (!Pending.empty()) {
    Region Code(Pending);
    if (Function *Serial = Code.outline())
      Outlined.push_back(Serial);
    else
      Diags.warning(locate(Code.store()),
                    "if lanes share this element, only one of their updates "
                    "counts; move what needs the other lanes, or may leave the "
                    "loop, out from between its load and this store");
  }
}

void SharedUpdates::inlineAgain() const {
  for (Function *Serial : Outlined)
    for (User *Call : to_vector(Serial->users()))
      inlineInPlace(*cast<CallBase>(Call));
}

SharedUpdates::~SharedUpdates() {
  // After an error, or before another attempt, the calls are still there.
  for (Function *Serial : Outlined) {
    Serial->replaceAllUsesWith(PoisonValue::get(Serial->getType()));
    Serial->eraseFromParent();
  }
}

} // namespace lanewise::ripple
