/// \file
/// The same kernels in intrinsics, for AVX2. They use VNNI and, for pairs and
/// text, 512 bits where the flags have those.

#include "kernels.h"

#include <immintrin.h>

typedef __m256i Words;

static Words load(const void *From) { return _mm256_loadu_si256(From); }

/// \p Sum plus four products in each lane. Two of them must fit a short.
static Words dot(Words Sum, Words Unsigned, Words Signed) {
#ifdef __AVX512VNNI__
  return _mm256_dpbusd_epi32(Sum, Unsigned, Signed);
#else
  return _mm256_add_epi32(
      Sum, _mm256_madd_epi16(_mm256_maddubs_epi16(Unsigned, Signed),
                             _mm256_set1_epi16(1)));
#endif
}

/// Wrong if both have -128 in one place, which these formats do not.
static Words signedDot(Words Sum, Words Left, Words Right) {
  return dot(Sum, _mm256_abs_epi8(Left), _mm256_sign_epi8(Right, Left));
}

static __m256 addScaled(__m256 Total, Words Sum, float Scale) {
  return _mm256_fmadd_ps(_mm256_cvtepi32_ps(Sum), _mm256_set1_ps(Scale), Total);
}

static float addLanes(__m256 All) {
  __m128 Four = _mm256_castps256_ps128(All) + _mm256_extractf128_ps(All, 1);
  return Four[0] + Four[2] + (Four[1] + Four[3]);
}

static Words lowHalves(Words Both) {
  return _mm256_and_si256(Both, _mm256_set1_epi8(15));
}
static Words highHalves(Words Both) {
  return lowHalves(_mm256_srli_epi16(Both, 4));
}
static Words centred(Words Halves) {
  return _mm256_sub_epi8(Halves, _mm256_set1_epi8(8));
}

static Words unpack(const uint8_t *Packed) {
  Words Twice =
      _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)Packed));
  return lowHalves(_mm256_srlv_epi64(Twice, _mm256_set_epi64x(4, 4, 0, 0)));
}

static Words lookedUp(Words Halves) {
  return _mm256_shuffle_epi8(
      _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)Levels)),
      Halves);
}

/// The `asm` keeps the load whole. One of 16 bits would wait for the register
/// that it goes into.
static float scaleAt(const void *Group) {
  __m128i Bits = _mm_loadu_si32(Group);
  __asm__("" : "+x"(Bits));
  return _mm_cvtph_ps(Bits)[0];
}

/// Count is even, and two sums take turns.
#define DOT(Name, XType, Weights)                                              \
  DEFINE(Name, XType, Bytes, float) {                                          \
    __m256 Totals[2] = {0};                                                    \
    for (size_t First = 0; First < Count; First += 2)                          \
      for (size_t Turn = 0, G = First; Turn < 2; ++Turn, ++G)                  \
        Totals[Turn] = addScaled(                                              \
            Totals[Turn], signedDot((Words){0}, Weights, load(Y[G].Value)),    \
            scaleAt(&X[G]) * scaleAt(&Y[G]));                                  \
    *Out = addLanes(Totals[0] + Totals[1]);                                    \
  }

DOT(bytesByHand, Bytes, load(X[G].Value))
DOT(nibblesByHand, Nibbles, centred(unpack(X[G].Value)))
DOT(levelsByHand, Nibbles, lookedUp(unpack(X[G].Value)))

DEFINE(nestedByHand, Nested, LongBytes, float) {
  __m256 Total = {0};
  for (size_t G = 0; G < Count; ++G) {
    Words Inner = _mm256_broadcastsi128_si256(
        _mm_cvtepu8_epi16(_mm_loadu_si64(X[G].Inner)));
    Words Sum = {0};
    for (int J = 0; J < 8; ++J) {
      Words Both = load(X[G].Value[J / 2]);
      Words Pairs = _mm256_maddubs_epi16(
          J % 2 ? highHalves(Both) : lowHalves(Both), load(Y[G].Value[J]));
      Words Scale =
          _mm256_shuffle_epi8(Inner, _mm256_set1_epi16(0x100 + 0x202 * J));
      Sum = _mm256_add_epi32(Sum, _mm256_madd_epi16(Pairs, Scale));
    }
    Total = addScaled(Total, Sum, scaleAt(&X[G]) * Y[G].Scale);
  }
  *Out = addLanes(Total);
}

