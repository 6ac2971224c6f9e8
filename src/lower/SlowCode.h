/// \file
/// Points at the products, permutes and masks for which the transforms have
/// found no quick form.

#ifndef LANEWISE_LOWER_SLOWCODE_H
#define LANEWISE_LOWER_SLOWCODE_H

#include "support/Remarks.h"
#include "target/Target.h"

namespace lanewise::lower {

/// For block IR that is about to be lowered.
void remarkOnSlowCode(llvm::Function &F, const Target &Machine,
                      Reporter &Remarks);

} // namespace lanewise::lower

#endif
