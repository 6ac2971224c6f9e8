// Lookups avoid gathers where they can, and take the cheapest where they cannot.
// RUN: %cxx %{avx512} -O2 -S %s -o - | FileCheck %s --check-prefixes=CHECK,AVX512
// RUN: %cxx %{avx2} -O2 -S %s -o - | FileCheck %s --check-prefixes=CHECK,AVX2
// RUN: %cxx %{neon} -O2 -S %s -o - | FileCheck %s --check-prefixes=CHECK,NEON

#include <ripple.h>

#define LANE ripple_id(ripple_set_block_shape(0, 16), 0)
extern "C" {

// CHECK-LABEL: constantTable:
// AVX512-NOT: gather
// AVX512: vperm
// AVX2: vperm{{ps|d}}
// NEON: tbl
void constantTable(const int *Index, float *Out) {
  static const float Table[] = {1, 2, 3, 5, 8, 13, 21};
  Out[LANE] = Table[Index[LANE]];
}

// CHECK-LABEL: referenceToTable:
// AVX512-NOT: gather
// AVX512: vperm
// AVX2: vperm{{ps|d}}
// NEON: tbl
void referenceToTable(const float (&Table)[8], const int *Index, float *Out) {
  Out[LANE] = Table[Index[LANE] & 7];
}

// CHECK-LABEL: byteTable:
// AVX512: vpshufb
// AVX2: vpshufb
// NEON: tbl
void byteTable(const uint8_t *In, char *Out) {
  size_t V = ripple_id(ripple_set_block_shape(0, 64), 0);
  Out[V] = "0123456789abcdef"[In[V] & 15];
}

// CHECK-LABEL: unsignedIndex:
// AVX512: vgatherdps {{.*}}zmm
// AVX512-NOT: gather
void unsignedIndex(const float *A, const unsigned *Index, float *Out) {
  Out[LANE] = A[Index[LANE]];
}

struct Point {
  float X, Y, Z;
};
Point Points[10000];

// CHECK-LABEL: smallObject:
// AVX512: vgatherdps {{.*}}zmm
// AVX512-NOT: gather
void smallObject(const size_t *Index, float *Out) {
  Out[LANE] = Points[Index[LANE]].Y;
}

// CHECK-LABEL: neighbours:
// AVX512-COUNT-2: {{vpgatherdq|vgatherdpd}}
// AVX512-NOT: gather
void neighbours(const float *A, int Row, const int *Index, float *Out) {
  int At = Index[LANE] + Row;
  Out[LANE] = A[At] * A[At + 1];
}

// CHECK-LABEL: maskedWithoutBranches:
// AVX2-NOT: {{[[:space:]]j[a-z]+[[:space:]]}}
// AVX2: retq
// NEON-NOT: {{tbn?z}}
// NEON: ret
void maskedWithoutBranches(const float *A, const int *Index, float *Out) {
  int At = Index[LANE];
  Out[LANE] = At >= 0 ? A[At] : 1;
}
}
