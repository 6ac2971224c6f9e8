/// \file
/// Finds the vector candidates of the module, which the front end has already
/// diagnosed, and chooses among them and those of libraries.

#include "ripple/calls/Candidates.h"

#include "ripple/calls/CandidateName.h"
#include "ripple/calls/Purity.h"
#include "ripple/calls/Versions.h"
#include "ripple/diagnostics/SourceName.h"
#include "target/Architecture.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace lanewise::ripple {

static Candidate::Operand operandOf(const Tensor &T, LLVMContext &Context) {
  Type *Element = nullptr;
  switch (T.Element) {
  case Tensor::Kind::Integer:
    Element = Type::getIntNTy(Context, T.Bits);
    break;
  case Tensor::Kind::Float:
    Element = T.Bits == 16   ? Type::getHalfTy(Context)
              : T.Bits == 32 ? Type::getFloatTy(Context)
                             : Type::getDoubleTy(Context);
    break;
  case Tensor::Kind::BFloat:
    Element = Type::getBFloatTy(Context);
    break;
  case Tensor::Kind::Pointer:
    Element = PointerType::getUnqual(Context);
    break;
  }
  return {
      .Element = Element, .Lanes = T.Lanes, .IsVector = !T.Lanes.isScalar()};
}

unsigned Candidate::width() const {
  unsigned Most = Result ? Result->Lanes.size() : 1;
  for (const Operand &Param : Params)
    Most = std::max(Most, Param.Lanes.size());
  return Most;
}

bool Candidate::resizes() const {
  auto IsShorter = [&](const Operand &Own) {
    return Own.IsVector && ratioOf(Own) != 1;
  };
  return ElementWise &&
         (any_of(Params, IsShorter) || (Result && IsShorter(*Result)));
}

std::optional<block::Shape>
Candidate::runFor(ArrayRef<block::Shape> Args) const {
  std::optional<block::Shape> All = block::Shape();
  for (auto [Param, Given] : zip_equal(Params, Args)) {
    block::Shape Widest = Given;
    if (Param.IsVector && !Given.isScalar())
      Widest[0] *= ratioOf(Param);
    All = All && Param.IsVector ? broadcast(*All, Widest) : All;
  }
  auto Divides = [&](const Operand &Own) {
    return !Own.IsVector || (*All)[0] % ratioOf(Own) == 0;
  };
  return All && all_of(Params, Divides) && (!Result || Divides(*Result))
             ? All
             : std::nullopt;
}

/// Whether each of \p Types is one value of \p Fn, and each scalar is itself.
static bool fitsABI(const Function &Fn, const Signature &Types) {
  auto Fits = [&](const Tensor &T, Type *Passed) {
    return !T.Lanes.isScalar() ||
           operandOf(T, Fn.getContext()).Element == Passed;
  };
  return (!Types.Result || Fits(*Types.Result, Fn.getReturnType())) &&
         equal(Types.Params,
               Fn.getFunctionType()->params().drop_front(
                   Fn.hasParamAttribute(0, Attribute::StructRet)),
               Fits);
}

void Candidates::add(Function &Fn, const Function &Body,
                     const Signature &Declared, StringRef ScalarModule) {
  SourceName Spelled = sourceNameOf(Fn);
  auto Refuse = [&](const Twine &Why) {
    Diags.error(DebugLoc(), "'" + Spelled.Base + "' of '" +
                                Body.getParent()->getModuleIdentifier() +
                                "' cannot be a vector candidate: " + Why);
  };
  Expected<CandidateName> Name = CandidateName::parse(Spelled.Base);
  if (!Name)
    return Refuse(toString(Name.takeError()));
  Expected<Signature> Types = Name->applyTo(Declared);
  if (!Types)
    return Refuse(toString(Types.takeError()));
  if (!fitsABI(Fn, *Types))
    return Refuse("the calling convention splits or converts its operands");

  Candidate New{};
  New.Fn = &Fn;
  New.ScalarName = Spelled.Scope + Name->Scalar.str();
  New.ScalarModule = ScalarModule;
  New.ElementWise = Name->ElementWise;
  if (Types->Result)
    New.Result = operandOf(*Types->Result, M.getContext());
  SmallPtrSet<const Value *, 4> Vectors;
  const Argument *Param = Body.arg_begin();
  if (Body.hasParamAttribute(0, Attribute::StructRet))
    Vectors.insert(Param++);
  for (const Tensor &T : Types->Params) {
    if (New.Params.emplace_back(operandOf(T, M.getContext())).IsVector)
      Vectors.insert(Param);
    ++Param;
  }
  if (Name->Masked)
    New.Mask = New.Params.pop_back_val();
  New.Pure = Name->Pure || isHarmless(Body, Vectors);
  ByName[New.ScalarName].push_back(New);
}

Candidates::Candidates(Module &M, ArrayRef<std::string> Libraries,
                       Diagnostics &Diags)
    : M(M), Diags(Diags) {
  for (GlobalVariable &Keeper : M.globals()) {
    StringRef Label = GlobalValue::dropLLVMManglingEscape(Keeper.getName());
    if (!Label.consume_front(KeeperPrefix) || !Keeper.hasInitializer())
      continue;
    Keepers.push_back(&Keeper);
    auto [Text, ScalarModule] = Label.split(' ').first.split('@');
    std::optional<Signature> Types = Signature::parse(Text);
    if (!Types)
      continue;
    for (Function *Fn :
         versionsOf(Keeper.getInitializer()->stripPointerCastsAndAliases())) {
      Fn->addFnAttr(SignatureAttribute, Text);
      add(*Fn, *Fn, *Types, ScalarModule);
    }
  }
  for (const std::string &Path : Libraries)
    readLibrary(Path);
}

