#include "ripple/calls/Inline.h"

#include "ripple/Constructs.h"
#include "ripple/Tags.h"
#include "ripple/calls/MatrixLibrary.h"
#include "ripple/calls/Versions.h"
#include "ripple/prepare/Origins.h"
#include "ripple/prepare/Simplify.h"
#include "ripple/shapes/Variance.h"
#include "target/Architecture.h"
#include "target/Target.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/InlineCost.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace lanewise::ripple {

namespace {

/// A plain call that expands to more instructions than this runs lane by lane.
constexpr unsigned MaxPlainCallSize = 50'000;
constexpr unsigned MaxFunctionSize = 1'000'000;
constexpr unsigned MaxDepth = 200;

/// Whether \p F can return after an exception, which would be one lane's
/// affair.
bool catches(const Function &F) {
  return any_of(instructions(F), [](const Instruction &I) {
    const auto *Marker = dyn_cast<CallBase>(&I);
    return Marker &&
           Marker->getCalledOperand()->getName() == "__cxa_begin_catch";
  });
}

bool pointsToLocal(const Value *V) { return !localsAt(V).empty(); }

/// The calls that hand the address of a local on to block code, as `a[k]` and
/// `std::tie(x, y)` do. Out of line, they would hide what that code touches.
SmallPtrSet<const Value *, 16> findAccessors(const Function &F,
                                             const Variance &Varying,
                                             const Sources &Functions) {
  SetVector<const Value *> Operands;
  for (const Instruction &I : instructions(F))
    if (I.mayWriteToMemory() &&
        (Varying.hasVaryingOperand(I) || Varying.isMasked(I.getParent())))
      Operands.insert_range(I.operand_values());
  SmallPtrSet<const Value *, 16> Calls;
  for (const Value *Operand : Operands)
    for (const Value *Origin : originsOf(Operand))
      if (const auto *Call = dyn_cast<CallBase>(Origin);
          Call && !Functions.mayAllocate(*Call) &&
          any_of(drop_begin(Call->args(), constructedBy(*Call) ? 1 : 0),
                 pointsToLocal))
        Calls.insert(Call);
  return Calls;
}

/// What the blocks and the constants of the constructs in \p F are made from.
SetVector<const Value *> inputsOfConstants(const Function &F) {
  SetVector<const Value *> Inputs;
  for (const Instruction &I : instructions(F)) {
    if (!constructOf(&I))
      continue;
    Inputs.insert_range(constantArguments(cast<CallBase>(I)));
    if (const Use *Block = blockArgument(cast<CallBase>(I)))
      Inputs.insert(*Block);
  }
  for (unsigned Index = 0; Index < Inputs.size(); ++Index)
    if (const auto *I = dyn_cast<Instruction>(Inputs[Index]);
        I && !isa<CallBase, LoadInst>(I))
      Inputs.insert_range(I->operand_values());
  return Inputs;
}

/// Code takes the registers of the function that it ends up in, so this is not
/// done to a source. Returns whether \p F has changed.
bool foldNativeBytes(Function &F, FunctionAnalysisManager &Analyses) {
  SmallVector<CallInst *> Calls = callsOf(Construct::NativeBytes, F);
  std::unique_ptr<Target> Machine = Target::of(F, Analyses);
  for (CallInst *Call : Calls) {
    Call->replaceAllUsesWith(
        ConstantInt::get(Call->getType(), Machine->registerBits() / 8));
    Call->eraseFromParent();
  }
  return !Calls.empty();
}

class InlineRounds {
public:
  InlineRounds(const Inliner &Context, Function &F, CallChoices &Choices)
      : Context(Context), F(F), Choices(Choices) {}

  /// Inlines the calls that are wanted now. Returns whether there were any.
  bool runOnce();

  bool Broken = false;

private:
  bool isWanted(const CallBase &Call, const Variance &Varying) const;
  bool isAllowed(const CallBase &Call, Function &Callee) const;
  bool expand(CallBase &Call, ArrayRef<Value *> BlockArgs);

