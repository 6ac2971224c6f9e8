/// \file
/// Rerolls values and memory accesses, and puts the template in order.

#include "autovec/statements/Reroller.h"

#include "analysis/Instructions.h"
#include "block/widen/Operations.h"

#include "llvm/Analysis/Loads.h"
#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;

namespace lanewise::autovec::pack {

using pssa::Predicate;

void Reroller::refuse(const Refusal &Why) {
  if (!Failure)
    Failure = Why;
}

Instruction *Reroller::add(Instruction *I, const Predicate *Pred, Scope &S) {
  I->insertBefore(Scratch.getTerminator()->getIterator());
  auto &New = Body.create<pssa::Operation>(Pred, I);
  if (isa<StoreInst>(I))
    S.Stores.push_back(&New);
  else
    S.Items->push_back(New);
  return I;
}

PHINode *Reroller::createNode(ArrayRef<Value *> Values, Type *Ty) {
  PHINode *Node = PHINode::Create(Ty, Values.size(), "", Scratch.begin());
  for (Value *V : Values)
    Node->addIncoming(V, &Scratch);
  return Node;
}

Value *Reroller::createLeaf(const Tuple &Values) {
  Type *Ty = firstOf(Values)->getType();
  if (!isLaneType(Ty))
    refuse({Reason::GroupType});
  Value *Leaf = add(new FreezeInst(PoisonValue::get(Ty)), True, Scopes.front());
  Result.Leaves[Leaf] = Values;
  return Leaf;
}

/// \p V, if it is an instruction of \p S that may be packed.
Instruction *Reroller::open(Value *V, const Scope &S, unsigned Lane) const {
  const Place *At = V ? List.find(V) : nullptr;
  if (!At || At->Scope != S.Originals[Lane] ||
      (!S.Parent &&
       (At->Position < Statements.Start || !MayPack(At->Position))))
    return nullptr;
  return cast<Instruction>(V);
}

Value *Reroller::unify(const Tuple &Values, Scope &From) {
  Scope *S = &From;
  while (S->Parent && none_of(enumerate(Values), [&](const auto &Lane) {
           return open(Lane.value(), *S, Lane.index());
         }))
    S = S->Parent;

  Value *First = firstOf(Values);
  // The widener would drop an undefined arm, and let poison take its place.
  if (!S->Parent && all_equal(to_vector(present(Values))))
    return isa<UndefValue>(First) ? Constant::getNullValue(First->getType())
                                  : First;
  for (const auto &[Known, Packed] : S->Values)
    if (covers(Known, Values))
      return Packed;

  if (++Tuples > MaxTuples)
    refuseAsTooLarge();
  Value *Packed = Failure ? nullptr : pack(Values, *S);
  if (!Packed) {
    if (S->Parent)
      refuse({Reason::UnlikeLoops});
    Packed = createLeaf(Values);
  }
  S->Values.emplace_back(Values, Packed);
  return Packed;
}

Value *Reroller::pack(const Tuple &Values, Scope &S) {
  Type *Ty = firstOf(Values)->getType();
  if (!isLaneType(Ty))
    return nullptr;
  if (Ty->isPointerTy())
    if (Value *Address = packAddress(Values, S))
      return Address;

  PerLane<Instruction *> Open;
  for (auto [Lane, V] : enumerate(Values))
    Open.push_back(open(V, S, Lane));
  auto Count = [&](auto Test) {
    return count_if(present(Open), [&](const Instruction *I) {
      return Test(*I, *List.find(I));
    });
  };
  auto Lanes = count_if(Values, std::identity());

  if (2 * Count([](const Instruction &, const Place &At) {
        return isa<pssa::GatedPhi>(At.Own);
      }) >=
      Lanes) {
    PerLane<Arms> Choices;
    for (auto [Lane, V] : enumerate(Values))
      Choices.push_back(armsOf(V, S, Lane));
    return packArms(Choices, Ty, S);
  }
  if (Lanes == Count([](const Instruction &, const Place &At) {
        return At.Own == At.Scope;
      }))
    return packMu(Values, S);
  if (Lanes == Count([](const Instruction &, const Place &At) {
        return isa<pssa::Loop>(At.Own) && At.Own != At.Scope;
      }))
    return packOutput(Open, S);
  if (Lanes == Count([](const Instruction &I, const Place &) {
        return isLaneAccess(I);
      }))
    return packLoad(Open, S);
  return packOperation(Values, Open, S);
}

Value *Reroller::packOperation(const Tuple &Values,
                               const PerLane<Instruction *> &Open, Scope &S) {
  std::optional<Match> Found = matchOperation(Values, Open);
  if (!Found)
    return nullptr;
  for (auto [Index, Operands] : enumerate(Found->Operands))
    Found->Operation->setOperand(Index, unify(Operands, S));
  bool MayTrap = Found->Operation->isIntDivRem()
                     ? !isSafeToSpeculativelyExecute(Found->Operation)
                     : block::isSlowArithmetic(*Found->Operation) ||
                           isa<FPToSIInst, FPToUIInst>(Found->Operation);
  Originals[Found->Operation] = Open;
  return add(Found->Operation, MayTrap ? whereRun(Open, S) : True, S);
}

/// Computes the sum afresh, with no claim to be in bounds: it must be defined
/// in a lane that does not run.
Value *Reroller::packAddress(const Tuple &Pointers, Scope &S) {
  PerLane<Sum> Sums;
  for (Value *Pointer : Pointers)
    Sums.push_back(Pointer ? Sum(Pointer, DL) : Sum());
  auto Each = [&](auto Get) {
    Tuple Parts;
    for (const Sum &Lane : Sums)
      Parts.push_back(Lane.Base ? Get(Lane) : nullptr);
    return Parts;
  };
  Tuple Bases = Each([](const Sum &Lane) { return Lane.Base; });
  const Sum &Model = *find_if(Sums, [](const Sum &Lane) { return Lane.Base; });
  auto AreAlike = [](const Sum::Term &A, const Sum::Term &B) {
    return A.Scale == B.Scale && A.Signed == B.Signed &&
           A.Factor->getType() == B.Factor->getType() &&
           isLaneType(A.Factor->getType());
  };
  if (Bases == Pointers || any_of(Sums, [&](const Sum &Lane) {
        return Lane.Base && !equal(Lane.Terms, Model.Terms, AreAlike);
      }))
    return nullptr;

  Value *Address = unify(Bases, S);
  auto Advance = [&](Value *Index, uint64_t Scale) {
    Type *Step = Type::getInt8Ty(Scratch.getContext());
    if (Scale != 1 && isUInt<16>(Scale))
      Step = ArrayType::get(Step, Scale);
    else if (Scale != 1)
      Index =
          add(BinaryOperator::CreateMul(Index, ConstantInt::get(Int64, Scale)),
              True, S);
    Address = add(GetElementPtrInst::Create(Step, Address, Index), True, S);
  };
  for (unsigned Index : seq<unsigned>(Model.Terms.size())) {
    Value *Factor = unify(
        Each([&](const Sum &Lane) { return Lane.Terms[Index].Factor; }), S);
    const Sum::Term &T = Model.Terms[Index];
    if (Factor->getType() != Int64)
      Factor =
          add(CastInst::CreateIntegerCast(Factor, Int64, T.Signed), True, S);
    Advance(Factor, T.Scale);
  }
  Value *Offset = unify(Each([&](const Sum &Lane) {
                          return ConstantInt::get(Int64, Lane.Offset);
                        }),
                        S);
  if (Offset != ConstantInt::get(Int64, 0))
    Advance(Offset, 1);
  return Address;
}

/// Scopes are left out: they may hold for one statement only.
static void describeAccess(Instruction &Access,
                           const PerLane<Instruction *> &Lanes) {
  const DataLayout &DL = firstOf(Lanes)->getDataLayout();
  Align Least(DL.getTypeAllocSize(getLoadStoreType(&Access)));
  MDNode *Types = firstOf(Lanes)->getMetadata(LLVMContext::MD_tbaa);
  for (const Instruction *I : present(Lanes)) {
    Least = std::min(Least, getLoadStoreAlignment(I));
    Types =
        MDNode::getMostGenericTBAA(Types, I->getMetadata(LLVMContext::MD_tbaa));
  }
  setLoadStoreAlignment(&Access, Least);
  Access.setMetadata(LLVMContext::MD_tbaa, Types);
  Access.setDebugLoc(firstOf(Lanes)->getDebugLoc());
}

Value *Reroller::packLoad(const PerLane<Instruction *> &Loads, Scope &S) {
  Instruction *Model = firstOf(Loads);
  bool Unguarded = all_of(present(Loads), [&](const Instruction *Load) {
    return Statements.Guard->isWithin(List.find(Load)->Own->Pred);
  });
  // Scalar loads that run anyway are as good as a gather.
  if (!S.Parent && Unguarded) {
    PerLane<std::optional<uint64_t>> Offsets(Loads.size());
    for (auto [Load, Offset] : zip(Loads, Offsets)) {
      if (!Load)
        continue;
      if (!List.addressOf(*Load).sharesVariables(List.addressOf(*Model)))
        return nullptr;
      Offset = List.addressOf(*Load).Offset;
    }
    if (!lineThrough(Offsets))
      return nullptr;
  }

  Value *Address = unify(operandOf(Loads, 0), S);
  bool Harmless = all_of(Loads, [&](const Instruction *Load) {
    return Load && !S.Parent &&
           isa<Argument, GlobalVariable>(
               Load->getOperand(0)->stripInBoundsConstantOffsets()) &&
           isDereferenceableAndAlignedPointer(Load->getOperand(0),
                                              Load->getType(),
                                              getLoadStoreAlignment(Load), DL);
  });
  const Predicate *Pred = Harmless ? True : whereRun(Loads, S);
  auto *Load = new LoadInst(Model->getType(), Address, "", false, Align());
  describeAccess(*Load, Loads);
  Originals[Load] = Loads;
  Result.GuardsMemory |= Pred != True;
  return add(Load, Pred, S);
}

void Reroller::packStore(const PerLane<Instruction *> &Stores, Scope &S) {
  Value *Stored = unify(operandOf(Stores, 0), S);
  Value *Address = unify(operandOf(Stores, 1), S);
  const Predicate *Pred = whereRun(Stores, S);
  auto *Store = new StoreInst(Stored, Address, false, Align());
  describeAccess(*Store, Stores);
  Originals[Store] = Stores;
  Result.GuardsMemory |= Pred != True;
  add(Store, Pred, S);
}

/// A loop joins its list before all that its body will need is there.
void Reroller::schedule(Scope &S) {
  SmallVector<pssa::Item *> Unordered(make_pointer_range(*S.Items));
  append_range(Unordered, S.Stores);
  S.Items->clear();
  DenseMap<const Value *, pssa::Item *> Definers;
  for (pssa::Item *I : Unordered)
    for (const Value *Defined : resultsOf(*I))
      Definers[Defined] = I;

  DenseMap<const pssa::Item *, bool> IsPlaced;
  auto Visit = [&](auto &Self, pssa::Item *I) -> void {
    if (auto [Entry, IsNew] = IsPlaced.try_emplace(I, false); !IsNew) {
      if (!Entry->second)
        refuse({Reason::DependentLoops});
      return;
    }
    pssa::UseWalker().walk(*I, [&](Value *V) {
      if (pssa::Item *Definer = Definers.lookup(V))
        Self(Self, Definer);
    });
    S.Items->push_back(*I);
    IsPlaced[I] = true;
  };
  for (pssa::Item *I : Unordered)
    Visit(Visit, I);
}

void Reroller::number(const pssa::ItemList &Items, const pssa::Loop *Within) {
  for (const pssa::Item &I : Items) {
    if (const auto *L = dyn_cast<pssa::Loop>(&I))
      number(L->Items, Within ? Within : L);
    const auto *Op = dyn_cast<pssa::Operation>(&I);
    if (!Op)
      continue;
    ++Numbered;
    for (auto [Lane, Original] : enumerate(Originals[Op->Inst]))
      if (Original)
        Result.Members.push_back({.Original = Original,
                                  .Lane = static_cast<unsigned>(Lane),
                                  .Order = Numbered,
                                  .Within = Within});
  }
}

std::optional<Refusal> Reroller::run() {
  Scope &Top = Scopes.emplace_back();
  Top.Originals.resize(Statements.Lanes);
  Top.Items = &Result.Items;
  for (const PerLane<pssa::Item *> &Root : Statements.Roots)
    packRoot(Root);
  if (const std::optional<Reduction> &Chain = Statements.Chain) {
    PerLane<Arms> Terms = Chain->Terms;
    for (auto [Lane, Own] : enumerate(Terms))
      if (Own.size() == 1 && any_of(Chain->Terms, [](const Arms &Other) {
            return Other.size() > 1;
          }))
        Own = armsOf(Own.front().Value, Top, Lane);
    Result.Terms = packArms(Terms, Chain->Total->getType(), Top);
  }
  // Inner lists first, as the uses of a loop include those of its stores.
  for (Scope &S : reverse(Scopes))
    if (!Failure)
      schedule(S);
  number(Result.Items, nullptr);
  return Failure;
}

std::optional<Refusal> buildTemplate(const Group &Statements,
                                     const ListIndex &List,
                                     function_ref<bool(unsigned)> MayPack,
                                     BasicBlock &Scratch, Template &Result) {
  return Reroller(Statements, List, MayPack, Scratch, Result).run();
}

} // namespace lanewise::autovec::pack
