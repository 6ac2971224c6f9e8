#include "target/Costs.h"

#include "llvm/ADT/STLExtras.h"

#include <cmath>

using namespace llvm;

namespace lanewise {

Cycles Cycles::only(ArrayRef<unsigned> Chosen) const {
  Cycles Result;
  for (auto [Index, Figure] : enumerate(Result.Each))
    Figure = Each[Chosen[Index % Chosen.size()]];
  return Result;
}

double Cycles::mean() const {
  double Product = 1;
  for (double Figure : Each)
    Product *= Figure;
  return std::pow(Product, 1.0 / Families);
}

CostTable::CostTable(ArrayRef<Row> Rows, ArrayRef<unsigned> Families,
                     unsigned NarrowBits)
    : NarrowBits(NarrowBits) {
  for (auto [Entry, Given] : zip_equal(Entries, Rows)) {
    assert(&Entry == &(*this)[Given.Of] && "the rows are out of order");
    Entry = Given.Takes.only(Families);
  }
}

static constexpr CostTable::Row Modest[] = {
    {Cost::Instruction, 0.25}, {Cost::Integer, 0.33},
    {Cost::Branch, 0.5},       {Cost::Misprediction, 14},
    {Cost::Vector, 0.5},       {Cost::Multiply, 0.5},
    {Cost::Shuffle, 1},        {Cost::Load, 0.5},
    {Cost::Store, 1},          {Cost::Wide, 2},
    {Cost::MaskedStore, 0.5},  {Cost::Gather, 1.5},
    {Cost::Scatter, 2},        {Cost::Divide, 4},
    {Cost::DivideVector, 8},   {Cost::DivideIntegers, 8},
    {Cost::AddLatency, 3},     {Cost::MultiplyLatency, 4},
    {Cost::LoadLatency, 5},    {Cost::StalledLoad, 15},
    {Cost::CacheLine, 2}};

CostTable::CostTable() : CostTable(Modest, 0, 128) {}

} // namespace lanewise
