#include "autovec/straight/Places.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/Sequence.h"
#include <map>

using namespace llvm;

namespace lanewise::autovec::straight {

namespace {

/// Offsets and scales stay within this many bits, so that none overflows.
constexpr unsigned OffsetBits = 32;
/// With fewer different indices, each is an object of its own.
constexpr unsigned FewestLookUps = 4;

bool haveOneFactor(const Sum::Term &A, const Sum::Term &B) {
  return A.Factor == B.Factor && A.Signed == B.Signed;
}

/// Sorts out the accesses that have one base.
class Sorter {
public:
  Sorter(const FlatCode &Code, ArrayRef<Sum> Addresses, Places &Result)
      : Code(Code), Addresses(Addresses), Result(Result) {}

  void add(ArrayRef<unsigned> Members);

private:
  SmallVector<Sum::Term> varyingTerms(ArrayRef<unsigned> Members) const;
  void addObject(ArrayRef<unsigned> Members, std::optional<Sum::Term> Stride);
  bool addTable(ArrayRef<unsigned> Members, ArrayRef<Sum::Term> Varying);

  const FlatCode &Code;
  ArrayRef<Sum> Addresses;
  Places &Result;
};

/// One for each factor whose scale is not the same in all.
SmallVector<Sum::Term> Sorter::varyingTerms(ArrayRef<unsigned> Members) const {
  SmallMapVector<std::pair<Value *, unsigned>, std::pair<Sum::Term, size_t>, 4>
      Seen;
  for (unsigned Member : Members)
    for (const Sum::Term &T : Addresses[Member].Terms) {
      auto &[First, Count] =
          Seen.try_emplace({T.Factor, T.Signed}, T, 0).first->second;
      Count += First == T;
    }
  SmallVector<Sum::Term> Varying;
  for (auto [First, Count] : make_second_range(Seen))
    if (Count != Members.size())
      Varying.push_back(First);
  return Varying;
}

void Sorter::addObject(ArrayRef<unsigned> Members,
                       std::optional<Sum::Term> Stride) {
  std::map<int64_t, SmallVector<unsigned>> ByScale;
  for (unsigned Member : Members) {
    int64_t Scale = 0;
    for (const Sum::Term &T : Addresses[Member].Terms)
      if (Stride && haveOneFactor(T, *Stride))
        Scale = static_cast<int64_t>(T.Scale);
    ByScale[Scale].push_back(Member);
  }
  if (Stride)
    Stride->Scale = 1;
  auto Object = static_cast<unsigned>(Result.Objects.size());
  Result.Objects.push_back(
      {.FirstRow = static_cast<unsigned>(Result.Rows.size()),
       .Rows = static_cast<unsigned>(ByScale.size()),
       .Stride = Stride});
  for (const auto &[Scale, InRow] : ByScale) {
    for (unsigned Member : InRow)
      Result.Accesses[Member].Row = Result.Rows.size();
    Sum Start = Addresses[InRow.front()];
    Start.Offset = 0;
    Result.Rows.push_back({.Object = Object, .Start = Start, .Strides = Scale});
  }
}

bool Sorter::addTable(ArrayRef<unsigned> Members, ArrayRef<Sum::Term> Varying) {
  SmallDenseSet<Value *, 16> Indices;
  for (const Sum::Term &T : Varying)
    Indices.insert(T.Factor);
  auto IsIndex = [&](const Sum::Term &T) { return Indices.contains(T.Factor); };
  if (Varying.size() < FewestLookUps || any_of(Members, [&](unsigned Member) {
        auto Own = make_filter_range(Addresses[Member].Terms, IsIndex);
        return isa<StoreInst>(Code.Accesses[Member].Inst) ||
               hasNItemsOrMore(Own, 2) || any_of(Own, [](const Sum::Term &T) {
                 return !isUInt<16>(T.Scale);
               });
      }))
    return false;
  addObject(Members, std::nullopt);
  erase_if(Result.Rows.back().Start.Terms, IsIndex);
  for (unsigned Member : Members)
    for (const Sum::Term &T :
         make_filter_range(Addresses[Member].Terms, IsIndex))
      Result.Accesses[Member].Index = T;
  return true;
}

void Sorter::add(ArrayRef<unsigned> Members) {
  SmallVector<Sum::Term> Varying = varyingTerms(Members);
  if (Varying.empty())
    return addObject(Members, std::nullopt);
  if (Varying.size() == 1)
    return addObject(Members, Varying.front());
  if (addTable(Members, Varying))
    return;
  using Key = SmallVector<Sum::Term, 2>;
  MapVector<Key, SmallVector<unsigned>, std::map<Key, unsigned>> Alike;
  for (unsigned Member : Members) {
    Key Terms = Addresses[Member].Terms;
    sort(Terms);
    Alike[Terms].push_back(Member);
  }
  for (ArrayRef<unsigned> Part : make_second_range(Alike))
    addObject(Part, std::nullopt);
}

} // namespace

std::optional<Refusal> findPlaces(const FlatCode &Code, Places &Result) {
  const DataLayout &DL = Code.Block->getDataLayout();
  SumCache Sums(DL);
  std::vector<Sum> Addresses;
  MapVector<Value *, SmallVector<unsigned>> ByBase;
  for (const FlatCode::Access &Next : Code.Accesses) {
    Sum Address = Sums.of(getLoadStorePointerOperand(Next.Inst));
    auto Fits = [](uint64_t Figure) { return isInt<OffsetBits>(Figure); };
    if (!Fits(Address.Offset) || any_of(Address.Terms, [&](const Sum::Term &T) {
          return !Fits(T.Scale);
        }))
      return Refusal{.Why = Reason::Uncheckable, .At = Next.Original};
    ByBase[Address.Base].push_back(Addresses.size());
    Result.Accesses.push_back({.Row = 0,
                               .Offset = static_cast<int64_t>(Address.Offset),
                               .Size = static_cast<int64_t>(DL.getTypeStoreSize(
                                   getLoadStoreType(Next.Inst)))});
    Addresses.push_back(std::move(Address));
  }
  Sorter Objects(Code, Addresses, Result);
  for (ArrayRef<unsigned> Members : make_second_range(ByBase))
    Objects.add(Members);
  return std::nullopt;
}

} // namespace lanewise::autovec::straight
