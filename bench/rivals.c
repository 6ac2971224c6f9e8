/// \file
/// Runs the builds of each kernel in turns. On x86 it prints the least time of
/// each and a digest of its results, and elsewhere each is counted.

#include "rivals.h"
#include "check.h"
#include "count.h"
#include "timing.h"

#include <string.h>

enum { MaxRegions = 32 };

static struct {
  unsigned char *Memory, *Original;
  size_t Bytes;
} Regions[MaxRegions];
static int NumRegions;

void track(void *Memory, size_t Bytes) {
  CHECK(NumRegions < MaxRegions);
  Regions[NumRegions].Memory = Memory;
  Regions[NumRegions++].Bytes = Bytes;
}

static void load(const char *Name) {
  NumRegions = 0;
  prepare(Name);
  for (int I = 0; I < NumRegions; ++I) {
    Regions[I].Original = realloc(Regions[I].Original, Regions[I].Bytes);
    memcpy(Regions[I].Original, Regions[I].Memory, Regions[I].Bytes);
  }
}

static void reset(void) {
  for (int I = 0; I < NumRegions; ++I)
    memcpy(Regions[I].Memory, Regions[I].Original, Regions[I].Bytes);
}

static uint64_t digest(void) {
  uint64_t Hash = 0;
  for (int I = 0; I < NumRegions; ++I)
    Hash = hashBytes(Hash, Regions[I].Memory, Regions[I].Bytes);
  return Hash;
}

#ifndef __x86_64__

static void measure(const Entry *Kernel) {
  uint64_t Digests[MaxBuilds];
  for (int I = 0; I < MaxBuilds && Kernel->Builds[I]; ++I) {
    reset();
    COUNTED(secondsToRepeat(Kernel->Builds[I], 1));
    Digests[I] = digest();
    if (Digests[I] != Digests[0])
      CHECK_FAIL("%s: the results are wrong", Kernel->Name);
  }
}

#else

static double takeTurnAfresh(void *Build, long Repeats) {
  reset();
  return secondsToRepeat((Code *)Build, Repeats);
}

static void measure(const Entry *Kernel) {
  Contestant Builds[MaxBuilds];
  uint64_t Digests[MaxBuilds];
  int Count = 0;
  for (; Count < MaxBuilds && Kernel->Builds[Count]; ++Count) {
    Builds[Count] = (Contestant){.Data = (void *)Kernel->Builds[Count],
                                 .TakeTurn = takeTurnAfresh};
    takeTurnAfresh(Builds[Count].Data, 1);
    Digests[Count] = digest();
  }
  if (Count > 1)
    race(Builds, Count);
  for (int I = 0; I < Count; ++I)
    printf("%g %lx\n", Builds[I].Seconds, Digests[I]);
}

#endif

int main(void) {
  for (const Entry *Kernel = Entries; Kernel->Name; ++Kernel) {
    load(Kernel->Name);
    measure(Kernel);
  }
}
