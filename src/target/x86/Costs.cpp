#include "target/x86/Costs.h"

#include "target/Target.h"
#include "llvm/ADT/StringSwitch.h"

using namespace llvm;

namespace lanewise::x86 {

namespace {

enum Family : uint8_t { Zen3, Zen4, IntelClient, IntelServer };

/// `./dev bench costs` measures a column on the machine at hand, and
/// docs/costs.md says where each of these comes from.
// clang-format off
constexpr CostTable::Row Rows[] = {
    //                        Zen 2, 3  Zen 4, 5  client  server
    {Cost::Instruction,      {0.19,     0.17,     0.22,   0.2}},
    {Cost::Integer,          {0.25,     0.25,     0.25,   0.25}},
    {Cost::Branch,           {0.5,      0.5,      0.5,    0.5}},
    {Cost::Misprediction,    {17,       17,       16,     20}},
    {Cost::Vector,           {0.25,     0.25,     0.33,   0.33}},
    {Cost::Multiply,         {0.5,      0.5,      0.5,    0.5}},
    {Cost::Shuffle,          {0.6,      0.5,      1,      0.75}},
    {Cost::Load,             {0.5,      0.5,      0.5,    0.5}},
    {Cost::Store,            {1,        1,        1,      1}},
    {Cost::Wide,             {2,        1.7,      1.6,    1.4}},
    {Cost::MaskedStore,      {1.5,      1.5,      0.13,   0.13}},
    {Cost::Gather,           {1.2,      1.2,      3.4,    3.4}},
    {Cost::Scatter,          {2,        2,        1,      1}},
    {Cost::Divide,           {3,        3,        3,      3}},
    {Cost::DivideVector,     {3,        3,        5,      5}},
    {Cost::DivideIntegers,   {12,       12,       8,      6}},
    {Cost::AddLatency,       {3,        3,        4,      4}},
    {Cost::MultiplyLatency,  {4,        4,        4,      4}},
    {Cost::LoadLatency,      {5,        5,        5,      5}},
    {Cost::StalledLoad,      {19,       19,       15,     20}},
    {Cost::CacheLine,        {2,        2,        2,      2}},
};
// clang-format on

std::optional<Family> familyOf(StringRef CPU) {
  return StringSwitch<std::optional<Family>>(CPU)
      .Cases({"", "generic"}, std::nullopt)
      .StartsWith("x86-64", std::nullopt)
      .Cases({"znver1", "znver2", "znver3"}, Zen3)
      .StartsWith("znver", Zen4)
      .StartsWith("bdver", Zen3)
      .StartsWith("btver", Zen3)
      .StartsWith("k8", Zen3)
      .StartsWith("athlon", Zen3)
      .StartsWith("opteron", Zen3)
      .Cases({"amdfam10", "barcelona"}, Zen3)
      .Cases({"skx", "skylake-avx512", "cascadelake", "cooperlake",
              "icelake-server"},
             IntelServer)
      .EndsWith("rapids", IntelServer)
      .StartsWith("graniterapids", IntelServer)
      .Default(IntelClient);
}

/// The microcode that mends Gather Data Sampling has made them so.
bool hasSlowGathers(StringRef CPU) {
  return is_contained({"skylake", "skx", "skylake-avx512", "cascadelake",
                       "cooperlake", "cannonlake", "icelake-client",
                       "icelake-server", "tigerlake", "rocketlake"},
                      CPU);
}

} // namespace

CostTable costsFor(const Function &F) {
  constexpr unsigned NarrowBits = 256;
  StringRef CPU = tunedCPU(F);
  std::optional<Family> Tuned = familyOf(CPU);
  if (!Tuned && hasFeature(F, "+avx512f"))
    return {Rows, {Zen4, IntelServer}, NarrowBits};
  if (!Tuned)
    return {Rows, {Zen3, Zen4, IntelClient, IntelServer}, NarrowBits};
  CostTable Costs(Rows, *Tuned, NarrowBits);
  if (*Tuned >= IntelClient && !hasSlowGathers(CPU))
    Costs[Cost::Gather] = 0.7;
  return Costs;
}

} // namespace lanewise::x86
