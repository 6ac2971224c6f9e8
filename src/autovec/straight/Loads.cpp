#include "autovec/straight/Loads.h"

#include "block/ir/Access.h"
#include "block/ir/Math.h"
#include "lower/lanes/Butterfly.h"
#include "support/Sort.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace llvm;

namespace lanewise::autovec::straight {

Loader::Loader(IRBuilderBase &B, const FlatCode &Code, const Places &Where,
               const Effects &Memory, const Prologue &Start,
               const Target &Machine)
    : B(B), Code(Code), Where(Where), Memory(Memory), Start(Start),
      Machine(Machine), InRow(Where.Rows.size()) {
  for (auto [Load, Access] : Memory.Loads)
    if (const Place &At = Where.Accesses[Access];
        !At.Index && !Memory.Guarded.contains(Load))
      InRow[At.Row].emplace_back(At.Offset, Access);
  for (auto &Row : InRow)
    sort(Row);
}

Value *Loader::addressOf(IRBuilderBase &At, unsigned Row,
                         int64_t Offset) const {
  return Offset == 0 ? Start.Rows[Row]
                     : At.CreatePtrAdd(Start.Rows[Row], At.getInt64(Offset));
}

Value *Loader::load(const Window &Own) {
  Value *&Known = Loaded[Own];
  if (Known)
    return Known;
  int64_t End =
      Own.Offset +
      (Own.Lanes * Code.Block->getDataLayout().getTypeStoreSize(Own.Element));
  unsigned First = UINT_MAX;
  const auto &Row = InRow[Own.Row];
  for (auto Next = lower_bound(Row, std::pair(Own.Offset, 0U));
       Next != Row.end() && Next->first < End; ++Next)
    First = std::min(First, Next->second);

  IRBuilderBase::InsertPointGuard Guard(B);
  auto Later = partition_point(
      Stores, [&](const auto &Store) { return Store.first < First; });
  if (Later != Stores.end())
    B.SetInsertPoint(Later->second);
  const Instruction *Original = Code.Accesses[First].Original;
  B.SetCurrentDebugLocation(Original->getDebugLoc());
  Type *Ty = Own.Lanes == 1 ? Own.Element
                            : FixedVectorType::get(Own.Element, Own.Lanes);
  Align Alignment = commonAlignment(getLoadStoreAlignment(Original),
                                    Where.Accesses[First].Offset - Own.Offset);
  // What a load that may not run says of its alignment need not hold.
  if (Code.Accesses[First].Condition != B.getTrue())
    Alignment = Align(1);
  return Known = B.CreateAlignedLoad(Ty, addressOf(B, Own.Row, Own.Offset),
                                     Alignment);
}

Value *Loader::scalar(const Node &Load) {
  return load({.Row = placeOf(Load).Row,
               .Offset = placeOf(Load).Offset,
               .Lanes = 1,
               .Element = Load.type()});
}

/// Up to \p Lanes from \p Offset, moved back to stay in what may be read.
Loader::Window Loader::windowAt(const Node &Load, int64_t Offset,
                                unsigned Lanes) const {
  const Place &At = placeOf(Load);
  Span Safe = Memory.readableAround(At);
  int64_t Before = (At.Offset - Safe.Low) / At.Size;
  int64_t From = (Safe.High - At.Offset) / At.Size;
  Lanes = bit_floor(std::min<uint64_t>(Lanes, Before + From));
  return {.Row = At.Row,
          .Offset = std::min(Offset, At.Offset + ((From - Lanes) * At.Size)),
          .Lanes = Lanes,
          .Element = Load.type()};
}

/// The one that holds \p Load, of the windows that cover its run end to end.
Loader::Window Loader::tileOf(const Node &Load, unsigned Lanes) const {
  const Place &At = placeOf(Load);
  int64_t Before = (At.Offset - Memory.readableAround(At).Low) / At.Size;
  Lanes = windowAt(Load, At.Offset, Lanes).Lanes;
  return windowAt(Load, At.Offset - (Before % Lanes * At.Size), Lanes);
}

/// Parts that fit an integer are inserted as such, which is a load to one lane.
static Value *sideBySide(IRBuilderBase &B, std::vector<Value *> Parts) {
  constexpr unsigned WidestLane = 64;
  Type *Ty = Parts.front()->getType();
  unsigned Bits = Ty->getPrimitiveSizeInBits();
  unsigned Count = bit_ceil(Parts.size());
  if (Bits > WidestLane) {
    Parts.resize(Count, PoisonValue::get(Ty));
    return join(B, Parts);
  }
  Value *Whole =
      PoisonValue::get(FixedVectorType::get(B.getIntNTy(Bits), Count));
  for (auto [Lane, Part] : enumerate(Parts))
    Whole = B.CreateInsertElement(
        Whole, B.CreateBitCast(Part, B.getIntNTy(Bits)), Lane);
  return B.CreateBitCast(Whole,
                         FixedVectorType::get(Ty->getScalarType(),
                                              Count * widthOf(Parts.front())));
}

/// Puts short windows of one size side by side, in vectors of up to \p Lanes.
void Loader::joinShort(MutableArrayRef<LaneRef> Refs, unsigned Lanes) {
  MapVector<unsigned, SetVector<Value *>> BySize;
  for (auto [Source, Lane] : Refs)
    if (Source && Lane != LaneRef::Whole && widthOf(Source) < Lanes)
      BySize[widthOf(Source)].insert(Source);
  DenseMap<Value *, LaneRef> Moved;
  for (auto &[Size, Sources] : BySize)
    for (ArrayRef<Value *> Rest = Sources.getArrayRef(); Rest.size() > 1;) {
      std::vector<Value *> Parts = Rest.take_front(Lanes / Size);
      Rest = Rest.drop_front(Parts.size());
      Value *&Whole = Joined[Parts];
      if (!Whole)
        Whole = sideBySide(B, Parts);
      for (auto [Index, Part] : enumerate(Parts))
        Moved[Part] = {.Source = Whole, .Lane = static_cast<int>(Index * Size)};
    }
  for (LaneRef &Ref : Refs)
    if (auto Found = Moved.find(Ref.Source); Found != Moved.end())
      Ref = {.Source = Found->second.Source,
             .Lane = Found->second.Lane + Ref.Lane};
}

SmallVector<LaneRef> Loader::guarded(ArrayRef<const Node *> Lanes,
                                     Value *Mask) {
  SmallVector<int> Order;
  for (auto [Lane, Load] : enumerate(Lanes))
    if (Load)
      Order.push_back(Lane);
  sortBy(Order, [&](int Lane) { return Lanes[Lane]->Origin; });
  Type *Element = Lanes.front()->type();
  SmallVector<LaneRef> Refs(Lanes.size());
  for (ArrayRef<int> Rest = Order; !Rest.empty();) {
    const Place &First = placeOf(*Lanes[Rest.front()]);
    // For each lane of the window, the one that it is loaded for.
    lower::Recipe Users;
    for (; !Rest.empty(); Rest = Rest.drop_front()) {
      const Place &At = placeOf(*Lanes[Rest.front()]);
      auto [Into, Astray] = std::div(At.Offset - First.Offset, At.Size);
      if (At.Row != First.Row || Astray != 0 || Into < std::ssize(Users) ||
          Into >= std::max<int64_t>(Lanes.size(), Machine.lanesOf(Element)))
        break;
      Users.resize(Into);
      Users.push_back({.Source = Mask, .Lane = Rest.front()});
    }
    Users.resize(std::max<size_t>(2, bit_ceil(Users.size())));
    auto Window = block::Access::dense(B, addressOf(B, First.Row, First.Offset),
                                       block::Shape(Users.size()), Element);
    Window.Alignment = Align(1);
    Window.BitsAlong = 1;
    Window.Bits =
        B.CreateShuffleVector(Mask, Constant::getNullValue(Mask->getType()),
                              map_to_vector(Users, [&](LaneRef User) -> int {
                                return User.Source ? User.Lane : widthOf(Mask);
                              }));
    Value *Part = Window.create(B);
    for (auto [Lane, User] : enumerate(Users))
      if (User.Source)
        Refs[User.Lane] = {.Source = Part, .Lane = static_cast<int>(Lane)};
  }
  joinShort(Refs, Lanes.size());
  return Refs;
}

void Loader::locate(ArrayRef<const Node *> Lanes,
                    MutableArrayRef<LaneRef> Refs) {
  auto IsLoad = [](const Node *Lane) {
    return Lane && Lane->Is == Node::Kind::Load;
  };
  // For each lane, how many from there on follow each other in memory.
  SmallVector<unsigned, 32> Adjacent(Lanes.size());
  unsigned Loads = 0;
  unsigned Stretches = 0;
  for (size_t Lane : reverse(seq(Lanes.size()))) {
    if (!IsLoad(Lanes[Lane]))
      continue;
    const Place &At = placeOf(*Lanes[Lane]);
    const Node *Next = Lane + 1 < Lanes.size() ? Lanes[Lane + 1] : nullptr;
    bool Continues = IsLoad(Next) && placeOf(*Next).Row == At.Row &&
                     placeOf(*Next).Offset == At.bytes().High;
    Adjacent[Lane] = Continues ? Adjacent[Lane + 1] + 1 : 1;
    ++Loads;
    Stretches += !Continues;
  }
  if (Loads == 0)
    return;

  Type *Element = (*find_if(Lanes, IsLoad))->type();
  unsigned Fewest = block::NarrowestRegister / Element->getScalarSizeInBits();
  unsigned Width = std::max<unsigned>(Lanes.size(), Fewest);
  bool InOrder = Stretches == 1 || Loads >= 3 * Stretches;
  SmallVector<LaneRef, 32> Found(Lanes.size());
  std::optional<Window> Last;
  for (auto [Lane, Load] : enumerate(Lanes)) {
    if (!IsLoad(Load))
      continue;
    const Place &At = placeOf(*Load);
    int64_t Into = Last ? At.Offset - Last->Offset : -1;
    if (Into < 0 || Into >= Last->Lanes * At.Size || Into % At.Size != 0 ||
        Last->Row != At.Row)
      Last = InOrder ? windowAt(*Load, At.Offset, bit_ceil(Adjacent[Lane]))
                     : tileOf(*Load, std::min(Width, Machine.lanesOf(Element)));
    Found[Lane] = {
        .Source = load(*Last),
        .Lane = Last->Lanes == 1
                    ? LaneRef::Whole
                    : static_cast<int>((At.Offset - Last->Offset) / At.Size)};
  }
  joinShort(Found, InOrder ? Width : std::min(Width, Machine.lanesOf(Element)));
  for (auto [Ref, Own] : zip_equal(Refs, Found))
    if (Own.Source)
      Ref = Own;
}

} // namespace lanewise::autovec::straight
