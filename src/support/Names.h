/// \file
/// How messages name a function.

#ifndef LANEWISE_SUPPORT_NAMES_H
#define LANEWISE_SUPPORT_NAMES_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Demangle/Demangle.h"

#include <memory>

namespace lanewise {

/// Without the suffix of a version or a copy.
inline llvm::StringRef originalSymbol(llvm::StringRef Symbol) {
  return Symbol.split('.').first;
}

/// With its scopes, but no parameters and no template arguments.
inline std::string functionName(llvm::StringRef Symbol) {
  Symbol = originalSymbol(Symbol);
  // The demangler would read a C function 'f' as the type `float`.
  std::unique_ptr<char, decltype(&free)> Whole(
      Symbol.starts_with("_Z")
          ? llvm::itaniumDemangle(Symbol, /*ParseParams=*/false)
          : nullptr,
      free);
  std::string Name;
  unsigned Depth = 0;
  for (char Next : Whole ? Whole.get() : Symbol) {
    llvm::StringRef Before = llvm::StringRef(Name).rtrim('<');
    if (Next == '<' && !Before.ends_with("operator"))
      ++Depth;
    else if (Depth == 0)
      Name += Next;
    else if (Next == '>')
      --Depth;
  }
  return Name;
}

} // namespace lanewise

#endif
