// Runs the C examples of docs/language.md.
// RUN: %listings extract %t %root/docs/language.md
// RUN: %run-everywhere %s --targets=x86,neon,sve -I %t

#include "check.h"

#include "listings.c.inc"

#define EXPECT(Got, ...)                                                       \
  do {                                                                         \
    const double Want[] = {__VA_ARGS__};                                       \
    CHECK_ARRAY_EQ(Got, Want, sizeof Want / sizeof *Want);                     \
  } while (0)

static const int Mixed[] = {3, -1, 4, -1, 5, -9, 2,  6, -5, 3,
                            5, -8, 9, 7,  0, 3,  -2, 3, 8};
static float Counting[40];

static void floats(void) {
  float Out[4][8], Tile[16];
  add_eight(Counting, Counting + 1, Out[0]);
  EXPECT(Out[0], 1, 3, 5, 7, 9, 11, 13, 15);
  outer_product(Counting, Counting + 2, Out);
  EXPECT(Out[3], 0, 5, 10, 15, 20, 25, 30, 35);
  CHECK_EQ(dot(Counting, Counting, 40), 20540);

  for (int I = 0; I < 16; ++I)
    Tile[I] = I;
  transpose(Tile);
  EXPECT(Tile, 0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15);
  cube_all(Tile, 13);
  EXPECT(Tile + 11, 2744, 27, 7);

  float Parts[] = {1, 1, 2, 4, 8, 16, 32, 0};
  normalize(Parts);
  EXPECT(Parts + 4, 0.125, 0.25, 0.5, 0);
}

static void integers(void) {
  int Out[19] = {0}, Totals[2][4];
  collatz((const unsigned[]){1, 6, 27}, Out, 3);
  EXPECT(Out, 0, 8, 111, 0);
  CHECK_EQ(add_positive(Mixed, 100), 120);

  short Shorts[40];
  for (int I = 0; I < 40; ++I)
    Shorts[I] = I / 3;
  CHECK_EQ(find(Shorts, 40, 7), 21);
  CHECK_EQ(find(Shorts, 40, 13), 39);
  CHECK_EQ(find(Shorts, 40, 14), -1);

  running_totals((const int (*)[4])Mixed, Totals, Out);
  EXPECT(Totals[1], 5, -4, -2, 4);
  EXPECT(Out, 5, -1, 4, 6);

  uint16_t Low[8];
  low_halves((const uint32_t[8]){0x10002, 0x30004, [7] = 0x50006}, Low);
  EXPECT(Low, 2, 4, 0, 0, 0, 0, 0, 6);

  CHECK_EQ(keep_positive(Mixed, Out, 19), 12);
  EXPECT(Out, 3, 4, 5, 2, 6, 3, 5, 9, 7, 3, 3, 8);

  prefix_sums((const int[]){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10}, Out, 11);
  EXPECT(Out, 0, 1, 3, 6, 10, 15, 21, 28, 36, 45, 55);

  uint8_t Grey[2];
  to_grey((const uint8_t[]){255, 255, 255, 0, 200, 0}, Grey, 2);
  EXPECT(Grey, 255, 117);

  CHECK_EQ(inside_strings((const char[64]){"a\"bc\"d"}), 0xe);

  int4 Native = add_positions((int4){10, 20, 30, 40});
  EXPECT(Native, 10, 21, 32, 43);
}

int main(void) {
  for (int I = 0; I < 40; ++I)
    Counting[I] = I;
  floats();
  integers();
}
