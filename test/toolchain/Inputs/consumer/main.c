#include <stdio.h>

int laneSum(const int *In, int N);
extern const int Count;

int main(void) {
  int Numbers[20];
  for (int I = 0; I < Count; ++I)
    Numbers[I] = I;
  printf("lane 1 has %d\n", laneSum(Numbers, Count));
}
