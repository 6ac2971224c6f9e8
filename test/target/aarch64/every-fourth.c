// One field of four is widened, in streaming mode as elsewhere.

// RUN: %run-everywhere %s --targets=sme,neon --levels=0,2 -Wall -Werror

#include "check.h"
#include <ripple.h>

#define WIDEN(Name, Narrow, Wide, Lanes)                                       \
  KERNEL static void Name(const Narrow *In, Wide *Out) {                       \
    ripple_block_t Block = ripple_set_block_shape(0, 4, Lanes);                \
    size_t Field = ripple_id(Block, 0), Lane = ripple_id(Block, 1);            \
    Narrow Tripled = 3 * In[4 * Lane + Field];                                 \
    Out[Lane] = ripple_slice(Tripled, 3, -1);                                  \
  }                                                                            \
  __attribute__((constructor)) static void Name##Test(void) {                  \
    Narrow *In = GUARDED(Narrow, 4 * (Lanes));                                 \
    Wide *Out = GUARDED(Wide, Lanes);                                          \
    for (int I = 0; I < 4 * (Lanes); ++I)                                      \
      In[I] = randomInt(0, 255);                                               \
    Name(In, Out);                                                             \
    for (int I = 0; I < (Lanes); ++I)                                          \
      CHECK_EQ(Out[I], (Narrow)(3 * In[4 * I + 3]));                           \
  }

WIDEN(fromBytes, uint8_t, uint16_t, 8)
WIDEN(fromManyBytes, uint8_t, uint16_t, 16)
WIDEN(fromShorts, uint16_t, uint32_t, 4)

int main(void) {}
