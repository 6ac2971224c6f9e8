#include "target/aarch64/Costs.h"

#include "target/Target.h"
#include "target/aarch64/AArch64.h"
#include "llvm/ADT/StringSwitch.h"

using namespace llvm;

namespace lanewise::aarch64 {

namespace {

/// The Cortex-A cores are like Neoverse N, and Cortex-X like Neoverse V.
enum Family : uint8_t { NeoverseN, NeoverseV, Apple };

/// docs/costs.md says where each of these comes from.
// clang-format off
constexpr CostTable::Row Rows[] = {
    //                        Neoverse N  V     Apple
    {Cost::Instruction,      {0.22,       0.14, 0.13,  0}},
    {Cost::Integer,          {0.28,       0.2,  0.17,  0}},
    {Cost::Branch,           {0.5,        0.5,  0.5,   0}},
    {Cost::Misprediction,    {11,         11,   13,    0}},
    {Cost::Vector,           {0.5,        0.25, 0.25,  0}},
    {Cost::Multiply,         {0.5,        0.25, 0.25,  0}},
    {Cost::Shuffle,          {0.5,        0.25, 0.25,  0}},
    {Cost::Load,             {0.4,        0.33, 0.33,  0}},
    {Cost::Store,            {0.75,       0.5,  0.5,   0}},
    {Cost::Wide,             {1,          2,    1,     0}},
    {Cost::MaskedStore,      {0.2,        0.13, 0.13,  0}},
    {Cost::Gather,           {0.7,        0.5,  0.5,   0}},
    {Cost::Scatter,          {1,          1,    1,     0}},
    {Cost::Divide,           {7,          2,    1,     0}},
    {Cost::DivideVector,     {8,          4,    1,     0}},
    {Cost::DivideIntegers,   {8,          8,    2,     0}},
    {Cost::AddLatency,       {2,          2,    3,     0}},
    {Cost::MultiplyLatency,  {3,          3,    4,     0}},
    {Cost::LoadLatency,      {5,          5,    4,     0}},
    {Cost::StalledLoad,      {10,         10,   8,     0}},
    {Cost::CacheLine,        {2,          2,    2,     0}},
};
// clang-format on

std::optional<Family> familyOf(StringRef CPU) {
  return StringSwitch<std::optional<Family>>(CPU)
      .Cases({"", "generic"}, std::nullopt)
      .StartsWith("apple", Apple)
      .StartsWith("oryon", Apple)
      .StartsWith("neoverse-v", NeoverseV)
      .StartsWith("cortex-x", NeoverseV)
      .Cases({"neoverse-512tvb", "grace", "olympus", "gb10"}, NeoverseV)
      .Default(NeoverseN);
}

} // namespace

CostTable costsFor(const Function &F) {
  constexpr unsigned NarrowBits = 128;
  if (std::optional<Family> Tuned = familyOf(tunedCPU(F)))
    return {Rows, *Tuned, NarrowBits};
  if (hasFeature(F, "+sve"))
    return {Rows, {NeoverseN, NeoverseV}, NarrowBits};
  return {Rows, {NeoverseN, NeoverseV, NeoverseN, Apple}, NarrowBits};
}

} // namespace lanewise::aarch64
