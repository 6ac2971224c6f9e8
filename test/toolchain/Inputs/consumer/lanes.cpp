#include <cstdio>
#include <ripple.h>

int main() {
  size_t Lane = ripple_id(ripple_set_block_shape(0, 8), 0);
  std::printf("the lanes add up to %zu\n", ripple_reduceadd<1>(Lane));
}
