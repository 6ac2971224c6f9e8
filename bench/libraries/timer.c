/// \file
/// Checks the workloads of one build against those of another, and prints the
/// speed of each over its peer's.

#include "check.h"
#include "timing.h"
#include "workloads.h"

#include <dlfcn.h>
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
  for (Ours = load(Paths[1]), Peer = load(Paths[2]); Ours->Name;
       ++Ours, ++Peer) {
    if (Ours->Run() != Peer->Run())
      CHECK_FAIL("the results of '%s' differ", Ours->Name);
    size_t Result;
    printf("%f %s\n", compare(runOurs, runPeer, &Result).Speedup, Ours->Name);
  }
}