  const Inliner &Context;
  Function &F;
  CallChoices &Choices;
  DenseMap<const MDNode *, unsigned> Sizes;
  /// The PlainCallMD of the inlined calls in which something varies.
  SmallPtrSet<const MDNode *, 16> PlainBlockCalls;
};

bool InlineRounds::isWanted(const CallBase &Call,
                            const Variance &Varying) const {
  // Under a mask, what the callee does to a local happens in some lanes only.
  // In a plain function, a call that stays might have effects.
  return Varying.hasVaryingOperand(Call) ||
         (PlainBlockCalls.contains(Call.getMetadata(PlainCallMD)) &&
          !Varying.isDeadEnd(Call.getParent())) ||
         Context.Incomplete.contains(versionFor(Call)) ||
         (Varying.isMasked(Call.getParent()) &&
          any_of(Call.args(), pointsToLocal));
}

bool InlineRounds::isAllowed(const CallBase &Call, Function &Callee) const {
  const MDNode *Site = Call.getMetadata(CallSiteMD);
  if (Context.Vectors.anyNamedFor(Call) && !Choices.NoCandidate.contains(Site))
    return false;
  if (!Context.Functions.isRipple(Callee) &&
      (Choices.LaneByLane.contains(Site) || catches(Callee)))
    return false;
  return !Context.Functions.isRecursive(Callee) &&
         !Call.hasMetadata(OutOfLineMD) && isCompatible(F, Callee);
}

bool InlineRounds::expand(CallBase &Call, ArrayRef<Value *> BlockArgs) {
  Function &Callee = *Call.getCalledFunction();
  Function *Body = Context.Functions.bodyOf(Callee);
  Broken |= !Body;
  if (!Body || !isInlineViable(*Body).isSuccess())
    return false;

  MDNode *Plain = Call.getMetadata(PlainCallMD);
  bool Outermost = !Plain && !Context.Functions.isRipple(Callee);
  if (Outermost)
    Plain = MDNode::getDistinct(F.getContext(), Call.getMetadata(CallSiteMD));
  DebugLoc Where = Call.getDebugLoc();
  InlineFunctionInfo Info;
  SmallVector<BasicBlock *> Blocks =
      inlineBody(dropPerLaneBundle(Call), *Body, Info);
  if (Blocks.empty() || !Plain)
    return !Blocks.empty();

  if (Outermost && !BlockArgs.empty()) {
    // The call has the shape of its arguments even if it ignores them.
    IRBuilder<> B(Blocks.front(), Blocks.front()->begin());
    B.SetCurrentDebugLocation(Where);
    createConstruct(B, Construct::Arguments, B.getVoidTy(), BlockArgs);
  }
  for (AllocaInst *Local : Info.StaticAllocas)
    setFlag(*Local, CalleeLocalMD);
  for (BasicBlock *Block : Blocks)
    for (Instruction &I : *Block) {
      I.setMetadata(PlainCallMD, Plain);
      if (isa<AllocaInst>(I))
        setFlag(I, CalleeLocalMD);
      if (++Sizes[Plain] == MaxPlainCallSize)
        Choices.LaneByLane.insert(cast<MDNode>(Plain->getOperand(0)));
    }
  return true;
}

bool InlineRounds::runOnce() {
  Variance Varying(F);
  SetVector<const Value *> Inputs = inputsOfConstants(F);
  Inputs.insert_range(findAccessors(F, Varying, Context.Functions));
  for (const Instruction &I : instructions(F))
    if (const MDNode *Plain = I.getMetadata(PlainCallMD);
        Plain && Varying.hasVaryingOperand(I))
      PlainBlockCalls.insert(Plain);
  // Inlining one call replaces arguments of the next, so remember positions.
  SmallVector<std::pair<CallBase *, SmallVector<unsigned, 4>>> Calls;
  for (Instruction &I : instructions(F)) {
    auto *Call = dyn_cast<CallBase>(&I);
    if (!Call || !(isWanted(*Call, Varying) || Inputs.contains(Call)))
      continue;
    // Block code cannot wait for run time to learn which version it calls.
    if (Function *Version = versionFor(*Call);
        Version && !Version->isDeclaration())
      Call->setCalledOperand(Version);
    Function *Callee = definedCallee(*Call);
    if (!Callee || !isAllowed(*Call, *Callee))
      continue;
    auto &Positions =
        Calls.emplace_back(Call, SmallVector<unsigned, 4>()).second;
    for (const Use &Arg : Call->data_ops())
      if (Varying.varies(Arg) && !Arg->getType()->isPointerTy())
        Positions.push_back(Arg.getOperandNo());
  }

  bool Changed = false;
  for (auto &[Call, Positions] : Calls)
    Changed |= expand(*Call, map_to_vector(Positions, [&](unsigned Position) {
      return Call->getOperand(Position);
    }));
  return Changed;
}

} // namespace

