#include "ripple/SharedUpdates.h"

#include "ripple/Constructs.h"
#include "ripple/Origins.h"
#include "ripple/Tags.h"
#include "ripple/Variance.h"
#include "simd/Operations.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/CodeExtractor.h"

#include <map>

using namespace llvm;

namespace lanewise::ripple {

namespace {

using simd::DimSet;

/// How far back an address is followed.
constexpr unsigned MaxDepth = 12;

/// A load, and a later store to the same address.
struct Update {
  LoadInst *Load;
  StoreInst *Store;
  /// Those along which lanes may have the same address.
  DimSet Dims;
};

/// The dimensions along which \p V has a term that steps from lane to lane.
DimSet steppingDims(const Value *V, const Variance &Varying,
                    unsigned Depth = 0) {
  const auto *I = dyn_cast<Instruction>(V);
  if (!I || !Varying.varies(V) || Depth > MaxDepth)
    return 0;
  if (constructOf(I) == Construct::Id || constructOf(I) == Construct::LoopId)
    return Varying.dimsOf(V);
  auto Of = [&](const Value *In) {
    return steppingDims(In, Varying, Depth + 1);
  };
  DimSet Dims = 0;
  switch (I->getOpcode()) {
  case Instruction::Mul:
  case Instruction::Shl:
    if (Varying.varies(I->getOperand(0)) && Varying.varies(I->getOperand(1)))
      return 0;
    [[fallthrough]];
  case Instruction::Add:
  case Instruction::Sub:
  case Instruction::Trunc:
  case Instruction::SExt:
  case Instruction::ZExt:
  case Instruction::GetElementPtr:
    for (const Value *Operand : I->operand_values())
      Dims |= Of(Operand);
    return Dims;
  case Instruction::PHI:
    // As the counter of an inner loop does, which starts at the lane's index.
    for (const Value *Operand : I->operand_values())
      if (const auto *Step = dyn_cast<Instruction>(Operand);
          !Step || !is_contained(Step->operand_values(), I))
        if ((Dims = Of(Operand)) == 0)
          break;
    return Dims;
  default:
    return 0;
  }
}

DimSet collidingDims(const Value *Address, const Variance &Varying) {
  if (any_of(localsAt(Address),
             [](const AllocaInst *Local) { return belongsToLane(*Local); }))
    return 0;
  DimSet Apart = steppingDims(Address, Varying);
  // The rows of `rows[y][x]` are taken to be different arrays.
  if (const auto *Row = dyn_cast<LoadInst>(getUnderlyingObject(Address));
      Row && Apart != 0)
    Apart |= steppingDims(Row->getPointerOperand(), Varying);
  return Varying.dimsOf(Address) & ~Apart;
}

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

/// Those that have not been dealt with, in the order of their loads.
SmallVector<Update> findUpdates(Function &F) {
  SmallVector<CallInst *> Bodies = callsOf(Construct::Iterations, F);
  if (Bodies.empty())
    return {};
  Variance Varying(F);
  DominatorTree Dominators(F);
  SmallVector<LoadInst *> Loads;
  std::multimap<size_t, Update> Found;
  for (BasicBlock *Block : ReversePostOrderTraversal(&F))
    for (Instruction &I : *Block) {
      const Value *Address = getLoadStorePointerOperand(&I);
      DimSet Dims = Address && !I.hasMetadata(SharedUpdateMD)
                        ? collidingDims(Address, Varying)
                        : 0;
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
      const auto *Load = find_if(Loads, [&](const LoadInst *Earlier) {
        return areComputedAlike(Earlier->getPointerOperand(), Address) &&
               Dominators.dominates(Earlier, &I);
      });
      if ((Dims & Spread) != 0 && Load != Loads.end())
        Found.emplace(Load - Loads.begin(),
                      Update{*Load, cast<StoreInst>(&I), Dims & Spread});
    }
  return to_vector(make_second_range(Found));
}

/// The code from the load of one update to its store, and to those of the
/// updates that begin on the way.
class Region {
public:
  explicit Region(ArrayRef<Update> Pending);

  /// Returns null if the code cannot run lane by lane.
  Function *outline();
  const Instruction &store() const { return *Updates.front().Store; }

private:
  void hoistIndependentCode();
  bool findBlocks();
  bool dropConstructs();
  Value *emitTest(IRBuilderBase &B) const;

