// A file that keeps to 128 bits does not get another file's inline functions.
// REQUIRES: runs-sve, recent-qemu
// RUN: %cxx %{sve} -c %s -o %t.other.o
// RUN: %cxx %{sve} -DMIXED -static -fuse-ld=lld %t.other.o %s -o %t
// RUN: %qemu -cpu max,sve-default-vector-length=64 %t

#include "check.h"
#include <ripple.h>

inline size_t lanes() { return ripple_native_lanes(int); }

size_t lanesElsewhere();

#ifdef MIXED
int main() {
  int Out[4];
  Out[ripple_id(ripple_set_block_shape(0, ripple_native_lanes(int)), 0)] =
      ripple_id(ripple_set_block_shape(0, 4), 0);
  CHECK_EQ(Out[3], 3);
  CHECK_EQ(lanes(), 4);
  CHECK_EQ(lanesElsewhere(), 16);
}
#else
size_t lanesElsewhere() { return lanes(); }
#endif
