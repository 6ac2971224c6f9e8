/// \file
/// The lengths of SVE and of streaming mode that get versions.

#ifndef LANEWISE_TARGET_AARCH64_LENGTHS_H
#define LANEWISE_TARGET_AARCH64_LENGTHS_H

#include "target/Lengths.h"

namespace lanewise::aarch64 {

const LengthRules &lengthRules();

} // namespace lanewise::aarch64

#endif
