/// \file
/// The functions of a program or an object file, with their lines.

#ifndef LANEWISE_EXPLAIN_IMAGE_H
#define LANEWISE_EXPLAIN_IMAGE_H

#include "llvm/ADT/StringSet.h"
#include "llvm/DebugInfo/DWARF/DWARFContext.h"
#include "llvm/Object/ObjectFile.h"

namespace lanewise::explain {

class Image {
public:
  struct Function {
    llvm::object::SectionedAddress Start;
    uint64_t Size;
    /// The name of its source file if it is local, or else empty.
    llvm::StringRef Source;
  };

  /// It has no functions if it cannot be read.
  explicit Image(llvm::StringRef Path);

  llvm::ArrayRef<Function> named(llvm::StringRef Symbol) const {
    auto Found = Functions.find(Symbol);
    return Found == Functions.end() ? llvm::ArrayRef<Function>()
                                    : Found->second;
  }
  bool isMadeFrom(llvm::StringRef Source) const {
    return Sources.contains(Source);
  }
  /// From the innermost. Empty if they are not known.
  llvm::SmallVector<llvm::DILineInfo, 0> framesAt(const Function &In,
                                                  uint64_t Offset) const;

private:
  llvm::object::OwningBinary<llvm::object::ObjectFile> File;
  std::unique_ptr<llvm::DWARFContext> Lines;
  llvm::StringMap<llvm::SmallVector<Function, 1>> Functions;
  llvm::StringSet<> Sources;
};

} // namespace lanewise::explain

#endif
