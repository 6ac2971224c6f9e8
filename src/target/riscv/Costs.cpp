#include "target/riscv/Costs.h"

namespace lanewise::riscv {

/// docs/costs.md says where each of these comes from.
// clang-format off
static constexpr CostTable::Row Rows[] = {
    //                        In order   Out of order
    {Cost::Instruction,      {0.5,       0.25, 0, 0}},
    {Cost::Integer,          {0.5,       0.33, 0, 0}},
    {Cost::Branch,           {1,         0.5,  0, 0}},
    {Cost::Misprediction,    {6,         10,   0, 0}},
    {Cost::Vector,           {1,         0.5,  0, 0}},
    {Cost::Multiply,         {1,         0.5,  0, 0}},
    {Cost::Shuffle,          {1,         1,    0, 0}},
    {Cost::Load,             {1,         0.5,  0, 0}},
    {Cost::Store,            {1,         1,    0, 0}},
    {Cost::Wide,             {2,         2,    0, 0}},
    {Cost::MaskedStore,      {0,         0,    0, 0}},
    {Cost::Gather,           {1,         0.5,  0, 0}},
    {Cost::Scatter,          {1,         1,    0, 0}},
    {Cost::Divide,           {10,        6,    0, 0}},
    {Cost::DivideVector,     {12,        8,    0, 0}},
    {Cost::DivideIntegers,   {10,        8,    0, 0}},
    {Cost::AddLatency,       {4,         2,    0, 0}},
    {Cost::MultiplyLatency,  {4,         4,    0, 0}},
    {Cost::LoadLatency,      {3,         4,    0, 0}},
    {Cost::StalledLoad,      {10,        12,   0, 0}},
    {Cost::CacheLine,        {4,         2,    0, 0}},
};
// clang-format on

CostTable costsFor(unsigned Length) { return {Rows, {0, 1}, Length}; }

} // namespace lanewise::riscv
