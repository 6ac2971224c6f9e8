// Only a field that cannot be moved in whole registers is reported as slow.
// RUN: %cc %{neon} -O2 -c -Rpass-missed=ripple -Xclang -verify %s -o %t.o

#include <ripple.h>

void every(const uint8_t *In, uint8_t *Out) {
  size_t V = ripple_id(ripple_set_block_shape(0, 16), 0);
  Out[2 * V] = In[2 * V + 1];
  Out[2 * V + 1] = In[2 * V];
}

struct __attribute__((packed)) Tagged {
  uint8_t Tag;
  int Value;
};

// A member is not taken apart into the bytes that divide the stride.
void misaligned(const struct Tagged *In, int *Out) {
  size_t V = ripple_id(ripple_set_block_shape(0, 16), 0);
  Out[V] = In[V].Value; // expected-remark {{this load is a gather}}
}

void some(const uint8_t *In, uint8_t *Out) {
  size_t V = ripple_id(ripple_set_block_shape(0, 16), 0);
  Out[2 * V] = In[2 * V]; // expected-remark {{this store is a scatter}}
}
