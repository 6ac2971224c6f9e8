#include "support/CrashNote.h"

using namespace llvm;

namespace lanewise {

void CrashNote::print(raw_ostream &OS) const {
  OS << "Lanewise crashed in '" << demangle(Symbol)
     << "'. This is a fault of Lanewise, and not of Clang. ";
  if (Part == In::Automatic)
    OS << "To build without vectorizing that function, add -fno-supervectorize="
       << Symbol << '\n';
  else if (Part == In::OpenMP)
    OS << "To build it, take its 'omp simd' pragmas out.\n";
  else if (Part == In::Remarks)
    OS << "To build it, leave out -Rpass and its kin.\n";
  else
    OS << "Ripple code cannot be built without it. For an annotated loop, take "
          "the annotation out, and the loop runs as plain code.\n";
}

} // namespace lanewise
