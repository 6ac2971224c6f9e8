#include "lower/matrix/Accumulator.h"

#include "block/ir/Op.h"
#include "lower/DotProduct.h"
#include "lower/memory/Memory.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace lanewise::lower {

namespace {

constexpr StringLiteral Symbol = "__ripple_accumulator";
constexpr unsigned Side = block::AccumulatorSide;
constexpr unsigned WordBytes = 4;
constexpr unsigned RowBytes = Side * WordBytes;
/// One more row follows the sums: by how much each row of integers is too
/// large. Where only mixed signs have an instruction, one factor is
/// raised by 128, and that is made up for only when a sum is read.
constexpr unsigned ExcessRow = Side;
static_assert(StoredAccumulator::Bytes == (Side + 1) * RowBytes);
constexpr Align StateAlign = Align::Constant<64>();

} // namespace

Value *threadLocal(IRBuilderBase &B, Module &M, StringRef Name, Type *Ty,
                   Align Aligned) {
  return B.CreateThreadLocalAddress(M.getOrInsertGlobal(Name, Ty, [&] {
    auto *Variable = new GlobalVariable(
        M, Ty, /*isConstant=*/false, GlobalValue::LinkOnceODRLinkage,
        Constant::getNullValue(Ty), Name, nullptr,
        GlobalValue::GeneralDynamicTLSModel);
    Variable->setAlignment(Aligned);
    if (M.getTargetTriple().supportsCOMDAT())
      Variable->setComdat(M.getOrInsertComdat(Name));
    return Variable;
  }));
}

bool isAccumulator(const Value *Object) {
  return isa<GlobalVariable>(Object) && Object->getName() == Symbol;
}

Value *StoredAccumulator::address(IRBuilderBase &B, Module &M) {
  return threadLocal(
      B, M, Symbol, ArrayType::get(B.getInt8Ty(), BytesWithStatus), StateAlign);
}

Value *StoredAccumulator::status(IRBuilderBase &B, Value *Address) {
  return B.CreateInBoundsPtrAdd(Address, B.getInt64(Bytes));
}

Value *StoredAccumulator::owners(IRBuilderBase &B, Module &M) {
  return threadLocal(B, M, OwnersSymbol, B.getInt32Ty(), Align(WordBytes));
}

void StoredAccumulator::clear(IRBuilderBase &B, Value *Address) {
  B.CreateMemSet(Address, B.getInt8(0), Bytes, StateAlign);
  B.CreateStore(B.getInt8(1), status(B, Address));
}

Accumulator::Accumulator(Emitter &E, Value *Memory)
    : E(E), Line(Shape(Side), E.target().lanesOf(E.getInt32Ty())),
      Memory(Memory) {}

Value *Accumulator::at(unsigned Row, Value *Column) {
  return E.CreateInBoundsGEP(E.getInt32Ty(), Memory,
                             E.CreateAdd(E.getInt32(Row * Side), Column));
}

void Accumulator::update(Value *Address, Type *Vector,
                         function_ref<Value *(Value *)> Change) {
  Align Aligned = commonAlignment(StateAlign, Line.width() * WordBytes);
  E.CreateAlignedStore(Change(E.CreateAlignedLoad(Vector, Address, Aligned)),
                       Address, Aligned);
}

/// Gives \p Change the lane of \p Left for each row, repeated.
void Accumulator::updateAll(const Grid &Left, const Grid &Right,
                            Update Change) {
  Grid Columns = E.spread(Right, Line);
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

void Accumulator::addToRows(const Grid &Terms) {
  updateAll(E.getInt32(0), Terms, [&](Value *Sum, Value *, Value *Term) {
    return E.CreateAdd(Sum, Term);
  });
}

/// The same bits, as one line of integers.
Grid Accumulator::asWords(const Grid &Narrow) {
  unsigned PerWord = Narrow.shape().size() / Side;
  Grid Words(Line, E.getInt32Ty());
  for (Value *Register :
       E.spread(Narrow, Layout(Narrow.shape(), PerWord * Line.width()))
           .Registers)
    Words.Registers.push_back(
        E.CreateBitCast(Register, Emitter::registerType(Line, Words.Element)));
  return Words;
}

/// Every other lane, as a line of floats.
Grid Accumulator::widenHalves(const Grid &Halves, bool Odd) {
  Grid Floats = asWords(Halves);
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

void Accumulator::addFloatProducts(const Grid &Left, const Grid &Right) {
  updateAll(Left, Right, [&](Value *Sum, Value *First, Value *Second) {
    return E.CreateIntrinsic(Intrinsic::fmuladd, Sum->getType(),
                             {First, Second, Sum});
  });
}

void Accumulator::addByteProducts(const Grid &Left, const Grid &Right) {
  unsigned Bits = E.target().registerBits();
  bool Raised = E.target().addsByteProducts(Bits, /*Mixed=*/true) &&
                !E.target().addsByteProducts(Bits, /*Mixed=*/false);
  auto *Ty = FixedVectorType::get(E.getInt8Ty(), WordBytes * Line.width());
  auto Add = [&](Value *Sum, Value *First, Value *Second) {
    Second = E.CreateXor(E.CreateBitCast(Second, Ty), Raised ? 0x80 : 0);
    return lower::addByteProducts(
        E, E.target(), Sum,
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

void Accumulator::addOuterProduct(const Grid &Left, const Grid &Right) {
  if (Left.Element->isFloatTy())
    addFloatProducts(E.spread(Left, Line), Right);
  else if (Left.Element->isIntegerTy())
    addByteProducts(asWords(Left), asWords(Right));
  else
    for (bool Odd : {false, true})
      addFloatProducts(widenHalves(Left, Odd), widenHalves(Right, Odd));
}

Grid Accumulator::row(Value *Index, Type *Element) {
  Value *Row = E.CreateAnd(Index, Side - 1);
  Grid Sums = load(E, denseAccess(E, at(0, E.CreateMul(Row, E.getInt32(Side))),
                                  Shape(Side), Element));
  return Element->isFloatTy()
             ? Sums
             : E.binary(Instruction::Sub, Sums,
                        E.CreateLoad(Element, at(ExcessRow, Row)));
}

Grid Accumulator::column(Value *Index, Type *Element) {
  Value *Column = E.CreateAnd(Index, Side - 1);
  Grid Sums = E.rearrange(
      E.layoutOf(Shape(Side), Element), Element, [&](const Coord &Lane) {
        return LaneRef{.Source = E.CreateLoad(Element, at(Lane[0], Column))};
      });
  return Element->isFloatTy()
             ? Sums
             : E.binary(Instruction::Sub, Sums,
                        load(E, denseAccess(E, at(ExcessRow, E.getInt32(0)),
                                            Shape(Side), Element)));
}

} // namespace lanewise::lower