  SmallVector<Update> Updates;
  ArrayRef<Update> Others;
  BasicBlock *Start;
  SetVector<BasicBlock *> Blocks;
};

Region::Region(ArrayRef<Update> Pending)
    : Updates{Pending.front()}, Others(Pending.drop_front()) {
  LoadInst *Load = Pending.front().Load;
  Start = SplitBlock(Load->getParent(), Load);
  for (const Update &U : Pending)
    if (!U.Store->getNextNode()->isTerminator() ||
        !U.Store->getParent()->getSingleSuccessor())
      SplitBlock(U.Store->getParent(), U.Store->getNextNode());
  hoistIndependentCode();
}

/// What need not follow the load stays vector code.
void Region::hoistIndependentCode() {
  Instruction *Before = Start->getSinglePredecessor()->getTerminator();
  for (Instruction &I : make_early_inc_range(drop_begin(drop_end(*Start)))) {
    if (I.mayHaveSideEffects() && !constructOf(&I))
      return;
    bool Begins = any_of(Others, [&](const Update &U) { return U.Load == &I; });
    if (!Begins && none_of(I.operand_values(), [&](const Value *Operand) {
          return isa<Instruction>(Operand) &&
                 cast<Instruction>(Operand)->getParent() == Start;
        }))
      I.moveBefore(Before->getIterator());
  }
}

bool Region::findBlocks() {
  PostDominatorTree Joins(*Start->getParent());
  BasicBlock *End = Start;
  for (unsigned Index = 0; Index < Updates.size(); ++Index) {
    End = Joins.findNearestCommonDominator(End,
                                           Updates[Index].Store->getParent());
    if (!End)
      return false;
    // A store ends its block, and that block is the last if all paths run it.
    bool EndsInStore = any_of(
        Updates, [&](const Update &U) { return U.Store->getParent() == End; });
    Blocks.clear();
    Blocks.insert(Start);
    for (unsigned At = 0; At < Blocks.size(); ++At)
      if (Blocks[At] != End)
        for (BasicBlock *Next : successors(Blocks[At]))
          if (Next != End || EndsInStore)
            Blocks.insert(Next);
    for (const Update &U : Others)
      if (Blocks.contains(U.Load->getParent()) &&
          none_of(Updates,
                  [&](const Update &Own) { return Own.Store == U.Store; }))
        Updates.push_back(U);
  }
  return all_of(drop_begin(Blocks), [&](BasicBlock *Block) {
    return all_of(predecessors(Block),
                  [&](BasicBlock *From) { return Blocks.contains(From); });
  });
}

/// Returns false if there is one that needs the other lanes.
bool Region::dropConstructs() {
  SmallVector<CallInst *> Constructs;
  for (BasicBlock *Block : Blocks)
    for (Instruction &I : *Block)
      if (constructOf(&I))
        Constructs.push_back(cast<CallInst>(&I));
  // A path that aborts picks the first lane, which is the one that gets there.
  if (!all_of(Constructs, [](const CallInst *Call) {
        return constructOf(Call) == Construct::Arguments ||
               constructOf(Call) == Construct::Pick;
      }))
    return false;
  for (CallInst *Call : Constructs) {
    if (constructOf(Call) == Construct::Pick)
      Call->replaceAllUsesWith(Call->getArgOperand(2));
    Call->eraseFromParent();
  }
  return true;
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

Function *Region::outline() {
  bool Found = findBlocks();
  for (const Update &U : Updates)
    setFlag(*U.Store, SharedUpdateMD);
  CodeExtractor Extractor(Blocks.getArrayRef());
  if (!Found || !Extractor.isEligible() || !dropConstructs())
    return nullptr;

  DebugLoc Where = store().getDebugLoc();
  IRBuilder<> B(Start->getSinglePredecessor()->getTerminator());
  B.SetCurrentDebugLocation(Where);
  Value *Collides = emitTest(B);
  Function *Serial = Extractor.extractCodeRegion(
      CodeExtractorAnalysisCache(*Start->getParent()));
  // Nothing looks into a function that the linker might replace.
  Serial->setLinkage(GlobalValue::WeakAnyLinkage);
  Serial->addFnAttr(simd::DescriptionAttr,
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
  InlineFunctionInfo Info;
  InlineFunction(*Twin, Info, /*MergeAttributes=*/false, nullptr,
                 /*InsertLifetime=*/false);
  return Serial;
}

} // namespace

void SharedUpdates::outline(Function &F, Diagnostics &Diags) {
  for (SmallVector<Update> Pending = findUpdates(F); !Pending.empty();
       Pending = findUpdates(F)) {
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
    for (User *Call : to_vector(Serial->users())) {
      InlineFunctionInfo Info;
      InlineFunction(*cast<CallBase>(Call), Info, /*MergeAttributes=*/false,
                     nullptr, /*InsertLifetime=*/false);
    }
}

SharedUpdates::~SharedUpdates() {
  // After an error, or before another attempt, the calls are still there.
  for (Function *Serial : Outlined) {
    Serial->replaceAllUsesWith(PoisonValue::get(Serial->getType()));
    Serial->eraseFromParent();
  }
}

} // namespace lanewise::ripple
