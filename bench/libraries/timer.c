/// \file
/// Races the workloads of several builds of a library. A line of its output has
/// a workload's name, and then the seconds and the digest of each build.

#include "check.h"
#include "timing.h"
#include "workloads.h"

#include <dlfcn.h>
#include <stdio.h>

enum { MaxBuilds = 4 };

static void run(void *Own) { ((const struct Workload *)Own)->Run(); }

static const struct Workload *load(const char *Path) {
  void *Library = dlopen(Path, RTLD_NOW);
  if (!Library)
    CHECK_FAIL("%s", dlerror());
  return dlsym(Library, "Workloads");
}

int main(int Arguments, char **Paths) {
  int Count = Arguments - 1;
  CHECK(Count >= 1 && Count <= MaxBuilds);
  const struct Workload *Next[MaxBuilds];
  for (int I = 0; I < Count; ++I)
    Next[I] = load(Paths[I + 1]);
  while (Next[0]->Name) {
    Contestant All[MaxBuilds];
    for (int I = 0; I < Count; ++I)
      All[I] = (Contestant){.Run = run, .Data = (void *)Next[I]};
    race(All, Count);
    printf("%s", Next[0]->Name);
    for (int I = 0; I < Count; ++Next[I++]) {
      size_t Result = Next[I]->Run();
      printf("\t%g\t%zx", All[I].Seconds,
             Next[I]->Digest ? Next[I]->Digest() : Result);
    }
    puts("");
  }
}