bool isCompatible(const Function &Caller, const Function &Callee) {
  return !Callee.hasFnAttribute(NewAccumulatorAttr) &&
         Architecture::of(Caller).canInline(Caller, Callee);
}

SmallVector<BasicBlock *> inlineBody(CallBase &Call, Function &Body,
                                     InlineFunctionInfo &Info) {
  // In blocks of its own, the callee's code is told apart from the caller's.
  BasicBlock *First = SplitBlock(Call.getParent(), &Call);
  if (isa<CallInst>(Call))
    SplitBlock(First, Call.getNextNode());
  BasicBlock *Past = First->getNextNode();
  Function *Callee = Call.getCalledFunction();
  Call.setCalledFunction(&Body);
  if (!InlineFunction(Call, Info, /*MergeAttributes=*/true, nullptr,
                      /*InsertLifetime=*/false)
           .isSuccess()) {
    Call.setCalledFunction(Callee);
    return {};
  }
  SmallVector<BasicBlock *> Blocks;
  for (BasicBlock *Block = First; Block != Past; Block = Block->getNextNode())
    Blocks.push_back(Block);
  return Blocks;
}

Inliner::Outcome Inliner::run(Function &F, CallChoices &Choices,
                              Diagnostics &Diags) const {
  InlineRounds Rounds(*this, F, Choices);
  unsigned Refused = Choices.LaneByLane.size();
  if (foldNativeBytes(F, Functions.analyses()))
    simplify(F, Functions.analyses());
  for (unsigned Depth = 0; Rounds.runOnce(); ++Depth) {
    if (Choices.LaneByLane.size() != Refused)
      return Outcome::Retry;
    if (Depth > MaxDepth) {
      Diags.error(F.getEntryBlock().front(),
                  "the calls in this function's block code are nested too "
                  "deeply: the limit is " +
                      Twine(MaxDepth));
      return Outcome::Failed;
    }
    if (F.getInstructionCount() > MaxFunctionSize) {
      Diags.error(F.getEntryBlock().front(),
                  "this function is too large to vectorize once the calls in "
                  "its block code are inlined: the limit is " +
                      Twine(MaxFunctionSize) + " instructions");
      return Outcome::Failed;
    }
    foldNativeBytes(F, Functions.analyses());
    simplify(F, Functions.analyses());
    spreadPlainCallTags(F);
  }
  return Rounds.Broken ? Outcome::Failed : Outcome::Done;
}

void spreadPlainCallTags(Function &F) {
  unsigned Kind = F.getContext().getMDKindID(PlainCallMD);
  for (BasicBlock &Block : F) {
    auto Tagged = find_if(
        Block, [&](const Instruction &I) { return I.hasMetadata(Kind); });
    if (Tagged != Block.end())
      for (Instruction &I : Block)
        I.setMetadata(Kind, Tagged->getMetadata(Kind));
  }
}

} // namespace lanewise::ripple
