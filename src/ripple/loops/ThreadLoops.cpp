#include "ripple/loops/ThreadLoops.h"

#include "ripple/calls/Sources.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace lanewise::ripple {

namespace {

constexpr unsigned MaxThreadRank = 3;

/// The operands of a `share`.
struct Annotation {
  explicit Annotation(const CallInst &Share)
      : Threads(Share.getArgOperand(1)), Chunk(Share.getArgOperand(2)),
        Id(Share.getArgOperand(3)), Size(Share.getArgOperand(4)),
        Claim(Share.getArgOperand(5)), Dims(drop_begin(Share.args(), 6)) {}

  bool isDynamic() const { return !isa<ConstantPointerNull>(Claim); }

  Value *Threads;
  Value *Chunk;
  /// `ripple_thd_id`, `ripple_thd_get_block_size` and `__ripple_thd_claim`.
  Value *Id;
  Value *Size;
  Value *Claim;
  SmallVector<Value *, MaxThreadRank> Dims;
};

/// The blocks that the programmer wrote in the body.
auto bodyOf(const LoopHeader &Header) {
  return make_range(Header.Test->getSuccessor(0)->getIterator(),
                    Header.Increment->getIterator());
}

/// Counts from \p First while below \p End. \p Iterate emits the body, and
/// returns the next number. Returns the branch that goes round again.
BranchInst *emitLoop(IRBuilderBase &B, Value *First, Value *End,
                     function_ref<Value *(Value *Number)> Iterate) {
  BasicBlock *Before = B.GetInsertBlock();
  BasicBlock *After = createBlockAfter(Before);
  BasicBlock *Top = createBlockAfter(Before);
  B.CreateCondBr(B.CreateICmpULT(First, End), Top, After);
  B.SetInsertPoint(Top);
  PHINode *Number = B.CreatePHI(B.getInt64Ty(), 2);
  Number->addIncoming(First, Before);
  Value *Next = Iterate(Number);
  Number->addIncoming(Next, B.GetInsertBlock());
  BranchInst *Again = B.CreateCondBr(B.CreateICmpULT(Next, End), Top, After);
  B.SetInsertPoint(After);
  return Again;
}

Value *callRuntime(IRBuilderBase &B, Value *Callee, ArrayRef<Value *> Args) {
  SmallVector<Type *> Params;
  for (const Value *Arg : Args)
    Params.push_back(Arg->getType());
  CallInst *Call = B.CreateCall(
      FunctionType::get(B.getInt64Ty(), Params, false), Callee, Args);
  Call->setDoesNotThrow();
  return Call;
}

Value *divideRoundingUp(IRBuilderBase &B, Value *Dividend, Value *Divisor) {
  Value *Quotient = B.CreateUDiv(Dividend, Divisor);
  Value *Inexact = B.CreateIsNotNull(B.CreateURem(Dividend, Divisor));
  return B.CreateAdd(Quotient, B.CreateZExt(Inexact, B.getInt64Ty()));
}

/// Each of \p Shares divides up the chunks of the one before it.
void emitShares(IRBuilderBase &B, ArrayRef<CallInst *> Shares, Value *From,
                Value *To, Value *Granule, RangeEmitter Emit) {
  if (Shares.empty()) {
    Emit(From, To);
    return;
  }
  Annotation How(*Shares.front());
  DebugLoc Loop = B.getCurrentDebugLocation();
  B.SetCurrentDebugLocation(Shares.front()->getDebugLoc());
  Value *Position = B.getInt64(0);
  Value *Count = B.getInt64(1);
  uint64_t Dims = 0;
  for (Value *Written : How.Dims) {
    uint64_t Dim = cast<ConstantInt>(Written)->getZExtValue();
    std::array<Value *, 2> Args{How.Threads, B.getInt32(Dim)};
    Position =
        B.CreateAdd(Position, B.CreateMul(callRuntime(B, How.Id, Args), Count));
    Count = B.CreateMul(Count, callRuntime(B, How.Size, Args));
    Dims |= 1U << Dim;
  }

  Value *Trips = B.CreateNUWSub(To, From);
  Value *Size = createConstruct(B, Construct::Chunk, B.getInt64Ty(),
                                {B.getInt64(Dims), Trips, How.Chunk});
  Value *Even = B.CreateBinaryIntrinsic(
      Intrinsic::umax, divideRoundingUp(B, Trips, Count), B.getInt64(1));
  Size = B.CreateSelect(B.CreateIsNull(Size), Even, Size);
  if (Granule)
    Size = B.CreateBinaryIntrinsic(
        Intrinsic::uadd_sat, Size,
        B.CreateURem(B.CreateSub(Granule, B.CreateURem(Size, Granule)),
                     Granule));
  Value *Chunks = divideRoundingUp(B, Trips, Size);
  B.SetCurrentDebugLocation(Loop);

  auto Claim = [&](bool IsFirst) {
    return callRuntime(B, How.Claim,
                       {How.Threads, Chunks, B.getInt32(IsFirst)});
  };
  emitLoop(B, How.isDynamic() ? Claim(true) : Position, Chunks,
           [&](Value *Number) {
             Value *Start = B.CreateNUWAdd(From, B.CreateNUWMul(Number, Size));
             Value *Length = B.CreateBinaryIntrinsic(Intrinsic::umin, Size,
                                                     B.CreateNUWSub(To, Start));
             emitShares(B, Shares.drop_front(), Start,
                        B.CreateNUWAdd(Start, Length), Granule, Emit);
             return How.isDynamic() ? Claim(false) : B.CreateAdd(Number, Count);
           });
}

/// What is wrong with \p How, whose dimensions are added to \p Taken.
std::string faultIn(const Annotation &How, unsigned &Taken) {
  if (auto *Known = dyn_cast<ConstantInt>(How.Chunk);
      Known && Known->isNegative())
    return "the chunk of a thread loop cannot be negative";
  for (const Value *Written : How.Dims) {
    const auto *Known = dyn_cast<ConstantInt>(Written);
    if (!Known)
      return "the dimensions of a thread loop must be constant integers";
    std::string Dim = "dimension " + std::to_string(Known->getSExtValue());
    if (Known->uge(MaxThreadRank))
      return Dim + " is out of range: a thread block has dimensions 0 to 2";
    if (How.isDynamic() && !Known->isZero())
      return "a dynamic loop runs along dimension 0 only, not " + Dim;
    unsigned Bit = 1U << Known->getZExtValue();
    if ((std::exchange(Taken, Taken | Bit) & Bit) != 0)
      return Dim + " is listed twice";
  }
  return {};
}

/// Reports a mistake in the loop, and returns false.
bool refuse(const LoopHeader &Header, const Instruction &At, StringRef Text,
            Diagnostics &Diags) {
  Diags.error(At, Text).note(locate(*Header.Shares.front()),
                             "in this annotated loop");
  return false;
}

bool isBarrier(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  return Call && StringRef(demangle(Call->getCalledOperand()->getName()))
                         .split('(')
                         .first == "ripple_thd_barrier";
}

bool hasOnlyThreadLoops(Function &F) {
  using enum Construct;
  return !callsOf(Share, F).empty() &&
         all_of(instructions(F), [](const Instruction &I) {
           std::optional<Construct> Kind = constructOf(&I);
           return !Kind || is_contained({Share, LoopTest, LoopStep}, *Kind);
         });
}

bool expandAllThreadLoops(Function &F, Diagnostics &Diags) {
  for (CallInst *StepMarker : callsOf(Construct::LoopStep, F)) {
    std::optional<LoopHeader> Header = LoopHeader::read(*StepMarker, Diags);
    if (!Header || !checkThreadAnnotations(*Header, Diags) ||
        !expandThreadLoop(*Header, Diags))
      return false;
    StepMarker->eraseFromParent();
  }
  for (CallInst *Chunk : callsOf(Construct::Chunk, F)) {
    Chunk->replaceAllUsesWith(Chunk->getArgOperand(2));
    Chunk->eraseFromParent();
  }
  return true;
}

} // namespace

