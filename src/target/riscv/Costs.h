/// \file
/// What operations cost on RISC-V, in a core that runs them in order and in one
/// that does not.

#ifndef LANEWISE_TARGET_RISCV_COSTS_H
#define LANEWISE_TARGET_RISCV_COSTS_H

#include "target/Costs.h"

namespace lanewise::riscv {

CostTable costsFor(unsigned Length);

} // namespace lanewise::riscv

#endif
