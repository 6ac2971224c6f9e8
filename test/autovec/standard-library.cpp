// The containers and algorithms of libstdc++ and libc++ give what they give
// with Clang, and become vector code.

// DEFINE: %{library} =
// DEFINE: %{same} = clang++ -std=c++20 -O0 -ffp-contract=off %{library} -I %root/test/support %s -o %t && %t | sort > %t.wanted
// DEFINE: %{run} = %run-everywhere %s -std=c++20 -ffp-contract=off %{library}
// RUN: %{same}
// RUN: %{run} --levels=2 --targets=x86,neon | sort -u | diff %t.wanted -
// RUN: %{run} --levels=3 --targets=avx2,sve256 %always | sort -u | diff %t.wanted -
// RUN: %cxx -std=c++20 %{avx2} -O2 -S %s -o - | FileCheck %s
// REDEFINE: %{library} = -stdlib=libc++
// RUN: %{same}
// RUN: %{run} --levels=2 --targets=avx2,avx512 | sort -u | diff %t.wanted -
// RUN: %cxx -std=c++20 %{avx2} -O2 %{library} -S %s -o - | FileCheck %s

#include "check.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdio>
#include <vector>

template <typename T> using Vector = std::vector<T>;
using Complex = std::complex<float>;

struct Image {
  Vector<uint8_t> Pixels;
};

extern "C" {

// CHECK-LABEL: {{^}}brighten:
// CHECK: vpaddb {{.*}}ymm
KERNEL void brighten(Image &Own, uint8_t By) {
  for (size_t I = 0; I < Own.Pixels.size(); ++I)
    Own.Pixels[I] += By;
}

// CHECK-LABEL: {{^}}firstAbove:
// CHECK: vpcmpgtd {{.*}}ymm
KERNEL long firstAbove(const Vector<int> &V, int Limit) {
  return std::find_if(V.begin(), V.end(), [=](int X) { return X > Limit; }) -
         V.begin();
}

KERNEL long firstSpace(const Vector<uint8_t> &V) {
  return std::find_if(V.begin(), V.end(),
                      [](uint8_t C) { return C == ' ' || C == '\t'; }) -
         V.begin();
}

// CHECK-LABEL: {{^}}countHigh:
// CHECK: vpmovmskb {{.*}}ymm
KERNEL long countHigh(const Vector<uint8_t> &V) {
  return std::ranges::count_if(V, [](uint8_t C) { return C > 200; });
}

// CHECK-LABEL: {{^}}extremes:
// CHECK: vpminsd {{.*}}ymm
KERNEL __attribute__((flatten)) long extremes(const Vector<int> &V) {
  auto [Least, Most] = std::minmax_element(V.begin(), V.end());
  return 1000 * (Least - V.begin()) + (Most - V.begin());
}

KERNEL long extremesOfReals(const Vector<float> &V) {
  auto [Least, Most] = std::ranges::minmax_element(V);
  return 1000 * (Least - V.begin()) + (Most - V.begin());
}

KERNEL long extremesReversed(const Vector<uint8_t> &V) {
  auto [Most, Least] = std::minmax_element(V.begin(), V.end(), std::greater());
  return 1000 * (Least - V.begin()) + (Most - V.begin());
}

KERNEL long keepPositive(const Vector<int> &V, Vector<int> &Out) {
  return std::ranges::copy_if(V, Out.begin(), [](int X) { return X > 0; }).out -
         Out.begin();
}

// CHECK-LABEL: {{^}}multiply:
// CHECK: vmulps {{.*}}ymm
KERNEL void multiply(Vector<Complex> &A, const Vector<Complex> &B) {
  for (size_t I = 0; I < A.size(); ++I)
    A[I] *= B[I];
}

KERNEL void dot(const Complex *A, const Complex *B, int N, Complex &Out) {
  Complex Sum;
  for (int I = 0; I < N; ++I)
    Sum += A[I] * std::conj(B[I]);
  Out = Sum;
}
}

template <typename T> static Vector<T> numbers(int N, int Low, int High) {
  Vector<T> All(N);
  for (T &X : All)
    X = randomInt(Low, High);
  return All;
}

template <typename T> static long digest(const Vector<T> &V) {
  return hashBytes(0, V.data(), V.size() * sizeof(T));
}

/// A product with an infinity is an infinity, though its parts come out as NaN.
static long digest(Vector<Complex> V) {
  for (Complex &Z : V)
    if (std::isinf(Z.real()) || std::isinf(Z.imag()))
      Z = 1e30;
  return hashBytes(0, V.data(), V.size() * sizeof(Complex));
}

__attribute__((optnone)) int main() {
  for (int N = 0; N < 300; N += 1 + N / 20) {
    Image Own{numbers<uint8_t>(N, 0, 255)};
    brighten(Own, 9);
    Vector<int> Ints = numbers<int>(N, -40, 40), Kept(N);
    Vector<float> Reals = numbers<float>(N, -9, 9);
    printf("%d: %lx %ld %ld %ld %ld %ld %ld", N, digest(Own.Pixels),
           firstAbove(Ints, 39), firstSpace(Own.Pixels), countHigh(Own.Pixels),
           extremes(Ints), extremesOfReals(Reals),
           extremesReversed(Own.Pixels));
    Vector<Complex> A(N), B(N), Total(1);
    for (int I = 0; I < N; ++I)
      A[I] = {Reals[I], I / 7.f}, B[I] = {I % 5 + 1.f, Reals[I] / 3 + 4};
    dot(A.data(), B.data(), N, Total[0]);
    if (N > 0)
      A[N / 2] = {INFINITY, NAN}, Reals[N / 3] = NAN;
    multiply(A, B);
    long Count = keepPositive(Ints, Kept);
    printf(" %ld %ld %lx %lx %lx\n", extremesOfReals(Reals), Count,
           digest(Kept), digest(A), digest(Total));
  }
}
