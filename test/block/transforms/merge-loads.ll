; RUN: %opt -passes=block-merge-loads -mtriple=x86_64 -S %s | FileCheck %s

; CHECK-LABEL: @fewer_lanes(
; CHECK-NEXT: %wide = call
; CHECK-NEXT: %sum = add <8 x i32> %wide, %wide
define <8 x i32> @fewer_lanes(ptr %p, i64 %n, <8 x i1> %a, <8 x i1> %b) {
  %wide = call <8 x i32> @"block.load 8 masked=0 align=4 : i32"(ptr %p, i64 4, i64 8, <8 x i1> %a)
  %both = and <8 x i1> %a, %b
  %narrow = call <8 x i32> @"block.load 8 masked=0 align=4 : i32"(ptr %p, i64 4, i64 %n, <8 x i1> %both)
  %sum = add <8 x i32> %wide, %narrow
  ret <8 x i32> %sum
}

; The first load lacks the lanes from %n on.
; CHECK-LABEL: @more_lanes(
; CHECK: %sum = add <8 x i32> %first, %second
define <8 x i32> @more_lanes(ptr %p, i64 %n, <8 x i1> %a) {
  %first = call <8 x i32> @"block.load 8 masked=0 align=4 : i32"(ptr %p, i64 4, i64 %n, <8 x i1> %a)
  %second = call <8 x i32> @"block.load 8 masked=0 align=4 : i32"(ptr %p, i64 4, i64 8, <8 x i1> %a)
  %sum = add <8 x i32> %first, %second
  ret <8 x i32> %sum
}

; CHECK-LABEL: @store_between(
; CHECK: %sum = add <8 x i32> %first, %second
define <8 x i32> @store_between(ptr %p, ptr %q, <8 x i1> %a) {
  %first = call <8 x i32> @"block.load 8 masked=0 align=4 : i32"(ptr %p, i64 4, i64 8, <8 x i1> %a)
  store i32 0, ptr %q
  %second = call <8 x i32> @"block.load 8 masked=0 align=4 : i32"(ptr %p, i64 4, i64 8, <8 x i1> %a)
  %sum = add <8 x i32> %first, %second
  ret <8 x i32> %sum
}

declare <8 x i32> @"block.load 8 masked=0 align=4 : i32"(ptr, i64, i64, <8 x i1>) #0

attributes #0 = { nounwind willreturn memory(argmem: read) }
