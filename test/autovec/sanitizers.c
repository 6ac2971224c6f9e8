// A load ahead of an exit may read past an object, which a sanitizer would
// report, so it is not made under one.

// DEFINE: %{compile} = %cc %{avx2} -O2 %always -Rpass=supervectorize -S -emit-llvm %s -o -
// RUN: %{compile} 2>&1 | FileCheck %s --check-prefix=AHEAD
// RUN: %{compile} -fsanitize=address 2>&1 | FileCheck %s
// RUN: %{compile} -fsanitize=hwaddress 2>&1 | FileCheck %s
// RUN: %{compile} -fsanitize=memory 2>&1 | FileCheck %s
// RUN: %{compile} -fsanitize=thread 2>&1 | FileCheck %s
// RUN: %cc %{neon} -march=armv8.5-a+memtag -fsanitize=memtag-stack -O2 %always \
// RUN:   -Rpass=supervectorize -S -emit-llvm %s -o - 2>&1 | FileCheck %s

// AHEAD: remark: vectorized
// AHEAD: x i32>

// CHECK-NOT: remark
// CHECK: define {{.*}} @find(
// CHECK-NOT: x i32>
int find(const int *A, int Key, int N) {
  for (int I = 0; I < N; ++I)
    if (A[I] == Key)
      return I;
  return -1;
}
