; RUN: %opt -passes=block-fit-gathers -mtriple=x86_64 -mattr=+avx,+avx2 -S %s | FileCheck %s

; CHECK-LABEL: @neighbours(
; CHECK-NEXT: call <8 x i64> @"block.gather 8 align=4 scale=4 : i64"(ptr %p, <8 x i32> %i,
; CHECK-NOT: block.gather
; CHECK: ret
define <8 x i32> @neighbours(ptr %p, <8 x i32> %i) {
  %next = getelementptr i8, ptr %p, i64 4
  %x = call <8 x i32> @"block.gather 8 align=4 scale=4 : i32"(ptr %p, <8 x i32> %i, i64 8, i1 true)
  %y = call <8 x i32> @"block.gather 8 align=4 scale=4 : i32"(ptr %next, <8 x i32> %i, i64 8, i1 true)
  %sum = add <8 x i32> %x, %y
  ret <8 x i32> %sum
}

; An element lies between the two.
; CHECK-LABEL: @not_neighbours(
; CHECK: %sum = add <8 x i32> %x, %y
define <8 x i32> @not_neighbours(ptr %p, <8 x i32> %i) {
  %later = getelementptr i8, ptr %p, i64 8
  %x = call <8 x i32> @"block.gather 8 align=4 scale=4 : i32"(ptr %p, <8 x i32> %i, i64 8, i1 true)
  %y = call <8 x i32> @"block.gather 8 align=4 scale=4 : i32"(ptr %later, <8 x i32> %i, i64 8, i1 true)
  %sum = add <8 x i32> %x, %y
  ret <8 x i32> %sum
}

; An unsigned index becomes a signed one from the middle of its range.
; CHECK-LABEL: @unsigned_index(
; CHECK-NEXT: [[INDEX:%.+]] = xor <8 x i32> %i, splat (i32 -2147483648)
; CHECK-NEXT: [[BASE:%.+]] = getelementptr i8, ptr %p, i64 8589934592
; CHECK-NEXT: "block.gather 8 {{.*}}"(ptr [[BASE]], <8 x i32> [[INDEX]],
define <8 x float> @unsigned_index(ptr %p, <8 x i32> %i) {
  %wide = zext <8 x i32> %i to <8 x i64>
  %x = call <8 x float> @"block.gather 8 align=4 scale=4 : float"(ptr %p, <8 x i64> %wide, i64 8, i1 true)
  ret <8 x float> %x
}

; Only a table that fits a few registers stays one.
; CHECK-LABEL: @tables(
; CHECK-NEXT: "block.gather 8 align=4 scale=4 entries=8 : i32"(ptr %p,
; CHECK-NEXT: "block.gather 8 align=4 scale=4 : i32"(ptr %q,
define <8 x i32> @tables(ptr %p, ptr %q, <8 x i32> %i) {
  %x = call <8 x i32> @"block.gather 8 align=4 scale=4 entries=8 : i32"(ptr %p, <8 x i32> %i, ptr %p, i32 0, i64 8, i1 true)
  %y = call <8 x i32> @"block.gather 8 align=4 scale=4 entries=999 : i32"(ptr %q, <8 x i32> %x, ptr %q, i32 0, i64 8, i1 true)
  ret <8 x i32> %y
}

declare <8 x i32> @"block.gather 8 align=4 scale=4 : i32"(ptr, <8 x i32>, i64, i1) #0
declare <8 x float> @"block.gather 8 align=4 scale=4 : float"(ptr, <8 x i64>, i64, i1) #0
declare <8 x i32> @"block.gather 8 align=4 scale=4 entries=8 : i32"(ptr, <8 x i32>, ptr, i32, i64, i1) #0
declare <8 x i32> @"block.gather 8 align=4 scale=4 entries=999 : i32"(ptr, <8 x i32>, ptr, i32, i64, i1) #0

attributes #0 = { nounwind willreturn memory(argmem: read) }
