/// \file
/// Members, containers and the algorithms of the standard library.

#include "kernels.h"

#include <algorithm>

void brighten(Image *Own, uint8_t By) {
  for (size_t I = 0; I < Own->Pixels.size(); ++I)
    Own->Pixels[I] += By;
}

void maskWith(Image *Own, const Image *Other, size_t N) {
  for (size_t I = 0; I < N; ++I)
    Own->Pixels[I] ^= Other->Pixels[I];
}

void addToCounters(Counters *Own, int By) {
  for (int I = 0; I < Own->Length; ++I)
    Own->Values[I] += By;
}

long lowestAt(const std::vector<int> *V) {
  return std::min_element(V->begin(), V->end()) - V->begin();
}

float highest(const std::vector<float> *V) {
  return *std::max_element(V->begin(), V->end());
}

int spread(const std::vector<int> *V) {
  auto [Least, Most] = std::minmax_element(V->begin(), V->end());
  return *Most - *Least;
}

size_t countLines(const std::string *Text) {
  return std::count(Text->begin(), Text->end(), '\n');
}

size_t countCodePoints(const std::string *Text) {
  return std::ranges::count_if(*Text,
                               [](char C) { return (C & 0xc0) != 0x80; });
}

void replaceTabs(const std::string *Text, char *Out) {
  std::replace(Out, std::ranges::copy(*Text, Out).out, '\t', ' ');
}

long firstMismatch(const std::vector<int> *A, const std::vector<int> *B) {
  return std::ranges::mismatch(*A, *B).in1 - A->begin();
}

long copyPositive(const std::vector<int> *V, int *Out) {
  return std::copy_if(V->begin(), V->end(), Out, [](int X) { return X > 0; }) -
         Out;
}

long findValue(const std::vector<int> *V, int Wanted) {
  return std::find(V->begin(), V->end(), Wanted) - V->begin();
}

void multiplyComplex(std::complex<float> *Out, const std::complex<float> *A,
                     const std::complex<float> *B, int N) {
  for (int I = 0; I < N; ++I)
    Out[I] = A[I] * B[I];
}

void scaleComplex(std::complex<double> *Y, const std::complex<double> *X,
                  const std::complex<double> *By, int N) {
  for (int I = 0; I < N; ++I)
    Y[I] += *By * X[I];
}
