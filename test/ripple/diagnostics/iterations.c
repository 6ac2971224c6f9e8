// An annotated loop that provably differs from the plain one is an error.
// ../loops/look-alikes.c has what resembles these and is in order.
// RUN: %cc -c -ferror-limit=0 -Xclang -verify %s -o %t.o
// RUN: %cc -c -O2 -g -ferror-limit=0 -Xclang -verify %s -o %t.o
// RUN: %cxx -x c++ -c -O2 -ferror-limit=0 -Xclang -verify %s -o %t.o
// clang-format off

#include <ripple.h>

#define OVER(Lanes) \
  ripple_block_t BS = ripple_set_block_shape(0, Lanes); \
  ripple_parallel(BS, 0)

void prefixSum(int *A, int N) {
  OVER(8);
  for (int I = 1; I < N; ++I)
    // expected-error@+2 {{this reads what an earlier iteration of the same block writes, but all lanes load before any stores; for a running sum use}}
    // expected-note@+1 {{the earlier iteration writes it here}}
    A[I] += A[I - 1];
}

void storeAhead(float *A, size_t N) {
  OVER(8);
  for (size_t I = 0; I < N; ++I) {
    float Half = A[I] / 2; // expected-error {{an earlier iteration of the same block writes}}
    A[I + 7] = Half; // expected-note {{writes it here}}
  }
}

void throughPointer(int *A, long N, long Row) {
  int *Before = A + Row * N - 2;
  OVER(4);
  for (long I = 2; I < N; ++I) {
    int *Here = &A[Row * N + I];
    int Old = Before[I]; // expected-error {{an earlier iteration of the same block writes}}
    *Here = Old + 1; // expected-note {{writes it here}}
  }
}

void downwards(int *A, int N) {
  OVER(8);
  for (int I = N - 2; I >= 0; --I) {
    int Next = A[I + 1]; // expected-error {{an earlier iteration of the same block writes}}
    A[I] = Next * 3; // expected-note {{writes it here}}
  }
}

static int before(const int *A, int I) {
  return A[I - 1]; // expected-error {{an earlier iteration of the same block writes}}
}

void inHelper(int *A, int N) {
  OVER(8);
  for (int I = 1; I < N; ++I)
    // expected-note@+2 {{in call from here}}
    // expected-note@+1 {{writes it here}}
    A[I] = before(A, I) + 1;
}

void readAfterLaterStore(int *A, int *B, int N) {
  OVER(8);
  for (int I = 0; I < N; ++I) {
    A[I] = I; // expected-note {{the later iteration writes it here}}
    B[I] = A[I + 1]; // expected-error {{already overwritten; read it ahead of the store}}
  }
}

void storesOutOfOrder(int *A, int N) {
  OVER(8);
  for (int I = 0; I < N; ++I) {
    A[I] = 1; // expected-note {{the later iteration writes it here}}
    A[I + 1] = 2; // expected-error {{swap the two stores}}
  }
}

int Hits;
struct Tally { long Count; };

void countInGlobal(const int *A, int N) {
  OVER(8);
  for (int I = 0; I < N; ++I)
    if (A[I] > 0)
      ++Hits; // expected-error {{this scalar is updated once for each block, however many of its iterations get here; add 'ripple_count' of the condition}}
}

void countInField(const int *A, struct Tally *T, int N) {
  OVER(8);
  for (int I = 0; I < N; ++I) {
    if (A[I] == 0)
      continue;
    T->Count = T->Count + 2; // expected-error {{updated once for each block}}
  }
}

void countAtomically(const int *A, int *Count, int N) {
  OVER(8);
  for (int I = 0; I < N; ++I)
    if (A[I] & 1)
      __atomic_fetch_add(Count, 1, __ATOMIC_RELAXED); // expected-error {{updated once for each block}}
}

void packByIndex(const int *A, int *Out, int N) {
  int K = 0;
  OVER(8);
  for (int I = 0; I < N; ++I)
    if (A[I])
      Out[K++] = A[I]; // expected-error {{each lane advances this index for itself, so lanes overwrite each other; use 'ripple_compress'}}
}

void packByPointer(const int *A, int *Out, int N) {
  OVER(8);
  for (int I = 0; I < N; ++I)
    if (A[I] > 3)
      *Out++ = I; // expected-error {{use 'ripple_compress'}}
}

void packByLength(const int *Lengths, int *Out, int N) {
  long At = 0;
  OVER(8);
  for (int I = 0; I < N; ++I) {
    Out[At] = I; // expected-error {{use 'ripple_compress'}}
    At += Lengths[I];
  }
}

