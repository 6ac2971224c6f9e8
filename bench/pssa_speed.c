/// \file
/// Times the workloads of one library against those of another.

#include "check.h"
#include "pssa_workloads.h"
#include "timing.h"

#include <dlfcn.h>
#include <math.h>
#include <stdio.h>

static const struct Workload *Ours, *Peer;

static void runOurs(void *Result) { *(size_t *)Result = Ours->Run(); }
static void runPeer(void *Result) { *(size_t *)Result = Peer->Run(); }

static const struct Workload *load(const char *Path) {
  void *Library = dlopen(Path, RTLD_NOW);
  if (!Library)
    CHECK_FAIL("%s", dlerror());
  return dlsym(Library, "Workloads");
}

int main(int Count, char **Paths) {
  CHECK_EQ(Count, 3);
  double LogSum = 0;
  int Done = 0;
  for (Ours = load(Paths[1]), Peer = load(Paths[2]); Ours->Name;
       ++Ours, ++Peer, ++Done) {
    CHECK_EQ(Ours->Run(), Peer->Run());
    size_t Result;
    double Speedup = compare(runOurs, runPeer, &Result).Speedup;
    printf("  %-24s%6.3fx\n", Ours->Name, Speedup);
    LogSum += log(Speedup);
  }
  printf("  %-24s%6.3fx of Clang's speed\n", "geometric mean",
         exp(LogSum / Done));
}
