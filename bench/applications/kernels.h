/// \file
/// Application kernels: plain scalar C, written with no vectorizer in mind.

#ifndef LANEWISE_BENCH_APPLICATIONS_KERNELS_H
#define LANEWISE_BENCH_APPLICATIONS_KERNELS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
  float X, Y, Z;
} Vector;

typedef struct {
  int Count, Total, Least, LastLost;
} Summary;

static inline uint32_t homeSlot(uint32_t Key, int Bits) {
  return Key * 2654435761U >> (32 - Bits);
}

// iterations.c
void mandelbrot(float X0, float Y0, float X1, float Y1, int Width, int Height,
                int Limit, int *Out);
void burningShip(int Size, int Limit, uint8_t *Pixels);
void rayMarch(int Size, float *Depth);
void newtonCubeRoot(const double *In, double *Out, size_t N);
void bisectYield(const float *Price, const float *Coupon, float *Yield, int N);
void collatz(const uint32_t *Start, int *Steps, int N);
void gcd(const int *A, const int *B, int *Out, int N);
void binarySearch(const int *Sorted, int Size, const int *Keys, int *Found,
                  int N);
int hashProbe(const uint32_t *Table, int Bits, const uint32_t *Keys, int N);

// nests.c
void gemv(const float *X, const float *W, float *Y, int K, int N);
void firWithLimiter(const float *In, const float *Taps, size_t NumTaps,
                    float *Out, size_t N);
void edgePreservingBlur(const float *In, float *Out, int Width, int Height,
                        int Radius, float Range);
void cutOffForces(const Vector *Position, Vector *Force, int N, float CutOff);
int nearestCentroid(const Vector *Points, int N, const Vector *Centroids, int K,
                    int *Cluster);
void pointInPolygon(const float *X, const float *Y, int N, const float *CornerX,
                    const float *CornerY, int Corners, bool *Inside);
void crcPerRecord(const uint8_t *Records, size_t Pitch, const int *Length,
                  uint32_t *Out, size_t N);
void envelopePerChannel(const float *In, float *Out, int Frames, int Channels,
                        float Attack, float Release);
void sparseRows(const int *RowStart, const int *Column, const float *Value,
                const float *X, float *Y, int Rows);

// streams.c
size_t argmin(const float *Values, size_t N);
void summarize(const int *Readings, int N, Summary *Out);
int selectRows(const float *Price, const int *Quantity, int N, float Low,
               float High, int *Rows);
void expandNulls(const bool *Present, const double *Packed, double *Out,
                 size_t N);
size_t firstMismatch(const uint8_t *A, const uint8_t *B, size_t N);
const char *findEscape(const char *Text, const char *End);
void decodeDeltas(const uint16_t *Codes, int *Out, int N);
void hysteresis(const float *Signal, uint8_t *Out, int N, float Low,
                float High);
void alphaBlend(const uint32_t *Sprite, uint32_t *Screen, int N);
void easeBySwitch(const uint8_t *Curve, const float *Time, float *Out, int N);
void hue(const Vector *Colour, float *Out, int N);

#endif