void unpack(const int *Use, const int *From, int *Out, int N) {
  int K = 0;
  OVER(8);
  for (int I = 0; I < N; ++I)
    if (Use[I])
      Out[I] = From[K++]; // expected-error {{lanes read the same elements; use 'ripple_expand'}}
}

void runningTotal(const int *A, int *Out, int N) {
  int Total = 0;
  OVER(8);
  for (int I = 0; I < N; ++I) {
    Total += A[I];
    Out[I] = Total; // expected-error {{this depends on what an earlier iteration left in a local}}
  }
}

void previous(const int *A, int *Out, int N) {
  int Before = 0;
  OVER(8);
  for (int I = 0; I < N; ++I) {
    Out[I] = A[I] - Before; // expected-error {{an earlier iteration left in a local}}
    Before = A[I];
  }
}

void copyString(const char *From, char *To, int N) {
  OVER(16);
  for (int I = 0; I < N; ++I) {
    To[I] = From[I]; // expected-error {{this store would also be made for the iterations after one that leaves the loop; move it after the exit}}
    if (!From[I]) // expected-note {{an iteration may leave here}}
      break;
  }
}

int storeThenReturn(const int *A, int *Out, int N) {
  OVER(8);
  for (int I = 0; I < N; ++I) {
    if (A[I] > 0)
      Out[I] = 1; // expected-error {{also be made for the iterations after}}
    if (A[I] == 7) // expected-note {{may leave here}}
      return 1;
  }
  return 0;
}

void segmentedSum(const int *A, int *Out, int From, int N) {
  OVER(8);
  for (int I = From; I < N; ++I)
    // expected-error@+2 {{an earlier iteration of the same block writes}}
    // expected-note@+1 {{writes it here}}
    Out[I] = A[I] + (I > 0 && A[I] ? Out[I - 1] : 0);
}

void unlessColoursAlternate(const int *Red, int *A, int N) {
  OVER(8);
  for (int I = 1; I < N; ++I)
    if (Red[I])
      // expected-warning@+2 {{if the condition holds in neighbouring iterations}}
      // expected-note@+1 {{writes it here}}
      A[I] = A[I - 1] + 1;
}

int firstRepeat(const int *A, char *Seen, int N) {
  OVER(8);
  for (int I = 0; I < N; ++I) {
    if (Seen[A[I]])
      return I;
    Seen[A[I]] = 1; // expected-warning {{if lanes share this element}}
  }
  return -1;
}

int rises(const int *A, int N) {
  int Before = 0, Rises = 0;
  OVER(8);
  for (int I = 0; I < N; ++I) {
    Rises += A[I] > Before; // expected-error {{an earlier iteration left in a local}}
    Before = A[I];
  }
  return ripple_reduceadd(1, Rises);
}

int sumsInArray(const int *A, int N) {
  int Sums[4] = {0};
  OVER(8);
  for (int I = 0; I < N; ++I) {
    Sums[N & 3] += A[I]; // expected-error {{also be made for the iterations after}}
    if (A[I] == 0) // expected-note {{may leave here}}
      break;
  }
  return ripple_reduceadd(1, Sums[0]);
}

void format(char *To, int Number);

void callAheadOfExit(const int *A, char (*Texts)[12], int N) {
  OVER(8);
  for (int I = 0; I < N; ++I) {
    format(Texts[I], A[I]); // expected-error {{also be made for the iterations after}}
    if (A[I] == 0) // expected-note {{may leave here}}
      break;
  }
}

int countAheadOfExit(const int *A, int N) {
  int Count = 0;
  OVER(8);
  for (int I = 0; I < N; ++I) {
    Count += ripple_count(1, A[I] > 5); // expected-error {{this total would also count the iterations after one that leaves the loop}}
    if (A[I] == 0) // expected-note {{may leave here}}
      break;
  }
  return Count;
}

int lengthByCounting(const char *Text, int N) {
  int Length = 0;
  OVER(8);
  for (int I = 0; I < N; ++I) {
    if (!Text[I])
      break;
    ++Length; // expected-error {{updated once for each block}}
  }
  return Length;
}

int sumOnTheWayOut(const int *A, int N) {
  int Sum = 0;
  OVER(8);
  // expected-error@+1 {{holds only that of the lane that leaves; use 'break', and reduce it after the loop}}
  for (int I = 0; I < N; ++I) {
    if (A[I] == 0)
      return Sum;
    Sum += A[I];
  }
  return ripple_reduceadd(1, Sum);
}