bool checkThreadAnnotations(const LoopHeader &Header, Diagnostics &Diags) {
  unsigned Taken = 0;
  for (const CallInst *Share : Header.Shares)
    if (std::string Fault = faultIn(Annotation(*Share), Taken);
        !Fault.empty()) {
      Diags.error(*Share, Fault);
      return false;
    }
  if (Taken == 0)
    return true;
  bool IsDynamic = any_of(Header.Shares, [](const CallInst *Share) {
    return Annotation(*Share).isDynamic();
  });
  for (const BasicBlock &Block : bodyOf(Header))
    for (const Instruction &I : Block) {
      if (constructOf(&I) == Construct::Chunk &&
          (dimsAt(cast<CallBase>(I), 0) & Taken) != 0)
        return refuse(
            Header, I,
            "this thread loop shares a dimension with the one around it",
            Diags);
      if (IsDynamic && isBarrier(I))
        return refuse(Header, I,
                      "a barrier cannot be in a dynamic loop, whose threads "
                      "run unrelated iterations",
                      Diags);
    }
  return true;
}

void emitChunks(const LoopHeader &Header, IRBuilderBase &B, Value *Trips,
                Value *Granule, RangeEmitter Emit) {
  emitShares(B, Header.Shares, B.getInt64(0), Trips, Granule, Emit);
  for (CallInst *Share : Header.Shares)
    Share->eraseFromParent();
}

