// The mask of a partial block is spread out to one field of each record.

// RUN: %run-everywhere %s --targets=sve,sve512 --levels=2 -Wall -Werror
// RUN: %run-everywhere %s --targets=streaming -Wall -Werror

#include "check.h"
#include <ripple.h>

enum { Fields = 8, Key = 5 };

#define BLEND(Field)                                                           \
  Out[Fields * I + (Field)] = (In[Fields * I + (Field)] + Own) / 2

KERNEL static void blend(uint8_t *In, uint8_t *Out, unsigned N) {
  ripple_block_t Block = ripple_set_block_shape(0, 64);
  ripple_parallel(Block, 0);
  for (unsigned I = 0; I < N; ++I) {
    uint8_t Own = In[Fields * I + Key];
    BLEND(5), BLEND(0), BLEND(2), BLEND(4);
    BLEND(1), BLEND(6), BLEND(7), BLEND(3);
  }
}

KERNEL static void blendChosen(uint8_t *In, uint8_t *Out, const char *Chosen,
                               unsigned N) {
  ripple_block_t Block = ripple_set_block_shape(0, 64);
  ripple_parallel(Block, 0);
  for (unsigned I = 0; I < N; ++I)
    if (Chosen[I]) {
      uint8_t Own = In[Fields * I + Key];
      BLEND(5), BLEND(0), BLEND(2), BLEND(4);
      BLEND(1), BLEND(6), BLEND(7), BLEND(3);
    }
}

int main(void) {
  for (unsigned N = 0; N < 140; N += 23) {
    uint8_t *In = GUARDED(uint8_t, Fields *N);
    uint8_t *Out = GUARDED(uint8_t, Fields *N);
    for (unsigned I = 0; I < Fields * N; ++I)
      In[I] = randomInt(0, 255);
    blend(In, Out, N);
    for (unsigned I = 0; I < Fields * N; ++I)
      CHECK_EQ(Out[I], (In[I] + In[I - I % Fields + Key]) / 2);

    char *Chosen = GUARDED(char, N);
    uint8_t *Some = GUARDED(uint8_t, Fields *N);
    for (unsigned I = 0; I < N; ++I)
      Chosen[I] = (char)randomInt(0, 1);
    for (unsigned I = 0; I < Fields * N; ++I)
      Some[I] = 0;
    blendChosen(In, Some, Chosen, N);
    for (unsigned I = 0; I < Fields * N; ++I)
      CHECK_EQ(Some[I], Chosen[I / Fields] ? Out[I] : 0);
  }
}
