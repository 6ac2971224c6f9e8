#include "lower/Operations.h"

#include "block/ir/Values.h"
#include "block/transforms/MaskBits.h"
#include "lower/DotProduct.h"
#include "lower/lanes/Permute.h"
#include "lower/lanes/Reduce.h"
#include "lower/math/Math.h"
#include "lower/matrix/Accumulator.h"
#include "lower/memory/InLoop.h"
#include "lower/memory/Table.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/PatternMatch.h"

#include <numeric>

using namespace llvm;

namespace lanewise::lower {

using block::Op;
using block::Opcode;

/// The back end's time grows faster than the number of scalar stores in a basic
/// block. Past these many they are made by loops, which are slower.
static constexpr unsigned MaxUnrolledStores = 1024;
/// The most lanes of an access that seldom runs to be worth code of their own.
static constexpr unsigned MaxColdLanes = 16;

/// The operands are words, of which the narrow integers are to be seen.
static Value *contract(Emitter &E, const Op &Own, ArrayRef<Value *> In) {
  const Target &Machine = E.target();
  if (In[0]->getType()->isFPOrFPVectorTy()) {
    Type *Short = Own.Function == "halves" ? E.getHalfTy() : E.getBFloatTy();
    auto AsReals = [&](Value *Words) {
      return E.CreateBitCast(Words,
                             FixedVectorType::get(Short, 2 * widthOf(Words)));
    };
    Value *Left = AsReals(In[1]);
    return addByRegister(E, Machine, In[0], Left, AsReals(In[2]),
                         [&](Value *Sum, Value *First, Value *Second) {
                           return Machine.addRealPairs(E, Sum, First, Second);
                         });
  }
  unsigned Bits = Own.Function == "shorts" ? 16 : 8;
  auto Factor = [&](unsigned Side, unsigned Needed) {
    return Bytes{.Lanes = asIntegers(E, In[1 + Side], Bits),
                 .Signed = block::contains(Own.Signed, Side),
                 .Bits = Needed,
                 .IsSymmetric = block::contains(Own.Signed, 2 + Side)};
  };
  Bytes Left = Factor(0, Own.LeftBits);
  Bytes Right = Factor(1, Own.RightBits);
  if (Own.Function == "bytes")
    return addByteProducts(E, Machine, In[0], Left, Right, Own.Loose != 0);
  if (Own.Function == "byte_tiles")
    return addByteTiles(E, Machine, In[0], Left, Right);
  return addByRegister(E, Machine, In[0], Left.Lanes, Right.Lanes,
                       [&](Value *Sum, Value *First, Value *Second) {
                         return Own.Function == "distances"
                                    ? Machine.addDistances(E, Sum, First,
                                                           Second)
                                    : Machine.addPairs(E, Sum, First, Second);
                       });
}

static Grid lookUpNibbles(Emitter &E, const Grid &Packed, Constant *Table) {
  unsigned Lanes = E.target().lanesOf(E.getInt8Ty());
  unsigned Count = Packed.shape().size();
  Grid Result(Layout(Shape(2 * Count), Lanes), Packed.Element);
  for (Value *Register :
       E.reshape(Packed, Layout(Shape(Count), Lanes)).Registers) {
    auto [Low, High] = E.target().lookUpNibbles(E, Register, Table);
    Result.Registers.append({Low, High});
  }
  return Result;
}

static Grid multiplyHigh(Emitter &E, const Grid &Left, const Grid &Right) {
  unsigned Lanes = E.target().byteRegisterBits() / 16;
  return E.map({Left, Right}, Left.Element, [&](ArrayRef<Value *> In) {
    SmallVector<Value *, 2> Parts;
    for (unsigned First = 0; First < widthOf(In[0]); First += Lanes) {
      Value *Part = sliceOf(E, In[0], First, Lanes);
      Parts.push_back(
          E.target().multiplyHigh(E, Part, sliceOf(E, In[1], First, Lanes)));
    }
    return sliceOf(E, join(E, Parts), 0, widthOf(In[0]));
  });
}

/// The operands are flat, since it matters where a lane lies.
static Grid pack(Emitter &E, ArrayRef<Grid> In, bool Signed) {
  Shape Flat(In[0].shape().size());
  Type *Element = In[0].Element;
  unsigned Lanes =
      E.target().byteRegisterBits() / Element->getIntegerBitWidth();
  Layout Whole(Flat, std::gcd(Lanes, Flat.size()));
  Grid Low = E.reshape(In[0], Whole);
  Grid High = E.reshape(In[1], Whole);
  Grid Result(Whole, Element);
  for (auto [First, Second] : zip_equal(Low.Registers, High.Registers))
    Result.Registers.push_back(E.CreateBitCast(
        E.target().pack(E, First, Second, Signed), First->getType()));
  return Result;
}

const Grid *GridTable::find(const Value *V) const {
  auto Found = Known.find(V);
  return Found == Known.end() ? nullptr : &Found->second;
}

LaneRef GridTable::laneOf(Value *V, unsigned Flat) const {
  if (const Grid *Own = find(V))
    return laneAt(*Own, Own->shape().coordOf(Flat));
  return {.Source = V, .Lane = static_cast<int>(Flat)};
}

Grid GridTable::get(Emitter &E, Value *V, const Layout &Lanes) const {
  if (const Grid *Own = find(V))
    return E.reshape(*Own, Lanes);
  if (!V->getType()->isVectorTy())
    return V;
  if (Value *Scalar = isa<Constant>(V) ? getSplatValue(V) : nullptr)
    return E.spread(Scalar, Lanes);
  return E.rearrange(
      Lanes, V->getType()->getScalarType(),
      [&](const Coord &At) { return laneOf(V, Lanes.shape().flatIndex(At)); });
}

Grid OperationLowering::entryIndices(Emitter &E, const block::Access &Load) {
  const block::Indexed &At = Load.Scattered.value();
  unsigned Step = At.Scale / E.dataLayout().getTypeStoreSize(Load.Element);
  return E.map({Grids.get(E, At.Index, Load.Whole), At.FirstEntry},
               E.getInt32Ty(), [&](ArrayRef<Value *> In) {
                 Type *Ty = In[1]->getType();
                 return E.CreateAdd(E.CreateMul(E.CreateTrunc(In[0], Ty),
                                                ConstantInt::get(Ty, Step)),
                                    In[1]);
               });
}

bool OperationLowering::hasRoomForLanes(const Emitter &E, const Access &Where,
                                        bool IsLoad) {
  const auto *Call = dyn_cast<CallInst>(Where.Original);
  if (Call && Call->hasFnAttr(Attribute::Cold))
    return Where.Whole.size() <= MaxColdLanes;
  return IsLoad || Where.RecordSize == 0 ||
         (SingleStores[E.GetInsertBlock()] += Where.Whole.size()) <=
             MaxUnrolledStores;
}

/// Says how an access differs from a contiguous one, if it does.
void OperationLowering::remark(const Access &Where, bool IsLoad,
                               bool IsScattered) {
  const Instruction &I = *Where.Original;
  if (block::isSpare(I))
    return;
  StringRef What = IsLoad ? "this load" : "this store";
  if (IsScattered) {
    std::string Why =
        " of shape " + Where.Whole.str() + ": its addresses are " +
        (Where.Form ? "not known to be close together" : "not evenly spaced");
    if (Where.RecordSize != 0)
      Why = IsLoad ? ": the rest of each record is not loaded with it"
                   : ": the rest of each record is not stored with it";
    Remarks.slow(I, IsLoad ? "Gather" : "Scatter",
                 What + (IsLoad ? " is a gather" : " is a scatter") + Why);
    return;
  }
  const Affine &Form = Where.Form.value();
  auto Size =
      static_cast<int>(I.getDataLayout().getTypeAllocSize(Where.Element));
  std::optional<int> Stride = Form.constantStride(0);
  if (Where.Whole[0] != 1 && Stride && *Stride != 0 && *Stride != Size &&
      *Stride % Size == 0)
    Remarks.detail(I, "Strided",
                   What + " has a stride of " + Twine(*Stride / Size) +
                       ", so its lanes are rearranged");
  if (Form.Guard)
    Remarks.detail(
        I, "Guarded",
        What + " tests at run time that its index does not wrap round, " +
            (IsLoad ? "and gathers" : "and scatters") + " if it does");
}

Grid OperationLowering::lower(Emitter &E, const block::Access &Meant) {
  if (auto Plan = block::TablePlan::of(Meant, E.target()))
    return lookUp(E, Meant, *Plan, entryIndices(E, Meant));
  Access Where{.Element = Meant.Element,
               .Whole = Meant.Whole,
               .Alignment = Meant.Alignment,
               .Form = Meant.Form,
               .RecordSize = Meant.recordSize(E.dataLayout()).value_or(0),
               .Fields = Meant.Fields,
               .Original = Meant.Original};
  if (const std::optional<block::Indexed> &At = Meant.Scattered)
    Where.Scattered = {.Base = Grids.get(E, At->Base, Meant.Whole),
                       .Index = Grids.get(E, At->Index, Meant.Whole),
                       .Scale = At->Scale};
  Mask Active{.Prefixes = Meant.Prefixes};
  if (Meant.Bits)
    Active.Bits = Grids.get(E, Meant.Bits, Meant.Whole.only(Meant.BitsAlong));
  bool IsLoad = !Meant.Stored;
  Grid Stored = IsLoad ? Grid() : Grids.get(E, Meant.Stored, Meant.Whole);
  bool IsScattered = isScattered(E, Where, Active, IsLoad);
  remark(Where, IsLoad, IsScattered);
  if (IsScattered && !hasRoomForLanes(E, Where, IsLoad))
    return accessInLoop(E, Where, IsLoad ? nullptr : &Stored, Active);
  if (IsLoad)
    return load(E, Where, Active);

  // The result of a compression need not be put together in registers.
  auto Packed = Compressions.find(Meant.Stored);
  if (Packed == Compressions.end() || !Meant.Form || Meant.isMasked() ||
      Packed->second.Whole != Meant.Whole ||
      !storeIfDense(E, *Meant.Form, Meant.Alignment, Packed->second))
    store(E, Where, Stored, Active);
  return {};
}

/// If the reduction \p Call adds one number for each lane of a mask, those two.
static std::pair<Value *, Value *> asCount(CallInst &Call, const Op &Own) {
  using namespace PatternMatch;
  Value *Terms = Call.getArgOperand(0);
  Value *Chosen = nullptr;
  const APInt *Each = nullptr;
  if (Own.Function != "add" || Call.getType()->isVectorTy() ||
      !(match(Terms, m_ZExt(m_Value(Chosen))) ||
        match(Terms, m_Select(m_Value(Chosen), m_APInt(Each), m_Zero()))) ||
      Chosen->getType() != Terms->getType()->getWithNewBitWidth(1))
    return {};
  return {Chosen, Each ? ConstantInt::get(Call.getType(), *Each)
                       : ConstantInt::get(Call.getType(), 1)};
}

Grid OperationLowering::lower(Emitter &E, CallInst &Call, const Op &Own) {
  if (Own.isAccess())
    return lower(E, block::Access::of(Call).value());
  auto In = map_to_vector<3>(Call.args(), [&](Value *Arg) {
    return Grids.get(E, Arg, shapeIn(Own, *Arg));
  });
  Type *Element = Call.getType()->getScalarType();
  auto Operator = [&] {
    Combiner By = Combiner::named(Own.Function).value();
    if (isa<FPMathOperator>(Call))
      By.Flags = Call.getFastMathFlags();
    return By;
  };
  auto Sums = [&] { return Accumulator(E, In[0].scalar()); };

  switch (Own.Is) {
  case Opcode::LoadPacked:
    return loadPacked(E, In[0].scalar(), Align(Own.Alignment), Element, In[1]);
  case Opcode::StorePacked:
    storePacked(E, In[1].scalar(), Align(Own.Alignment), In[0], In[2]);
    return {};
  case Opcode::Prefix:
    return toGrid(E, {.Dim = Own.Whole.rank() - 1,
                      .Extent = Own.Whole.size(),
                      .Count = In[0].scalar()});
  case Opcode::Broadcast:
    return E.broadcast(In[0], Own.Whole);
  case Opcode::Permute:
    return permute(E, In[0], In[1]);
  case Opcode::Rotate:
    return rotate(E, In[0], In[1].scalar());
  case Opcode::Compress:
    return toGrid(E, Compressions[&Call] = compress(E, In[0], In[1]));
  case Opcode::Expand:
    return expand(E, In[0], In[1]);
  case Opcode::Reduce:
    if (Value *Chosen = block::maskBehindBits(Call))
      return E.CreateZExtOrTrunc(bitsOf(E, Grids.get(E, Chosen, Own.Whole)),
                                 Element);
    if (auto [Chosen, Each] = asCount(Call, Own);
        Chosen && E.target().extractsMaskBits())
      return E.CreateMul(
          countLanes(E, Grids.get(E, Chosen, Own.Whole), Element), Each);
    return reduce(E, In[0], Own.Along, Operator());
  case Opcode::Scan:
    return scan(E, In[0], Own.Along, Operator());
  case Opcode::AddInOrder:
    return addInOrder(E, In[0].scalar(), In[1]);
  case Opcode::HasLane:
    return hasLane(E, In[0]);
  case Opcode::FirstLane:
    return firstLane(E, In[0]);
  case Opcode::Contract:
    return E.map(In, Element, [&](ArrayRef<Value *> Registers) {
      return contract(E, Own, Registers);
    });
  case Opcode::Nibbles:
    return lookUpNibbles(E, In[0], llvm::cast<Constant>(Call.getArgOperand(1)));
  case Opcode::MultiplyHigh:
    return multiplyHigh(E, In[0], In[1]);
  case Opcode::Pack:
    return pack(E, In, Own.Signed != 0);
  case Opcode::Math:
    return callMath(E, *block::MathFunction::named(Own.Function), In);
  case Opcode::AddToRows:
    Sums().addToRows(In[1]);
    return {};
  case Opcode::AddOuterProduct:
    Sums().addOuterProduct(In[1], In[2]);
    return {};
  case Opcode::ReadRow:
    return Sums().row(In[1].scalar(), Element);
  case Opcode::ReadColumn:
    return Sums().column(In[1].scalar(), Element);
  case Opcode::Load:
  case Opcode::Store:
  case Opcode::Gather:
  case Opcode::Scatter:
    break;
  }
  llvm_unreachable("an access");
}

} // namespace lanewise::lower
