// RUN: %cc -g -fpssa-roundtrip -S -emit-llvm %s -o - \
// RUN:   | FileCheck %s --check-prefixes=CHECK,O0
// RUN: %cc -g -O1 -fpssa-roundtrip -S -emit-llvm %s -o - \
// RUN:   | FileCheck %s --check-prefixes=CHECK,O1
// RUN: %cc -O1 -emit-pssa %s -o - | FileCheck %s --check-prefix=TEXT
//
// Debug information does not change the code.
// RUN: %cc -O2 -fpssa-roundtrip -c %s -o %t.o
// RUN: %cc -O2 -fpssa-roundtrip -c %s -o %t.g.o -g
// RUN: llvm-objcopy -O binary -j .text %t.o
// RUN: llvm-objcopy -O binary -j .text %t.g.o
// RUN: cmp %t.o %t.g.o

int next(int);

// O0:        #dbg_declare(ptr %{{[0-9]+}}, ![[LAST:[0-9]+]],
// O1:        %[[MU:[0-9]+]] = phi i32
// O1:        #dbg_value(i32 %[[MU]], ![[COUNT:[0-9]+]],
// CHECK:     br i1 {{.*}}, !dbg ![[TEST:[0-9]+]]
// O0-DAG:    ![[LAST]] = !DILocalVariable(name: "Last"
// O1-DAG:    ![[COUNT]] = !DILocalVariable(name: "Count"
int search(void) {
  // No instruction comes with this declaration.
  int Last;
  for (int Count = 0;; ++Count) {
    // TEXT:      ; line [[@LINE+2]]
    // TEXT-NEXT: call i32 @next({{[^!]*$}}
    Last = next(Count);
    // CHECK-DAG: ![[TEST]] = !DILocation(line: [[@LINE+1]],
    if (Last < 0)
      return Count;
  }
}
