/// \file
/// Checks each spelling against the intrinsics, and prints its speed over
/// theirs. All the data fit the first two levels of cache.

#include "check.h"
#include "kernels.h"
#include "timing.h"

#include <string.h>

enum { Size = 1 << 16, Spellings = 3 };

typedef struct {
  size_t Count, Results;
  void *X, *Y;
} Input;

/// Has no byte of -128.
static void *randomBytes(void) {
  int8_t *All = GUARDED(int8_t, Size);
  for (size_t I = 0; I < Size; ++I)
    All[I] = randomInt(-127, 127);
  return All;
}

/// Records that start with so many halves.
static void *randomGroups(size_t Bytes, size_t Halves) {
  char *All = randomBytes();
  for (size_t At = 0; At + Bytes <= Size; At += Bytes)
    for (size_t I = 0; I < Halves; ++I)
      ((_Float16 *)(All + At))[I] = randomInt(1, 4) / 512.0F;
  return All;
}

static float *randomFloats(void) {
  float *All = GUARDED(float, Size);
  for (size_t I = 0; I < Size; ++I)
    All[I] = randomInt(-99, 99) / 64.0F;
  return All;
}

static Input bytesInput(void) {
  return (Input){128, 1, randomGroups(sizeof(Bytes), 1),
                 randomGroups(sizeof(Bytes), 1)};
}

static Input nibblesInput(void) {
  return (Input){128, 1, randomGroups(sizeof(Nibbles), 1),
                 randomGroups(sizeof(Bytes), 1)};
}

static Input levelsInput(void) { return nibblesInput(); }

static Input nestedInput(void) {
  LongBytes *Y = randomBytes();
  for (size_t G = 0; G < 16; ++G)
    Y[G].Scale = randomInt(1, 4) / 512.0F;
  return (Input){16, 1, randomGroups(sizeof(Nested), 1), Y};
}

static Input tileInput(void) {
  return (Input){64, 32, randomGroups(sizeof(Columns), 8),
                 randomGroups(sizeof(Rows), 4)};
}

static Input ropeInput(void) {
  return (Input){512, 1024, randomFloats(), randomFloats()};
}
static Input butterfliesInput(void) { return ropeInput(); }

/// Its results are bits.
static Input jsonInput(void) {
  static const char Alphabet[] = "{}[],:\" abcdefgh0123456789";
  char *Text = GUARDED(char, Size);
  for (size_t I = 0; I < Size; ++I)
    Text[I] = Alphabet[randomInt(0, sizeof Alphabet - 2)];
  return (Input){256, 0, Text, NULL};
}

typedef struct {
  Kernel *Own;
  Input In;
  float *Out;
} Job;

static void run(void *Data) {
  Job *J = Data;
  J->Own(J->In.Count, J->In.X, J->In.Y, J->Out);
}

/// The intrinsics come last.
static void measure(const char *Name, Input In, Kernel *const *Kernels) {
  Job Jobs[Spellings + 1];
  Contestant All[Spellings + 1];
  float *Out = GUARDED(float, Size), *Want = GUARDED(float, Size);
  Kernels[Spellings](In.Count, In.X, In.Y, Want);
  for (size_t I = 0; I <= Spellings; ++I) {
    Jobs[I] = (Job){Kernels[I], In, memset(Out, 0, Size)};
    All[I] = (Contestant){.Run = run, .Data = &Jobs[I]};
    run(&Jobs[I]);
    CHECK_ARRAY_NEAR(Out, Want, In.Results, 1e-4);
    CHECK(In.Results != 0 || memcmp(Out, Want, Size) == 0);
  }
  race(All, Spellings + 1);
  printf("  %-12s", Name);
  for (size_t I = 0; I < Spellings; ++I)
    printf(" %5.2f", All[Spellings].Seconds / All[I].Seconds);
  putchar('\n');
}

int main(void) {
#define MEASURE(Name)                                                          \
  measure(#Name, Name##Input(),                                                \
          (Kernel *[]){Name##1, Name##2, Name##3, Name##ByHand});
  KERNELS(MEASURE)
}
