/// \file
/// Loops of the kinds that people report as slow, each written as they would.

#ifndef LANEWISE_BENCH_EVERYDAY_KERNELS_H
#define LANEWISE_BENCH_EVERYDAY_KERNELS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#include <complex>
#include <string>
#include <vector>

struct Image {
  std::vector<uint8_t> Pixels;
};

struct Counters {
  int *Values;
  int Length;
};

extern "C" {
// library.cpp
void brighten(Image *Own, uint8_t By);
void maskWith(Image *Own, const Image *Other, size_t N);
void addToCounters(Counters *Own, int By);
long lowestAt(const std::vector<int> *V);
float highest(const std::vector<float> *V);
int spread(const std::vector<int> *V);
size_t countLines(const std::string *Text);
size_t countCodePoints(const std::string *Text);
void replaceTabs(const std::string *Text, char *Out);
long firstMismatch(const std::vector<int> *A, const std::vector<int> *B);
long copyPositive(const std::vector<int> *V, int *Out);
long findValue(const std::vector<int> *V, int Wanted);
void multiplyComplex(std::complex<float> *Out, const std::complex<float> *A,
                     const std::complex<float> *B, int N);
void scaleComplex(std::complex<double> *Y, const std::complex<double> *X,
                  const std::complex<double> *By, int N);
#endif

// numbers.c
void boundsInMemory(const int *X, int N, int *Low, int *High);
void divideInts(int *Out, const int *X, int Divisor, int N);
void divideBytes(uint8_t *Out, const uint8_t *X, uint8_t Divisor, int N);
void packFlags(uint64_t *Words, const bool *Flags, int Count);
void packAbove(uint8_t *Bytes, const float *X, float Limit, int Count);
uint32_t polynomialHash(const uint8_t *Text, size_t N);
uint32_t fletcher(const uint8_t *Data, int N);
uint16_t saturatingSum(const uint8_t *Data, int N);
void whiteNoise(float *Out, uint32_t Seed, int N);
void histogram(const float *X, const float *Y, int N, int *Bins);
float peak(const float *X, int N);
float peakByChoice(const float *X, int N);
void zoom(int N, const float *In, float *Out);
void rowPointers(int N, double **Out, double **In, double **W);
float relax(int N, int W, const float *U, const float *C, float *Next);

// samples.c
void toPCM(int16_t *Out, const float *In, int N);

// openmp.c
void simdOuter(int N, int M, const float *W, const float *X, float *Y);
void simdExp(int N, const double *D, float *W);
int simdRoot(int N, const float *P, const float *M, float At, float Cut);
float simdPeak(const float *X, int N);
void simdVariant(int N, float *Y, const float *X);
void simdCollapse(int Rows, int Columns, const float *X, const float *Scale,
                  float *Y);

#ifdef __cplusplus
}
#endif

#endif
