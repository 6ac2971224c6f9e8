int puts(const char *);

static inline int square(int X) { return X * X; }

int sumOfSquares(const int *A, int N) {
  int Sum = 0;
#pragma clang loop unroll_count(2)
  for (int I = 0; I < N; ++I)
    Sum += square(A[I]);
  while (1)
    if (puts("again") > Sum)
      break;
  return Sum;
}
