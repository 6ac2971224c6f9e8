// A loop that a pragma asks for becomes vector code, or draws one warning that
// says why not.

// DEFINE: %{compile} = %cxx -fopenmp-simd -c %s -o %t.o
// RUN: %{compile} -O2 %{avx2} -Xclang -verify
// RUN: %{compile} -O3 %{neon} -g -Xclang -verify
// RUN: %{compile} -O2 %{avx2} -Wno-pass-failed -Werror
// RUN: llvm-readelf -S %t.o | not grep debug
// RUN: %cxx -fopenmp-simd -O2 %{avx2} -w -S %s -o - | FileCheck %s

#include <cmath>
#include <vector>

// CHECK-LABEL: {{^}}_Z4math
// CHECK: vfmadd{{.*}}ps {{.*}}ymm
// CHECK: vsqrtps {{.*}}ymm
void math(const std::vector<float> &X, std::vector<float> &Y) {
#pragma omp simd
  for (size_t I = 0; I < X.size(); ++I)
    Y[I] = std::sqrt(std::exp(X[I]) + std::sin(X[I]));
}

template <typename T> static T iterate(T Z, int Limit) {
  for (int K = 0; K < Limit && Z < 4; ++K)
    Z = std::cos(Z) * Z + std::log(Z + 2);
  return Z;
}

template <typename T> void instance(T *X, int N) {
#pragma omp simd
  for (int I = 0; I < N; ++I)
    X[I] = iterate(X[I], N) + iterate(-X[I], 9);
}

// CHECK-LABEL: {{^}}_Z8instanceIdE
// CHECK: vfmadd{{.*}}pd {{.*}}ymm
template void instance(double *, int);

void hint(const float *X, const float *W, float *Y, int N, int M) {
#pragma clang loop vectorize(enable)
  for (int J = 0; J < M; ++J) {
    float Sum = 0;
    for (int K = 0; K < N; ++K)
      Sum += X[K] * W[K * M + J];
    Y[J] = Sum;
  }
}

void isVolatile(volatile int *X, int N) {
  // expected-warning-re@+1 {{loop not vectorized: the store on line {{[0-9]+}} is volatile}}
#pragma omp simd
  for (int I = 0; I < N; ++I)
    X[I] = I;
}

int isSerial(const int *X, const int *Next, int N) {
  int At = 0;
  // expected-warning@+1 {{needs a value from the iteration before}}
#pragma omp simd
  for (int I = 0; I < N; ++I)
    At = Next[At] + X[I];
  return At;
}

void fill(int *Place);

int sharesLocal(int *X, int N) {
  int Last = 0;
  // expected-warning@+1 {{a local variable that all lanes would share}}
#pragma omp simd lastprivate(Last)
  for (int I = 0; I < N; ++I) {
    fill(&Last);
    X[I] = Last;
  }
  return Last;
}
