#include "autovec/Selection.h"

#include "autovec/plan/Sketch.h"

#include "support/Names.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/xxhash.h"

#include <cstdlib>

using namespace llvm;

namespace lanewise::autovec {

Selection::Selection() {
  auto [Number, Path] = StringRef(std::getenv("LANEWISE_BISECT")).split(' ');
  if (!Number.getAsInteger(10, Bound))
    Log = Path;
}

bool Selection::skips(const Function &F) const {
  return any_of(Skipped, [&](StringRef Name) {
    return Name == originalSymbol(F.getName()) ||
           Name == functionName(F.getName());
  });
}

bool Selection::allows(const Function &F, const DebugLoc &Where) const {
  if (!isBisecting() || Sketch::isSketch(F))
    return true;
  std::string Place = originalSymbol(F.getName()).str();
  if (Where && Where.getLine() != 0)
    Place += formatv(" {0}:{1}:{2}", Where->getFilename(), Where.getLine(),
                     Where.getCol());
  uint64_t Hash = xxh3_64bits(Place) >> 1;
  std::error_code Failure;
  // One write, since other compilers add to the file meanwhile.
  raw_fd_ostream File(Log, Failure, sys::fs::OF_Append);
  if (Failure)
    F.getContext().emitError("cannot write '" + Log +
                             "': " + Failure.message());
  else
    File << formatv("{0} {1}\n", Hash, Place).str();
  return Hash < Bound;
}

} // namespace lanewise::autovec
