/// \file
/// Adds to the report of a crash what the user can do about it.

#ifndef LANEWISE_SUPPORT_CRASHNOTE_H
#define LANEWISE_SUPPORT_CRASHNOTE_H

#include "support/Names.h"
#include "llvm/IR/Function.h"
#include "llvm/Support/PrettyStackTrace.h"

namespace lanewise {

/// Speaks if there is a crash while it lives.
class CrashNote final : llvm::PrettyStackTraceEntry {
public:
  enum class In : uint8_t { Automatic, Ripple, OpenMP, Remarks };

  CrashNote(const llvm::Function &F, In Part)
      : Symbol(originalSymbol(F.getName())), Part(Part) {}

private:
  void print(llvm::raw_ostream &OS) const override;

  std::string Symbol;
  In Part;
};

} // namespace lanewise

#endif