DEFINE(tileByHand, Columns, Rows, float) {
  __m256 Totals[4] = {0};
  for (size_t G = 0; G < Count; ++G) {
    Words Sums[4] = {0};
    for (int I = 0; I < 8; ++I) {
      Words Both = load(X[G].Value[I % 4]);
      Words Weights = centred(I < 4 ? lowHalves(Both) : highHalves(Both));
      for (int Row = 0; Row < 4; ++Row)
        Sums[Row] = signedDot(
            Sums[Row], Weights,
            _mm256_broadcastd_epi32(_mm_loadu_si32(Y[G].Value[I][Row])));
    }
    __m256 OfColumns =
        _mm256_cvtph_ps(_mm_loadu_si128((const void *)X[G].Scale));
    __m128 OfRows = _mm_cvtph_ps(_mm_loadu_si64(Y[G].Scale));
    for (int Row = 0; Row < 4; ++Row)
      Totals[Row] = _mm256_fmadd_ps(_mm256_cvtepi32_ps(Sums[Row]),
                                    OfColumns * OfRows[Row], Totals[Row]);
  }
  for (int Row = 0; Row < 4; ++Row)
    _mm256_storeu_ps(Out + 8 * Row, Totals[Row]);
}

#ifdef __AVX512BW__
#define PS(Name) _mm512_##Name##_ps
typedef __m512 Floats;
#else
#define PS(Name) _mm256_##Name##_ps
typedef __m256 Floats;
#endif
enum { FloatLanes = sizeof(Floats) / sizeof(float) };

static Floats times(const float *X, const float *Y) {
  Floats A = PS(loadu)(X), B = PS(loadu)(Y);
  return PS(fmaddsub)(PS(moveldup)(A), B,
                      PS(movehdup)(A) * PS(permute)(B, 0xB1));
}

DEFINE(ropeByHand, float, float, float) {
  for (size_t I = 0; I < 2 * Count; I += FloatLanes)
    PS(storeu)(Out + I, times(X + I, Y + I));
}

DEFINE(butterfliesByHand, float, float, float) {
  for (size_t I = 0; I < Count; I += FloatLanes) {
    Floats Even = PS(loadu)(X + I), Odd = times(X + Count + I, Y + I);
    PS(storeu)(Out + I, Even + Odd);
    PS(storeu)(Out + Count + I, Even - Odd);
  }
}

#ifdef __AVX512BW__
typedef char Text __attribute__((vector_size(64), aligned(1)));
static uint64_t bitsOf(Text Mask) { return _mm512_movepi8_mask((__m512i)Mask); }
#else
typedef char Text __attribute__((vector_size(32), aligned(1)));
static uint64_t bitsOf(Text Mask) {
  return (uint32_t)_mm256_movemask_epi8((Words)Mask);
}
#endif

DEFINE(jsonByHand, uint8_t, void, uint64_t) {
  uint64_t InString = 0;
  for (size_t I = 0; I < Count; ++I) {
    uint64_t Marks = 0, Quotes = 0;
    for (size_t At = 0; At < 64; At += sizeof(Text)) {
      Text C = *(const Text *)&X[64 * I + At];
      Marks |= bitsOf(((C | 32) == '{') | ((C | 32) == '}') | (C == ',') |
                      (C == ':'))
               << At;
      Quotes |= bitsOf(C == '"') << At;
    }
    uint64_t Inside = _mm_clmulepi64_si128(_mm_cvtsi64_si128(Quotes),
                                           _mm_set1_epi8(-1), 0)[0] ^
                      InString;
    InString = (int64_t)Inside >> 63;
    Out[I] = Marks & ~Inside;
  }
}
