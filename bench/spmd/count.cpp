/// \file
/// Counts the instructions of the scalar version of a kernel and then of
/// another, and checks the other. The build renames them.

#include "count.h"
#include "verify.h"

extern "C" void scalarVersion();
extern "C" void otherVersion();

int main() {
  Workload W(/*Emulated=*/true);
  prepare(W);
  COUNTED(W.Run(reinterpret_cast<void *>(scalarVersion)));
  std::vector<double> Wanted = W.takeResults();
  COUNTED(W.Run(reinterpret_cast<void *>(otherVersion)));
  verify(W, Wanted, "under emulation");
}