bool expandThreadLoop(LoopHeader &Header, Diagnostics &Diags) {
  Function &F = *Header.Increment->getParent();
  BasicBlock *First = Header.Test->getSuccessor(0);
  for (const BasicBlock &Block : bodyOf(Header))
    for (const Instruction &I : Block)
      if (StringRef Fault = Header.faultInBody(I); !Fault.empty())
        return refuse(Header, I, Fault, Diags);
  if (!DominatorTree(F).dominates({Header.Test->getParent(), First},
                                  Header.Increment))
    return refuse(Header, *Header.Test,
                  "something jumps into the body of this annotated loop",
                  Diags);

  BasicBlock *Latch =
      BasicBlock::Create(F.getContext(), "", &F, Header.Increment);
  Header.Increment->replaceAllUsesWith(Latch);
  IRBuilder<> B(F.getContext());
  Value *Trips = Header.emitTripCount(B);
  B.SetCurrentDebugLocation(Header.Test->getDebugLoc());
  emitChunks(
      Header, B, Trips, /*Granule=*/nullptr, [&](Value *From, Value *To) {
        emitLoop(B, From, To, [&](Value *Number) {
          Header.setCounter(B, Number, nullptr, /*InRange=*/true);
          B.CreateBr(First);
          // A loop around this one reads the order of blocks as that of the
          // source.
          F.splice(std::next(B.GetInsertBlock()->getIterator()), &F,
                   First->getIterator(), std::next(Latch->getIterator()));
          B.SetInsertPoint(Latch);
          return B.CreateNUWAdd(Number, B.getInt64(1));
        })->setMetadata(LLVMContext::MD_loop, Header.Metadata);
      });
  Header.setCounter(B, Trips, nullptr, /*InRange=*/false);
  B.CreateBr(Header.Test->getSuccessor(1));
  return true;
}

void expandPlainThreadLoops(Module &M, Diagnostics &Diags) {
  if (none_of(M, [](const Function &F) {
        return constructOf(F) == Construct::Share;
      }))
    return;
  for (Function &F : M)
    if (hasOnlyThreadLoops(F) && !expandAllThreadLoops(F, Diags))
      replaceByTrap(F);
}

} // namespace lanewise::ripple
