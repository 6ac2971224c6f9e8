// Each iteration has its own copy of what the body declares or allocates.
// RUN: %run-everywhere --like-sequential %s --targets=avx512,neon

#include "loops.h"
#include <alloca.h>
#include <string.h>

struct Point {
  int X, Y;
};

struct Mixed {
  char Tag;
  double Weight;
  short Counts[3];
};

LOOP(scalarIndices) {
  OVER(16);
  for (int I = 0; I < N; ++I) {
    int Powers[6];
    Powers[0] = 1;
    for (int K = 1; K < 6; ++K)
      Powers[K] = Powers[K - 1] * A[I];
    Out[I] = Powers[N % 6];
  }
  return 0;
}

LOOP(sameValueAtVaryingIndex) {
  OVER(16);
  for (int I = 0; I < N; ++I) {
    int Seen[8] = {0};
    Seen[A[I] & 7] = 1;
    Seen[I & 7]++;
    Out[I] = Seen[B[I] & 7] + 2 * Seen[3];
  }
  return 0;
}

LOOP(assignedUnderCondition) {
  OVER(16);
  for (int I = 0; I < N; ++I) {
    int Table[4] = {1, 2, 3, 4};
    if (A[I] > 0)
      Table[N & 3] = 9;
    Out[I] = Table[0] + Table[1] + Table[2] + Table[3];
  }
  return 0;
}

LOOP(insertionSort) {
  OVER(8);
  for (int I = 0; I < N; ++I) {
    short Items[5];
    for (int K = 0; K < 5; ++K) {
      int J = K, Item = A[(I + K) % N];
      for (; J > 0 && Items[J - 1] > Item; --J)
        Items[J] = Items[J - 1];
      Items[J] = Item;
    }
    Out[I] = Items[2];
  }
  return 0;
}

LOOP(twoDimensionalArray) {
  OVER(8);
  for (int I = 0; I < N; ++I) {
    float Grid[3][3];
    for (int Y = 0; Y < 3; ++Y)
      for (int X = 0; X < 3; ++X)
        Grid[Y][X] = A[I] * Y + X;
    Out[I] = Grid[I % 3][N % 3];
  }
  return 0;
}

LOOP(structs) {
  OVER(16);
  for (int I = 0; I < N; ++I) {
    struct Mixed M = {'a', A[I], {1, 2, 3}}, Copy;
    M.Counts[I % 3] += B[I];
    Copy = M;
    Out[I] = Copy.Tag + Copy.Weight + Copy.Counts[N % 3];
  }
  return 0;
}

LOOP(arrayOfStructs) {
  OVER(16);
  for (int I = 0; I < N; ++I) {
    struct Point Points[3];
    for (int K = 0; K < 3; ++K)
      Points[K] = (struct Point){A[I] + K, B[I] - K};
    struct Point Chosen = Points[I % 3];
    Out[I] = Chosen.X * Chosen.Y;
  }
  return 0;
}

LOOP(compoundLiteral) {
  OVER(16);
  for (int I = 0; I < N; ++I) {
    int *Table = (int[4]){1, 2, 3, 4};
    Table[A[I] & 3] = 0;
    Out[I] = Table[B[I] & 3];
  }
  return 0;
}

LOOP(unions) {
  OVER(16);
  for (int I = 0; I < N; ++I) {
    union {
      float Real;
      unsigned char Bytes[4];
    } Both = {.Real = A[I]};
    struct {
      unsigned Low : 3;
      int High : 7;
    } Bits = {A[I], B[I]};
    Out[I] = Both.Bytes[2 + (I & 1)] + Bits.Low * Bits.High;
  }
  return 0;
}

LOOP(pointerToOneOfTwo) {
  OVER(16);
  for (int I = 0; I < N; ++I) {
    int X = 1, Y = 2;
    *(A[I] > 0 ? &X : &Y) = 9;
    Out[I] = X * 10 + Y;
  }
  return 0;
}

LOOP(pointersInMemory) {
  OVER(16);
  for (int I = 0; I < N; ++I) {
    int X = 1, Y = 2;
    int *Both[2] = {&X, &Y};
    *Both[A[I] & 1] = B[I];
    Out[I] = X * 100 + Y;
  }
  return 0;
}

LOOP(selfReferring) {
  OVER(8);
  for (int I = 0; I < N; ++I) {
    struct {
      int *Top;
      int Items[6];
    } Stack;
    Stack.Top = Stack.Items;
    for (int K = 0; K <= (A[I] & 3); ++K)
      *Stack.Top++ = K;
    Stack.Items[I % 2 + 4] = 0;
    Out[I] = Stack.Top[-1];
  }
  return 0;
}

