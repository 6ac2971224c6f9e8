#include "ripple/calls/Specialise.h"

#include "ripple/Constructs.h"
#include "ripple/prepare/Blocks.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace lanewise::ripple {

using block::Shape;

namespace {

Value *loadLanes(IRBuilderBase &B, Value *Address, const Shape &Lanes,
                 Type *Element) {
  // A reduction in the callee may name dimensions that no argument has.
  return createConstruct(
      B, Construct::FromVector, Element,
      {declareBlock(B, {.Lanes = Lanes, .Rank = block::MaxRank}), Address,
       B.getInt64(Lanes.size()), B.getTrue()});
}

/// Sends every return to a new last block, which stores the result.
BasicBlock *storeResult(Function &Copy, ArrayRef<ReturnInst *> Returns,
                        Type *Ty) {
  IRBuilder<> B(BasicBlock::Create(Copy.getContext(), "", &Copy));
  PHINode *Result = Ty->isVoidTy() ? nullptr : B.CreatePHI(Ty, Returns.size());
  for (ReturnInst *Return : Returns) {
    if (Result)
      Result->addIncoming(Return->getReturnValue(), Return->getParent());
    B.SetCurrentDebugLocation(Return->getDebugLoc());
    ReplaceInstWithInst(Return, BranchInst::Create(B.GetInsertBlock()));
  }
  if (Result)
    createConstruct(B, Construct::ToVector, B.getVoidTy(),
                    {std::prev(Copy.arg_end()), B.getInt64(block::MaxLanes),
                     B.getFalse(), Result});
  BasicBlock *Exit = BasicBlock::Create(Copy.getContext(), "", &Copy);
  B.CreateBr(Exit);
  ReturnInst::Create(Copy.getContext(), Exit);
  return Exit;
}

} // namespace

Function *createSpecialisation(const Function &Callee, const Function &Body,
                               const CallShapes &Shapes) {
  IRBuilder<> B(Body.getContext());
  SmallVector<Type *> Params;
  for (auto [Param, Lanes] : zip(Body.args(), Shapes.Args))
    Params.push_back(Lanes.isScalar() ? Param.getType() : B.getPtrTy());
  Params.append(2, B.getPtrTy());
  Function *Copy =
      Function::Create(FunctionType::get(B.getVoidTy(), Params, false),
                       Function::InternalLinkage, Callee.getName() + ".ripple",
                       const_cast<Module *>(Callee.getParent()));

  BasicBlock *Prologue = BasicBlock::Create(B.getContext(), "", Copy);
  B.SetInsertPoint(Prologue);
  ValueToValueMapTy Copies;
  for (auto [Old, New, Lanes, Rank] :
       zip(Body.args(), Copy->args(), Shapes.Args, Shapes.BlockRanks)) {
    if (Rank >= 0)
      Copies[&Old] = declareBlock(
          B, {.Lanes = Lanes, .Rank = static_cast<unsigned>(Rank)});
    else
      Copies[&Old] =
          Lanes.isScalar() ? &New : loadLanes(B, &New, Lanes, Old.getType());
  }
  Value *Active = createConstruct(
      B, Construct::Implicit, B.getInt1Ty(),
      B.CreateIsNotNull(loadLanes(B, Copy->getArg(Body.arg_size()), Shapes.Mask,
                                  B.getInt8Ty())));

  SmallVector<ReturnInst *> Returns;
  CloneFunctionInto(Copy, &Body, Copies,
                    CloneFunctionChangeType::LocalChangesOnly, Returns);
  Copy->setAttributes(Copy->getAttributes().removeAttributesAtIndex(
      B.getContext(), AttributeList::ReturnIndex));
  Copy->removeFnAttr(Attribute::Memory);
  BasicBlock *First = Prologue->getNextNode();
  for (Instruction &I : make_early_inc_range(*First))
    if (auto *Local = dyn_cast<AllocaInst>(&I);
        Local && isa<Constant>(Local->getArraySize()))
      Local->moveBefore(Prologue->begin());
  B.CreateCondBr(Active, First,
                 storeResult(*Copy, Returns, Body.getReturnType()));
  return Copy;
}

Shape resultShapeOf(const Function &Copy, const Inferred &Facts) {
  for (const User *U : std::prev(Copy.arg_end())->users())
    return Facts.Lanes[cast<CallBase>(U)->getArgOperand(3)];
  return {};
}

} // namespace lanewise::ripple
