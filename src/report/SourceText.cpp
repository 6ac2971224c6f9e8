#include "report/SourceText.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace lanewise::report {

SourceText::Point SourceText::pointOf(const DILocation &Where) {
  return {sys::path::filename(Where.getFilename()).str(), Where.getLine(),
          Where.getColumn()};
}

std::string SourceText::normalize(StringRef Directory, StringRef File) {
  SmallString<128> Path(File);
  sys::path::make_absolute(Directory, Path);
  sys::path::remove_dots(Path, /*remove_dot_dot=*/true);
  return Path.str().str();
}

bool SourceText::isInSystemHeader(const DILocation &Where) const {
  return SystemFiles.contains(
      normalize(Where.getDirectory(), Where.getFilename()));
}

const DILocation *
SourceText::outsideSystemHeaders(const DILocation *Where) const {
  while (Where && (Where->getLine() == 0 || isInSystemHeader(*Where)))
    Where = Where->getInlinedAt();
  return Where;
}

StringRef SourceText::operandOf(const Instruction &Access) const {
  if (!isa<LoadInst, StoreInst>(Access) || !Access.getDebugLoc())
    return "";
  const auto &Spelt = isa<LoadInst>(Access) ? Loaded : Stored;
  auto Found = Spelt.find(pointOf(*Access.getDebugLoc()));
  return Found == Spelt.end() ? StringRef() : Found->second;
}

} // namespace lanewise::report