LOOP(variableLength) {
  OVER(8);
  for (int I = 0; I < N; ++I) {
    int Row[N % 5 + 1];
    for (int K = 0; K <= N % 5; ++K)
      Row[K] = A[I] + K;
    int *More = alloca(2 * sizeof(int));
    More[0] = More[1] = 0;
    More[I & 1] = 1;
    Out[I] = Row[I % (N % 5 + 1)] + More[0];
  }
  return 0;
}

__attribute__((weak)) int usesStack(int X) {
  volatile int Filler[500];
  for (int K = 0; K < 500; ++K)
    Filler[K] = X;
  return Filler[7];
}

LOOP(variableLengthOutlastsEveryLane) {
  int I;
  OVER(8);
  for (I = 0; I < N; ++I) {
    int Row[N % 5 + 1];
    Row[N % 5] = A[I];
    if (B[I] > 0)
      continue;
    if (A[I] > 18)
      break;
    Out[I] = usesStack(B[I]);
    Out[I] += Row[N % 5];
  }
  return I;
}

LOOP(declaredOutside) {
  int Scratch[4];
  struct Point P;
  OVER(16);
  for (int I = 0; I < N; ++I) {
    for (int K = 0; K < 4; ++K)
      Scratch[K] = A[I] * K;
    P.X = B[I];
    Out[I] = Scratch[N & 3] + P.X;
  }
  return 0;
}

LOOP(sharedTable) {
  int Squares[100];
  OVER(16);
  for (int I = 0; I < N; ++I)
    Squares[I] = A[I] * A[I];
  ripple_parallel(BS, 0);
  for (int I = 0; I < N; ++I)
    Out[I] = Squares[N - 1 - I];
  return 0;
}

LOOP(libraryFillsArray) {
  OVER(8);
  for (int I = 0; I < N; ++I) {
    char Text[16];
    snprintf(Text, sizeof Text, "%d", A[I] * B[I]);
    strcat(Text, "1");
    Out[I] = atoi(Text) + strlen(Text);
  }
  return 0;
}

LOOP(libraryFillsUnderCondition) {
  OVER(8);
  for (int I = 0; I < N; ++I) {
    char Text[16] = "12";
    if (A[I] > 0)
      strcpy(Text, "3456");
    Out[I] = atoi(Text);
  }
  return 0;
}

LOOP(copies) {
  OVER(8);
  for (int I = 0; I < N; ++I) {
    int Window[4] = {0};
    memcpy(Window, A + I, sizeof(int) * (N - I < 4 ? N - I : 4));
    memmove(Window, Window + 1, 2 * sizeof(int));
    Out[I] = Window[0] + Window[I & 3];
  }
  return 0;
}

LOOP(heap) {
  OVER(8);
  for (int I = 0; I < N; ++I) {
    int *Items = calloc(4, sizeof(int));
    Items[1] = A[I];
    if (B[I] > 0)
      Items = realloc(Items, 100 * sizeof(int));
    Items[2]++;
    Out[I] = Items[1] + Items[2];
    free(Items);
  }
  return 0;
}

static int *fresh(int Fill) {
  int *Items = malloc(4 * sizeof(int));
  for (int K = 0; K < 4; ++K)
    Items[K] = Fill;
  return Items;
}

LOOP(heapThroughHelpers) {
  OVER(8);
  for (int I = 0; I < N; ++I) {
    int *Items = fresh(3);
    void *Aligned;
    CHECK(posix_memalign(&Aligned, 64, 64) == 0);
    *(int *)Aligned = B[I];
    Items[A[I] & 3] = 0;
    Out[I] = Items[0] + *(int *)Aligned;
    free(Items);
    free(Aligned);
  }
  return 0;
}

LOOP(nestedAnnotated) {
  ripple_block_t BS = ripple_set_block_shape(0, 4, 3);
  ripple_parallel(BS, 1);
  for (int Y = 0; Y < N / 10; ++Y) {
    int Row[10];
    ripple_parallel(BS, 0);
    for (int X = 0; X < 10; ++X)
      Row[X] = A[Y * 10 + X];
    ripple_parallel(BS, 0);
    for (int X = 0; X < 10; ++X) {
      int Pair[2] = {0, 0};
      Pair[X & 1] = Row[9 - X];
      Out[Y * 10 + X] = Pair[0] - Pair[1];
    }
  }
  return 0;
}
