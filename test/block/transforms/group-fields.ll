; RUN: %opt -passes=block-group-fields -mtriple=x86_64 -S %s | FileCheck %s

; CHECK-LABEL: @two_loads(
; CHECK: [[BOTH:%.+]] = call <8 x i32> @"block.load 4x2 along=1 align=4 fields=0,2 : i32"
; CHECK-NEXT: [[X:%.+]] = shufflevector <8 x i32> [[BOTH]], {{.*}} <i32 0, i32 1, i32 2, i32 3>
; CHECK-NEXT: [[Z:%.+]] = shufflevector <8 x i32> [[BOTH]], {{.*}} <i32 4, i32 5, i32 6, i32 7>
; CHECK-NEXT: sub <4 x i32> [[X]], [[Z]]
define <4 x i32> @two_loads(ptr %p) {
  %p.z = getelementptr i8, ptr %p, i64 8
  %x = call <4 x i32> @"block.load 4 align=4 : i32"(ptr %p, i64 12, i64 4, i1 true)
  %z = call <4 x i32> @"block.load 4 align=4 : i32"(ptr %p.z, i64 12, i64 4, i1 true)
  %difference = sub <4 x i32> %x, %z
  ret <4 x i32> %difference
}

; The first store may pass the load only if a test finds the arrays apart.
; CHECK-LABEL: @may_overlap(
; CHECK: br i1 %{{.+}}, label %[[APART:.+]], label %[[OTHERWISE:.+]], !prof
; CHECK: {{^}}[[APART]]:
; CHECK-NEXT: "block.load 4 align=4 : i32"(ptr %q,
; CHECK: "block.store 4x2 along=1 align=4 fields=0,1 : i32"
; CHECK: {{^}}[[OTHERWISE]]:
; CHECK-NEXT: "block.store 4 align=4 : i32"(<4 x i32> %x, ptr %p,
; CHECK-NEXT: "block.load 4 align=4 : i32"(ptr %q,
; CHECK-NEXT: "block.store 4 align=4 : i32"({{.*}}, ptr %p.y,
define void @may_overlap(ptr %p, ptr %q, <4 x i32> %x) {
  %p.y = getelementptr i8, ptr %p, i64 4
  call void @"block.store 4 align=4 : i32"(<4 x i32> %x, ptr %p, i64 8, i64 4, i1 true)
  %y = call <4 x i32> @"block.load 4 align=4 : i32"(ptr %q, i64 8, i64 4, i1 true)
  call void @"block.store 4 align=4 : i32"(<4 x i32> %y, ptr %p.y, i64 8, i64 4, i1 true)
  ret void
}

; CHECK-LABEL: @other_masks(
; CHECK: "block.store 4 align=4 : i32"(<4 x i32> %x, ptr %p, i64 8, i64 4,
; CHECK-NEXT: "block.store 4 align=4 : i32"(<4 x i32> %y, ptr %p.y, i64 8, i64 %n,
define void @other_masks(ptr %p, <4 x i32> %x, <4 x i32> %y, i64 %n) {
  %p.y = getelementptr i8, ptr %p, i64 4
  call void @"block.store 4 align=4 : i32"(<4 x i32> %x, ptr %p, i64 8, i64 4, i1 true)
  call void @"block.store 4 align=4 : i32"(<4 x i32> %y, ptr %p.y, i64 8, i64 %n, i1 true)
  ret void
}

declare <4 x i32> @"block.load 4 align=4 : i32"(ptr, i64, i64, i1) #0
declare void @"block.store 4 align=4 : i32"(<4 x i32>, ptr, i64, i64, i1) #1

attributes #0 = { nounwind willreturn memory(argmem: read) }
attributes #1 = { nounwind willreturn memory(argmem: write) }
