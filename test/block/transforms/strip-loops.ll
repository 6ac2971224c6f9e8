; With SSE2 a strip has 16 lanes, and a block of up to 1,024 stays whole.
; RUN: %opt -passes=block-strip-loops -mtriple=x86_64 -S %s | FileCheck %s

; All share one loop, and the last three lanes follow it.
; CHECK-LABEL: @in_place(
; CHECK-NOT: alloca
; CHECK: [[SUM:%.+]] = phi i32 [ 0,
; CHECK: [[X:%.+]] = call <16 x i32> @"block.load 16 align=4 : i32"
; CHECK-NEXT: [[SQUARE:%.+]] = mul <16 x i32> [[X]], [[X]]
; CHECK: "block.store 16 align=4 : i32"(<16 x i32> [[SQUARE]],
; CHECK-NEXT: [[PART:%.+]] = call i32 @"block.reduce 16 add along=0 : i32"(<16 x i32> [[X]])
; CHECK-NEXT: add i32 [[SUM]], [[PART]]
; CHECK: icmp eq i64 %{{.+}}, 128
; CHECK: "block.load 3 align=4 : i32"
; CHECK: "block.store 3 align=4 : i32"
; CHECK: "block.reduce 3 add along=0 : i32"
define i32 @in_place(ptr %p) {
  %x = call <2051 x i32> @"block.load 2051 align=4 : i32"(ptr %p, i64 4, i64 2051, i1 true)
  %square = mul <2051 x i32> %x, %x
  call void @"block.store 2051 align=4 : i32"(<2051 x i32> %square, ptr %p, i64 4, i64 2051, i1 true)
  %sum = call i32 @"block.reduce 2051 add along=0 : i32"(<2051 x i32> %x)
  ret i32 %sum
}

; Every lane loads before any stores, so the block waits on the stack.
; CHECK-LABEL: @may_overlap(
; CHECK-NEXT: [[STACK:%.+]] = alloca [2051 x i32]
; CHECK: getelementptr i8, ptr %from,
; CHECK: getelementptr i32, ptr [[STACK]],
; CHECK: br i1
; CHECK: phi i64
; CHECK: getelementptr i32, ptr [[STACK]],
; CHECK: getelementptr i8, ptr %to,
; CHECK: br i1
define void @may_overlap(ptr %to, ptr %from) {
  %x = call <2051 x i32> @"block.load 2051 align=4 : i32"(ptr %from, i64 4, i64 2051, i1 true)
  call void @"block.store 2051 align=4 : i32"(<2051 x i32> %x, ptr %to, i64 4, i64 2051, i1 true)
  ret void
}

; CHECK-LABEL: @small_enough(
; CHECK-NEXT: "block.store 1024 align=4 : i32"
; CHECK-NEXT: ret void
define void @small_enough(ptr %p) {
  call void @"block.store 1024 align=4 : i32"(<1024 x i32> zeroinitializer, ptr %p, i64 4, i64 1024, i1 true)
  ret void
}

declare <2051 x i32> @"block.load 2051 align=4 : i32"(ptr, i64, i64, i1) #0
declare void @"block.store 2051 align=4 : i32"(<2051 x i32>, ptr, i64, i64, i1) #1
declare i32 @"block.reduce 2051 add along=0 : i32"(<2051 x i32>) #2
declare void @"block.store 1024 align=4 : i32"(<1024 x i32>, ptr, i64, i64, i1) #1

attributes #0 = { nounwind willreturn memory(argmem: read) }
attributes #1 = { nounwind willreturn memory(argmem: write) }
attributes #2 = { nounwind willreturn memory(none) }
