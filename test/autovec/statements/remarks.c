// RUN: %cc %{avx512} -O2 -c %s -o %t.o -Rpass=supervectorize \
// RUN:   -Rpass-missed=supervectorize -fno-caret-diagnostics 2>&1 \
// RUN:   | FileCheck %s

// clang-format off

void guarded(float *restrict Out, const float *In) {
  // CHECK: :[[@LINE+1]]:{{.*}} packed 4 stores, 4 lanes wide [
  if (In[0] > 0) Out[0] = In[0];
  if (In[1] > 0) Out[1] = In[1];
  if (In[2] > 0) Out[2] = In[2];
  if (In[3] > 0) Out[3] = In[3];
}

void unsure(float *Out, const float *In) {
  // CHECK: :[[@LINE+1]]:{{.*}} packed 4 stores, 4 lanes wide, behind a run-time check for overlap
  if (In[0] > 0) Out[0] = In[0] * 3;
  if (In[1] > 0) Out[1] = In[1] * 3;
  if (In[2] > 0) Out[2] = In[2] * 3;
  if (In[3] > 0) Out[3] = In[3] * 3;
}

int total(const int *Test, const int *In) {
  int Sum = 0;
  if (Test[0]) Sum += In[0];
  if (Test[1]) Sum += In[1];
  if (Test[2]) Sum += In[2];
  // CHECK: :[[@LINE+1]]:{{.*}} packed 4 terms of a reduction, 4 lanes wide
  if (Test[3]) Sum += In[3];
  return Sum;
}

void carried(int *Out, const int *restrict In) {
  // CHECK: :[[@LINE+1]]:{{.*}} 4 stores not packed: the load {{.*}}on line [[@LINE+2]] depends on the store {{.*}}on line [[@LINE+1]]
  if (In[0]) Out[1] = Out[0] + 1;
  if (In[1]) Out[2] = Out[1] + 1;
  if (In[2]) Out[3] = Out[2] + 1;
  if (In[3]) Out[4] = Out[3] + 1;
}

void report(void);

void interrupted(int *restrict Out, const int *In) {
  // CHECK: :[[@LINE+1]]:{{.*}} 4 stores not packed: the call of {{.*}} on line [[@LINE+2]] may depend on the load {{.*}}on line [[@LINE+1]]
  if (In[0]) Out[0] = 1;
  report();
  if (In[1]) Out[1] = 1;
  if (In[2]) Out[2] = 1;
  if (In[3]) Out[3] = 1;
}

void costly(int *restrict Out, const int *In) {
  // CHECK: :[[@LINE+1]]:{{.*}} 4 stores not packed: vector code would not pay: its predicted gain is 0.{{[0-9]+}}x, and 1.25x is needed
  if (In[0]) Out[0] = 99 / In[0];
  if (In[1]) Out[1] = 99 / In[1];
  if (In[2]) Out[2] = 99 / In[2];
  if (In[3]) Out[3] = 99 / In[3];
}

void sums(float *restrict Out, const float *In, const int *N) {
  float A = 0, B = 0, C = 0, D = 0;
  for (int I = 0; I < N[0]; ++I) A += In[4 * I];
  for (int I = 0; I < N[1]; ++I) B += In[4 * I + 1];
  for (int I = 0; I < N[2]; ++I) C += In[4 * I + 2];
  for (int I = 0; I < N[3]; ++I) D += In[4 * I + 3];
  // CHECK: :[[@LINE+1]]:{{.*}} packed 4 stores, 4 lanes wide, co-iterating their loops
  Out[0] = A; Out[1] = B; Out[2] = C; Out[3] = D;
}

void channels(float *restrict Out, const float *In, int N) {
  // CHECK: :[[@LINE+1]]:{{.*}} packed 4 stores, 4 lanes wide, fusing their loops
  for (int I = 0; I < N; ++I) Out[4 * I] = In[4 * I] * 3;
  for (int I = 0; I < N; ++I) Out[4 * I + 1] = In[4 * I + 1] * 4;
  for (int I = 0; I < N; ++I) Out[4 * I + 2] = In[4 * I + 2] * 5;
  for (int I = 0; I < N; ++I) Out[4 * I + 3] = In[4 * I + 3] * 6;
}

void disabled(float *restrict Out, const float *In, int N) {
  // CHECK-NOT: packed 4 stores
#pragma clang loop vectorize(disable)
  for (int I = 0; I < N; ++I, In += 4, Out += 4) {
    if (In[0] > 0) Out[0] = In[0];
    if (In[1] > 0) Out[1] = In[1];
    if (In[2] > 0) Out[2] = In[2];
    if (In[3] > 0) Out[3] = In[3];
  }
}
