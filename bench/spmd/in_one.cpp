/// \file
/// Checks another version of a kernel against the scalar one, and prints the
/// seconds that each takes. It is for a host that cannot load libraries, so the
/// build renames them.

#include "timing.h"
#include "verify.h"

extern "C" void scalarVersion();
extern "C" void otherVersion();

int main() {
  void *Versions[] = {reinterpret_cast<void *>(scalarVersion),
                      reinterpret_cast<void *>(otherVersion)};
  Workload W(/*Emulated=*/false);
  prepare(W);
  W.Run(Versions[0]);
  std::vector<double> Wanted = W.takeResults();
  W.Run(Versions[1]);
  verify(W, Wanted, "in one program");
  for (double Seconds :
       race({[&] { W.Run(Versions[0]); }, [&] { W.Run(Versions[1]); }}))
    std::printf("%g\n", Seconds);
}
