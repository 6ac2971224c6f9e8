// Each loop has one verdict, which is of the code that runs.
// RUN: %cxx %{avx2} -O2 -c %s -o %t.o -fno-caret-diagnostics \
// RUN:   '-Rpass=ripple|(super|loop-)vectorize' \
// RUN:   '-Rpass-missed=ripple|(super|loop-)vectorize' 2>&1 \
// RUN:   | sort -t: -k2n | FileCheck %s --implicit-check-not=remark
// RUN: echo '#include <numeric>' | %cxx %{avx2} -O2 -xc++-header - -o %t.pch
// RUN: %cxx %{avx2} -O2 -c %s -o %t.o -include-pch %t.pch \
// RUN:   -Rpass-missed=supervectorize 2>&1 | grep 'verdicts.cpp.*of stl_numeric.h'

#include <cmath>
#include <numeric>
#include <ripple.h>

void log(int);

void annotated(float *Values, int Count) {
  ripple_block_t Block = ripple_set_block_shape(0, 16);
  ripple_parallel(Block, 0);
  // CHECK: :[[@LINE+1]]:{{.*}} remark: vectorized this loop
  for (int I = 0; I < Count; ++I)
    Values[I] *= 2;
}

void leftToLLVM(float *Values, int Count) {
  // CHECK: :[[@LINE+1]]:{{.*}} remark: vectorized loop {{.*}}=loop-vectorize]
  for (int I = 0; I < Count; ++I)
    Values[I] *= 2;
}

// The call is made only for a negative number, so it is not called slow.
void roots(float *__restrict Out, const float *In, int Count) {
  // CHECK: :[[@LINE+1]]:{{.*}} remark: vectorized loop, {{.*}}; predicted gain {{[2-9]\.[0-9]}}x
  for (int I = 0; I < Count; ++I)
    Out[I] = sqrtf(In[I]);
}

// The inner loop is not refused, since it runs in vectors.
void columns(float *__restrict Out, const float *In, int Count) {
  // CHECK: :[[@LINE+1]]:{{.*}} remark: vectorized outer loop
  for (int I = 0; I < Count; ++I) {
    float Sum = 0;
    for (int K = 0; K < Count; ++K)
      Sum += In[K * Count + I];
    Out[I] = Sum;
  }
}

// No pragma is suggested where its promise would be false.
void sweep(double (*Grid)[400], int Count) {
  // CHECK: :[[@LINE+1]]:{{.*}} remark: loop not vectorized: the store to 'Grid[Y][X]' {{.*}} touches what the load of 'Grid[Y - 1][X]' {{.*}} in another iteration [
  for (int Y = 1; Y < Count; ++Y)
    // CHECK: :[[@LINE+1]]:{{.*}} remark: loop not vectorized
    for (int X = 1; X < Count; ++X)
      Grid[Y][X] = (Grid[Y - 1][X] + Grid[Y][X - 1]) / 3;
}

void everyObstacle(float *Out, const int *Index, float Level, int Count) {
  // CHECK:      :[[@LINE+5]]:{{.*}} remark: loop not vectorized:
  // CHECK-SAME: the call of 'log' on line [[@LINE+7]] may have side effects
  // CHECK-SAME: Also, the call of 'expf' on line [[@LINE+5]] may set 'errno'
  // CHECK-SAME: Also, line [[@LINE+3]]: this needs a value from the iteration
  // CHECK-SAME: Also, the store to 'Out[Index[I]]' {{.*}} if an index repeats
  for (int I = 0; I < Count; ++I) {
    Level = Level * Level + 1;
    Out[Index[I]] += expf(Level);
    log(I);
  }
}

// Copies that fare alike are reported once.
static inline unsigned hash(const char *Text, int Count) {
  unsigned Hash = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} remark: loop not vectorized
  for (int I = 0; I < Count; ++I)
    Hash = (Hash ^ Text[I]) * 16777619;
  return Hash;
}
unsigned both(const char *A, const char *B, int Count) {
  return hash(A, Count) + hash(B, Count);
}
unsigned one(const char *A, int Count) { return hash(A, Count); }

float total(const float *Values, int Count) {
  // CHECK: :[[@LINE+1]]:{{.*}} remark: loop not vectorized (at line {{[0-9]+}} of stl_numeric.h): {{.*}} -ffast-math
  return std::accumulate(Values, Values + Count, 0.F);
}