SmallVector<Function *> Candidates::functions() const {
  SmallVector<Function *> All;
  for (const auto &Namesakes : ByName)
    for (const Candidate &C : Namesakes.second)
      All.push_back(C.Fn);
  return All;
}

void Candidates::addCopy(const Function &Fn, Function &Copy) {
  Keepers.push_back(new GlobalVariable(M, Copy.getType(), true,
                                       GlobalValue::ExternalLinkage, &Copy));
  for (auto &[Name, Namesakes] : ByName) {
    auto Original =
        find_if(Namesakes, [&](const Candidate &C) { return C.Fn == &Fn; });
    if (Original != Namesakes.end())
      Namesakes.insert(std::next(Original), Candidate(*Original))->Fn = &Copy;
  }
}

static bool fits(const Candidate &C, const CandidateQuery &Query) {
  Type *Returned = Query.Call.getType();
  if (C.Fn == &Query.Caller || C.Params.size() != Query.Args.size() ||
      (C.Result ? C.Result->Element != Returned : !Returned->isVoidTy()))
    return false;
  // Anything else would change what an operator means.
  if (!isa<CallBase>(Query.Call) && !(C.ElementWise && C.Pure))
    return false;
  if (!C.ScalarModule.empty() && C.ScalarModule != calleeModuleOf(Query.Call))
    return false;
  if (C.Result && C.Result->Lanes.rank() > Query.Rank)
    return false;

  for (auto [Param, Arg, Given] : zip(C.Params, Query.Args, Query.ArgShapes)) {
    if (Param.Element != Arg->getType() || Param.Lanes.rank() > Query.Rank)
      return false;
    if (!(C.ElementWise && Param.IsVector) && Given != Param.Lanes)
      return false;
  }
  bool AllScalar =
      all_of(Query.ArgShapes, std::mem_fn(&block::Shape::isScalar));
  // Pieces can be put together only if each lane has a result of its own.
  if (C.ElementWise)
    return !AllScalar && C.runFor(Query.ArgShapes) &&
           (!C.Result || C.Result->IsVector) &&
           (isa<CallBase>(Query.Call) || !C.resizes());
  if (Query.Block)
    return !C.Result || broadcast(C.Result->Lanes, *Query.Block);
  return !AllScalar;
}

bool Candidates::anyNamedFor(const Instruction &Call) const {
  return !ByName.empty() && ByName.contains(scalarNameOf(Call));
}

const Candidate *Candidates::match(const CandidateQuery &Query) const {
  const auto *Call = dyn_cast<CallBase>(&Query.Call);
  if (ByName.empty() || (Call && Call->getFunctionType()->isVarArg()))
    return nullptr;
  auto Named = ByName.find(scalarNameOf(Query.Call));
  if (Named == ByName.end())
    return nullptr;

  const Function &Caller = *Query.Call.getFunction();
  const Candidate *SecondBest = nullptr;
  const Candidate *Foreign = nullptr;
  for (const Candidate &C : Named->second) {
    if (!fits(C, Query))
      continue;
    if (!missingFeature(Caller, *C.Fn).empty() ||
        !whyNotCallable(Caller, *C.Fn).empty()) {
      if (!Foreign || (Query.Masked && !Foreign->Mask && !Foreign->Pure))
        Foreign = &C;
      continue;
    }
    if (Query.Masked ? C.Mask || C.Pure : !C.Mask)
      return &C;
    if (!SecondBest)
      SecondBest = &C;
  }
  // A version for an older CPU has to make do with the scalar function.
  return SecondBest || !M.ifunc_empty() ? SecondBest : Foreign;
}

/// Erases those of \p Work that nothing needs, and then what only they needed.
static void eraseUnused(SetVector<GlobalValue *> Work) {
  while (!Work.empty()) {
    GlobalValue *Global = Work.pop_back_val();
    Global->removeDeadConstantUsers();
    bool UsedElsewhere = any_of(Global->users(), [&](const User *U) {
      return !isa<Instruction>(U) ||
             cast<Instruction>(U)->getFunction() != Global;
    });
    if (UsedElsewhere ||
        !(Global->isDeclaration() || Global->isDiscardableIfUnused()))
      continue;
    SmallVector<Value *> Operands(Global->operands());
    if (auto *Fn = dyn_cast<Function>(Global))
      for (Instruction &I : instructions(Fn))
        append_range(Operands, I.operands());
    for (Value *Operand : Operands)
      if (auto *Used = dyn_cast<GlobalValue>(Operand->stripInBoundsOffsets());
          Used && Used != Global)
        Work.insert(Used);
    Global->eraseFromParent();
  }
}

void Candidates::finish(bool LinkBodies) {
  if (Keepers.empty())
    return;
  // A helper that was inlined everywhere still calls the scalar function, which
  // may have no body. At -O0 nothing else would remove it.
  SetVector<GlobalValue *> Suspects;
  for (Function &F : M)
    if (F.isDeclaration() && !F.use_empty())
      if (auto *Call = dyn_cast<CallBase>(F.user_back());
          Call && anyNamedFor(*Call))
        Suspects.insert(&F);
  for (size_t Next = 0; Next != Suspects.size(); ++Next)
    for (User *U : Suspects[Next]->users())
      if (auto *Call = dyn_cast<CallBase>(U))
        Suspects.insert(Call->getFunction());

  ByName.clear();
  for (GlobalVariable *Keeper : std::exchange(Keepers, {})) {
    if (auto *Fn = dyn_cast<GlobalValue>(Keeper->getInitializer()))
      Suspects.insert(Fn);
    Keeper->eraseFromParent();
  }
  eraseUnused(std::move(Suspects));

  if (LinkBodies)
    linkCalledLibraries();
}

} // namespace lanewise::ripple
