#include "autovec/rewrites/MinMaxElement.h"

#include "support/CrashNote.h"
#include "support/Sanitizers.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace lanewise::autovec {

namespace {

struct Search {
  Type *Element;
  CmpInst::Predicate Less;
  /// Of the first iterator, among the arguments.
  unsigned Position;
};

/// In libstdc++ and libc++, with the ranges forms, if it compares by `<`.
std::optional<Search> searchOf(const Function &F) {
  static const Regex Signature(
      " std::(__1::)?(minmax_element|__minmax_element_impl|"
      "ranges::__minmax_element_fn::operator\\(\\))(\\[[^]]*])?<.*>\\("
      "(__gnu_cxx::__normal_iterator<|std::__1::__wrap_iter<)?"
      "([a-z ]+)\\*(, std::vector<[a-z ]+, std::allocator<[a-z ]+>>)?>?, "
      "(.*)\\)( const)?$");
  static const Regex Comparison(
      "^(, std::(__1::)?(ranges::less|identity|less<void>)&?)*$");
  if (!F.getName().contains("minmax_element"))
    return std::nullopt;
  std::string Name = demangle(F.getName());
  SmallVector<StringRef, 9> Parts;
  if (!Signature.match(Name, &Parts))
    return std::nullopt;
  // The second iterator is of the same type.
  StringRef Rest = Parts[7];
  StringRef Iterator(Parts[5].begin() - Parts[4].size(),
                     Parts[7].begin() - Parts[5].begin() + Parts[4].size());
  if (!Rest.consume_front(Iterator.drop_back(strlen(", "))) ||
      !Comparison.match(Rest))
    return std::nullopt;
  StringRef Number = Parts[5];
  Number.consume_back(" const");
  bool IsUnsigned = Number.consume_front("unsigned ");
  LLVMContext &Context = F.getContext();
  Type *Element =
      StringSwitch<Type *>(Number)
          .Case("signed char", Type::getInt8Ty(Context))
          .Case("char", IsUnsigned ? Type::getInt8Ty(Context) : nullptr)
          .Case("short", Type::getInt16Ty(Context))
          .Case("int", Type::getInt32Ty(Context))
          .Cases({"long", "long long"}, Type::getInt64Ty(Context))
          .Case("float", Type::getFloatTy(Context))
          .Case("double", Type::getDoubleTy(Context))
          .Default(nullptr);
  if (!Element)
    return std::nullopt;
  CmpInst::Predicate Less = IsUnsigned ? CmpInst::ICMP_ULT : CmpInst::ICMP_SLT;
  return Search{.Element = Element,
                .Less = Element->isIntegerTy() ? Less : CmpInst::FCMP_OLT,
                .Position = Parts[2].ends_with("()") ? 1U : 0U};
}

/// Whether it takes two words, and returns two.
bool hasPlainSignature(const Function &F, const Search &Own) {
  const DataLayout &DL = F.getDataLayout();
  auto IsWord = [&](unsigned Index) {
    return Index < F.arg_size() && F.getArg(Index)->getType()->isIntOrPtrTy() &&
           DL.getTypeSizeInBits(F.getArg(Index)->getType()) == 64;
  };
  return IsWord(Own.Position) && IsWord(Own.Position + 1) &&
         F.getReturnType()->isAggregateType() &&
         DL.getTypeSizeInBits(F.getReturnType()) == 128;
}

void addPlainLoop(Function &F, const Search &Own) {
  BasicBlock *Library =
      F.front().splitBasicBlock(F.front().getFirstNonPHIOrDbgOrAlloca());
  F.front().getTerminator()->eraseFromParent();
  auto CreateBlock = [&] {
    return BasicBlock::Create(F.getContext(), "", &F, Library);
  };
  BasicBlock *Before = CreateBlock();
  BasicBlock *Body = CreateBlock();
  BasicBlock *After = CreateBlock();
  BasicBlock *Done = CreateBlock();
  IRBuilder<> B(&F.front());
  if (DISubprogram *Source = F.getSubprogram())
    B.SetCurrentDebugLocation(
        DILocation::get(F.getContext(), Source->getLine(), 0, Source));
  Value *First = B.CreateBitOrPointerCast(F.getArg(Own.Position), B.getPtrTy());
  Value *Count = B.CreatePtrDiff(
      Own.Element,
      B.CreateBitOrPointerCast(F.getArg(Own.Position + 1), B.getPtrTy()),
      First);
  // With fewer, vectors do not make up for the comparisons that pairs save.
  constexpr unsigned Fewest = 96;
  B.CreateCondBr(B.CreateICmpSGE(Count, B.getInt64(Fewest)), Before, Library);
  B.SetInsertPoint(Before);
  Value *Start = B.CreateLoad(Own.Element, First);
  B.CreateBr(Body);

  B.SetInsertPoint(Body);
  auto Carry = [&](Value *Initial) {
    PHINode *Phi =
        IRBuilder<>(Body, Body->begin()).CreatePHI(Initial->getType(), 2);
    Phi->addIncoming(Initial, Before);
    return Phi;
  };
  auto GoOn = [&](PHINode *Phi, Value *Next) {
    Phi->addIncoming(Next, Body);
    return Next;
  };
  PHINode *Index = Carry(B.getInt64(0));
  Value *X =
      B.CreateLoad(Own.Element, B.CreateInBoundsGEP(Own.Element, First, Index));
  bool IsReal = Own.Element->isFloatingPointTy();
  SmallVector<Value *, 2> Positions;
  for (CmpInst::Predicate Better :
       {Own.Less,
        IsReal ? CmpInst::FCMP_OGE : CmpInst::getInversePredicate(Own.Less)}) {
    PHINode *Best = Carry(Start);
    PHINode *Where = Carry(B.getInt64(0));
    Value *Wins = B.CreateCmp(Better, X, Best);
    GoOn(Best, B.CreateSelect(Wins, X, Best));
    Positions.push_back(GoOn(Where, B.CreateSelect(Wins, Index, Where)));
  }
  PHINode *NaNs = Carry(B.getInt32(0));
  Value *HasNaN =
      GoOn(NaNs, B.CreateOr(NaNs, B.CreateZExt(IsReal ? B.CreateFCmpUNO(X, X)
                                                      : B.getFalse(),
                                               B.getInt32Ty())));
  Value *Next = GoOn(Index, B.CreateNUWAdd(Index, B.getInt64(1)));
  B.CreateCondBr(B.CreateICmpEQ(Next, Count), After, Body);
  B.SetInsertPoint(After);
  B.CreateCondBr(B.CreateIsNull(HasNaN), Done, Library);

  B.SetInsertPoint(Done);
  Value *Both = IRBuilder<>(&F.front(), F.front().begin())
                    .CreateAlloca(F.getReturnType());
  for (auto [Which, Where] : enumerate(Positions))
    B.CreateStore(B.CreateInBoundsGEP(Own.Element, First, Where),
                  B.CreateConstGEP1_64(B.getPtrTy(), Both, Which));
  B.CreateRet(B.CreateLoad(F.getReturnType(), Both));
}

} // namespace

PreservedAnalyses MinMaxElementPass::run(Function &F,
                                         FunctionAnalysisManager &) const {
  std::optional<Search> Own = searchOf(F);
  if (!Own || !hasPlainSignature(F, *Own) || checksAccesses(F) ||
      F.hasOptSize() || F.hasFnAttribute(Attribute::StrictFP) ||
      Selected.skips(F) || !Selected.allows(F, DebugLoc()))
    return PreservedAnalyses::all();
  CrashNote Note(F, CrashNote::In::Automatic);
  addPlainLoop(F, *Own);
  return PreservedAnalyses::none();
}

} // namespace lanewise::autovec
