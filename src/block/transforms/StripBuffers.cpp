#include "block/transforms/StripBuffers.h"

#include "block/ir/Access.h"
#include "block/ir/Values.h"
#include "support/Vectors.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace lanewise::block {

Type *storedType(Type *Element) {
  return Element->isIntegerTy(1) ? Type::getInt8Ty(Element->getContext())
                                 : Element;
}

void save(IRBuilderBase &B, Value *V, Value *Address) {
  Type *Element = storedType(V->getType()->getScalarType());
  V = B.CreateZExt(V, V->getType()->getWithNewType(Element));
  if (!isBlock(V)) {
    B.CreateStore(V, Address);
    return;
  }
  Access Where = Access::dense(B, Address, Shape(widthOf(V)), Element);
  Where.Stored = V;
  Where.create(B);
}

Value *restore(IRBuilderBase &B, Value *Address, const Shape &Whole,
               Type *Element) {
  Type *Stored = storedType(Element);
  Value *Loaded = nullptr;
  if (Whole.isScalar())
    Loaded = B.CreateLoad(Stored, Address);
  else
    Loaded = Access::dense(B, Address, Whole, Stored).create(B);
  return B.CreateTrunc(Loaded, typeOf(Whole, Element));
}

static AllocaInst *createArray(Function &F, const Value &Like) {
  AllocaInst *New =
      IRBuilder<>(&F.front(), F.front().begin())
          .CreateAlloca(ArrayType::get(
              storedType(Like.getType()->getScalarType()), widthOf(&Like)));
  New->setAlignment(std::max(New->getAlign(), Align(64)));
  return New;
}

Buffers::LiveRange Buffers::liveRangeOf(const Instruction &Member) const {
  LiveRange Range;
  SmallVector<const BasicBlock *> LiveIn;
  for (const Use &U : Member.uses()) {
    const auto *Reader = cast<Instruction>(U.getUser());
    if (const StripRun *Run = runOf(Reader))
      Reader = Run->End;
    else if (const auto *Phi = dyn_cast<PHINode>(Reader))
      Reader = Phi->getIncomingBlock(U)->getTerminator();
    const Instruction *&Last = Range[Reader->getParent()];
    if (!Last || Last->comesBefore(Reader))
      Last = Reader;
    LiveIn.push_back(Reader->getParent());
  }
  SmallPtrSet<const BasicBlock *, 8> Seen{Member.getParent()};
  while (!LiveIn.empty())
    if (const BasicBlock *Code = LiveIn.pop_back_val();
        Seen.insert(Code).second)
      for (const BasicBlock *From : predecessors(Code)) {
        Range[From] = From->getTerminator();
        LiveIn.push_back(From);
      }
  return Range;
}

Buffers::Buffers(Function &F, ArrayRef<StripRun> Runs) : F(F) {
  for (const StripRun &Run : Runs)
    for (Instruction *I : Run.Members)
      RunOf[I] = &Run;

  // Of two values that are needed at once, the earlier is live where the later
  // is made. So an array need only know where its earlier values are live.
  using Shared = std::pair<AllocaInst *, LiveRange>;
  DenseMap<Type *, SmallVector<Shared, 0>> Arrays;
  for (const StripRun &Run : Runs)
    for (Instruction *I : Run.Members) {
      if (Run.isSummedAcross(*I) ||
          all_of(I->users(), [&](User *U) { return runOf(U) == &Run; }))
        continue;
      auto &Alike = Arrays[I->getType()];
      Shared *Free = find_if(Alike, [&](const Shared &Array) {
        const Instruction *Last = Array.second.lookup(I->getParent());
        return !Last || Last->comesBefore(Run.End);
      });
      if (Free == Alike.end())
        Free = &Alike.emplace_back(createArray(F, *I), LiveRange());
      Known[I] = Free->first;
      for (auto [Code, Reader] : liveRangeOf(*I))
        if (const Instruction *&Last = Free->second[Code];
            !Last || Last->comesBefore(Reader))
          Last = Reader;
    }
}

Value *Buffers::of(Value *V) {
  if (Value *Found = Known.lookup(V))
    return Found;
  IRBuilder<> B(F.getContext());
  if (isa<Constant>(V)) {
    Type *Element = storedType(V->getType()->getScalarType());
    auto Lanes = map_to_vector(seq(widthOf(V)), [&](unsigned Lane) {
      return cast<Constant>(
          B.CreateZExt(B.CreateExtractElement(V, Lane), Element));
    });
    auto *Ty = ArrayType::get(Element, Lanes.size());
    return Known[V] = new GlobalVariable(
               *F.getParent(), Ty, /*isConstant=*/true,
               GlobalValue::PrivateLinkage, ConstantArray::get(Ty, Lanes));
  }
  Value *New = Known[V] = createArray(F, *V);
  if (auto *I = dyn_cast<Instruction>(V))
    B.SetInsertPoint(I->getInsertionPointAfterDef().value());
  else
    B.SetInsertPointPastAllocas(&F);
  save(B, V, New);
  return New;
}

bool demotePhis(Function &F, unsigned MaxLanes) {
  SmallVector<PHINode *> Phis;
  for (Instruction &I : instructions(F))
    if (isa<PHINode>(I) && roleOf(I) == Role::Lanewise &&
        widthOf(&I) > MaxLanes)
      Phis.push_back(cast<PHINode>(&I));
  // An array holds its value only along the edges into the phi, so it is taken
  // only for the other phis that the same blocks lead to.
  DenseMap<Type *, SmallVector<AllocaInst *>> Arrays;
  DenseSet<std::pair<const AllocaInst *, const BasicBlock *>> Taken;
  for (PHINode *Phi : Phis) {
    auto &Alike = Arrays[Phi->getType()];
    AllocaInst **Free = find_if(Alike, [&](const AllocaInst *Array) {
      return none_of(Phi->blocks(), [&](const BasicBlock *From) {
        return Taken.contains({Array, From});
      });
    });
    AllocaInst *Array =
        Free != Alike.end() ? *Free : Alike.emplace_back(createArray(F, *Phi));
    for (auto [V, From] : zip(Phi->incoming_values(), Phi->blocks()))
      if (IRBuilder<> B(From->getTerminator());
          Taken.insert({Array, From}).second && !isa<PoisonValue>(V))
        save(B, V, Array);
    IRBuilder<> B(Phi->getParent(), Phi->getParent()->getFirstInsertionPt());
    Phi->replaceAllUsesWith(restore(B, Array, Shape(widthOf(Phi)),
                                    Phi->getType()->getScalarType()));
    Phi->eraseFromParent();
  }
  return !Phis.empty();
}

} // namespace lanewise::block
