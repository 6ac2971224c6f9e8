#include "simd/matrix/SoftwareZA.h"

#include "simd/DotProduct.h"
#include "simd/Memory.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/EscapeEnumerator.h"

using namespace llvm;

namespace lanewise::simd {

namespace {

constexpr StringLiteral Symbol = "__ripple_accumulator";
constexpr unsigned Side = 32;
constexpr unsigned WordBytes = 4;
constexpr unsigned RowBytes = Side * WordBytes;
/// One more row follows the sums: by how much each row of integers is too
/// large. VNNI multiplies only unsigned bytes by signed ones, so one factor is
/// raised by 128, and that is made up for only when a sum is read.
constexpr unsigned ExcessRow = Side;
constexpr unsigned StateBytes = (Side + 1) * RowBytes;
/// Last comes a flag: whether there is anything that a new owner has to save.
constexpr unsigned InUseAt = StateBytes;
constexpr Align StateAlign = Align::Constant<64>();

Value *addressOfState(IRBuilderBase &B, Module &M) {
  auto *Ty = ArrayType::get(B.getInt8Ty(), InUseAt + 1);
  return B.CreateThreadLocalAddress(M.getOrInsertGlobal(Symbol, Ty, [&] {
    auto *State = new GlobalVariable(
        M, Ty, /*isConstant=*/false, GlobalValue::LinkOnceODRLinkage,
        Constant::getNullValue(Ty), Symbol, nullptr,
        GlobalValue::GeneralDynamicTLSModel);
    State->setAlignment(StateAlign);
    State->setComdat(M.getOrInsertComdat(Symbol));
    return State;
  }));
}

Value *flagOf(IRBuilderBase &B, Value *State) {
  return B.CreateInBoundsPtrAdd(State, B.getInt64(InUseAt));
}

void clearState(IRBuilderBase &B, Value *State) {
  B.CreateMemSet(State, B.getInt8(0), StateBytes, StateAlign);
  B.CreateStore(B.getTrue(), flagOf(B, State));
}

} // namespace

bool isSoftwareZA(const Value *Object) {
  return isa<GlobalVariable>(Object) && Object->getName() == Symbol;
}

void giveOwnZA(Function &F) {
  IRBuilder<> B(&F.front(), F.front().getFirstNonPHIOrDbgOrAlloca());
  AllocaInst *Saved =
      IRBuilder<>(&F.front().front())
          .CreateAlloca(ArrayType::get(B.getInt8Ty(), StateBytes));
  Saved->setAlignment(Align(16));
  // Splitting the entry must leave the other locals in it.
  for (Instruction &I : make_early_inc_range(F.front()))
    if (auto *Local = dyn_cast<AllocaInst>(&I);
        Local && Local != Saved && Local->isStaticAlloca())
      Local->moveBefore(Saved->getIterator());
  Value *State = addressOfState(B, *F.getParent());
  Value *WasInUse = B.CreateLoad(B.getInt1Ty(), flagOf(B, State));

  // An exception that no handler matches would skip its landing pad.
  for (BasicBlock &Block : F)
    if (LandingPadInst *Pad = Block.getLandingPadInst())
      Pad->setCleanup(true);
  SmallVector<Instruction *> Exits;
  for (EscapeEnumerator Ways(F); IRBuilder<> *AtExit = Ways.Next();)
    Exits.push_back(&*AtExit->GetInsertPoint());
  auto CopyIfInUse = [&](Instruction *Before, Value *To, Value *From) {
    B.SetInsertPoint(SplitBlockAndInsertIfThen(WasInUse, Before, false));
    B.CreateMemCpy(To, Saved->getAlign(), From, Saved->getAlign(), StateBytes);
    B.SetInsertPoint(Before);
  };
  CopyIfInUse(cast<Instruction>(WasInUse)->getNextNode(), Saved, State);
  clearState(B, State);
  for (Instruction *Exit : Exits) {
    CopyIfInUse(Exit, State, Saved);
    B.CreateStore(WasInUse, flagOf(B, State));
  }
}

SoftwareZA::SoftwareZA(Emitter &E)
    : E(E), Line(Shape(Side), E.target().lanesOf(E.getInt32Ty())),
      Memory(addressOfState(E, *E.body().source().getParent())) {}

Value *SoftwareZA::at(unsigned Row, Value *Column) {
  return E.CreateInBoundsGEP(E.getInt32Ty(), Memory,
                             E.CreateAdd(E.getInt32(Row * Side), Column));
}

void SoftwareZA::clear() { clearState(E, Memory); }

void SoftwareZA::update(Value *Address, Type *Vector,
                        function_ref<Value *(Value *)> Change) {
  Align Aligned = commonAlignment(StateAlign, Line.width() * WordBytes);
  E.CreateAlignedStore(Change(E.CreateAlignedLoad(Vector, Address, Aligned)),
                       Address, Aligned);
}

/// Gives \p Change the lane of \p Left for each row, repeated.
void SoftwareZA::updateAll(const Block &Left, const Block &Right,
                           Update Change) {
  Block Columns = E.spread(Right, Line);
  for (unsigned Row : seq(Side)) {
    Value *Factor =
        E.assemble(SmallVector<LaneRef, 16>(Line.width(), laneAt(Left, {Row})),
                   Left.Element);
    for (unsigned Register : seq(Line.registers()))
      update(at(Row, E.getInt32(Line.origin(Register)[0])), Factor->getType(),
             [&](Value *Sum) {
               return Change(Sum, Factor, Columns.Registers[Register]);
             });
  }
}

void SoftwareZA::addToRows(const Block &Terms) {
  updateAll(E.getInt32(0), Terms, [&](Value *Sum, Value *, Value *Term) {
    return E.CreateAdd(Sum, Term);
  });
}

/// The same bits, as one line of integers.
Block SoftwareZA::asWords(const Block &Narrow) {
  unsigned PerWord = Narrow.shape().size() / Side;
  Block Words(Line, E.getInt32Ty());
  for (Value *Register :
       E.spread(Narrow, Layout(Narrow.shape(), PerWord * Line.width()))
           .Registers)
    Words.Registers.push_back(
        E.CreateBitCast(Register, Emitter::registerType(Line, Words.Element)));
  return Words;
}

/// Every other lane, as a line of floats.
Block SoftwareZA::widenHalves(const Block &Halves, bool Odd) {
  Block Floats = asWords(Halves);
  Floats.Element = E.getFloatTy();
  Type *Ty = Emitter::registerType(Line, Floats.Element);
  for (Value *&Register : Floats.Registers) {
    if (Halves.Element->isBFloatTy()) {
      Register = E.CreateBitCast(Odd ? E.CreateAnd(Register, 0xffff0000)
                                     : E.CreateShl(Register, 16),
                                 Ty);
      continue;
    }
    Value *Bits = E.CreateTrunc(E.CreateLShr(Register, Odd ? 16 : 0),
                                Ty->getWithNewType(E.getInt16Ty()));
    Register = E.CreateFPExt(
        E.CreateBitCast(Bits, Ty->getWithNewType(Halves.Element)), Ty);
  }
  return Floats;
}

void SoftwareZA::addFloatProducts(const Block &Left, const Block &Right) {
  updateAll(Left, Right, [&](Value *Sum, Value *First, Value *Second) {
    return E.CreateIntrinsic(Intrinsic::fmuladd, Sum->getType(),
                             {First, Second, Sum});
  });
}

void SoftwareZA::addByteProducts(const Block &Left, const Block &Right) {
  bool Raised = hasVNNI(E.target(), E.target().registerBits());
  auto *Ty = FixedVectorType::get(E.getInt8Ty(), WordBytes * Line.width());
  auto Add = [&](Value *Sum, Value *First, Value *Second) {
    Second = E.CreateXor(E.CreateBitCast(Second, Ty), Raised ? 0x80 : 0);
    return addDotProducts(E, E.target(), Sum,
                          {.Lanes = E.CreateBitCast(First, Ty), .Signed = true},
                          {.Lanes = Second, .Signed = !Raised});
  };
  updateAll(Left, Right, Add);
  if (!Raised)
    return;
  for (unsigned Register : seq(Line.registers())) {
    Value *Factors = Left.Registers[Register];
    update(at(ExcessRow, E.getInt32(Line.origin(Register)[0])),
           Factors->getType(), [&](Value *Sum) {
             return Add(Sum, Factors, Constant::getNullValue(Ty));
           });
  }
}

void SoftwareZA::addOuterProduct(const Block &Left, const Block &Right) {
  if (Left.Element->isFloatTy())
    addFloatProducts(E.spread(Left, Line), Right);
  else if (Left.Element->isIntegerTy())
    addByteProducts(asWords(Left), asWords(Right));
  else
    for (bool Odd : {false, true})
      addFloatProducts(widenHalves(Left, Odd), widenHalves(Right, Odd));
}

Block SoftwareZA::row(Value *Index, Type *Element) {
  Value *Row = E.CreateAnd(Index, Side - 1);
  Block Sums = load(E, denseAccess(E, at(0, E.CreateMul(Row, E.getInt32(Side))),
                                   Shape(Side), Element));
  return Element->isFloatTy()
             ? Sums
             : E.binary(Instruction::Sub, Sums,
                        E.CreateLoad(Element, at(ExcessRow, Row)));
}

Block SoftwareZA::column(Value *Index, Type *Element) {
  Value *Column = E.CreateAnd(Index, Side - 1);
  Block Sums = E.rearrange(
      E.layoutOf(Shape(Side), Element), Element, [&](const Coord &Lane) {
        return LaneRef{.Source = E.CreateLoad(Element, at(Lane[0], Column))};
      });
  return Element->isFloatTy()
             ? Sums
             : E.binary(Instruction::Sub, Sums,
                        load(E, denseAccess(E, at(ExcessRow, E.getInt32(0)),
                                            Shape(Side), Element)));
}

} // namespace lanewise::simd
