/// \file
/// The lengths of RISC-V's vectors that are checked, and those that get
/// versions. Our code is right at any greater length than its own, unless
/// `-mrvv-vector-bits` lets LLVM count on one.

#ifndef LANEWISE_TARGET_RISCV_LENGTHS_H
#define LANEWISE_TARGET_RISCV_LENGTHS_H

#include "target/Lengths.h"

namespace lanewise::riscv {

const LengthRules &lengthRules();

} // namespace lanewise::riscv

#endif
