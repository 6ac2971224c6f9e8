; RUN: %opt -passes=block-condense-sums -mtriple=x86_64 -S %s | FileCheck %s

; CHECK-LABEL: @byte_products(
; CHECK: [[SUM:%.+]] = phi <4 x i32>
; CHECK: [[NEXT:%.+]] = call <4 x i32> @"block.contract 4 bytes left=8 right=8 signed=0 loose=1 : i32"(<4 x i32> [[SUM]],
; CHECK: "block.reduce 4 add along=0 : i32"(<4 x i32> [[NEXT]])
define i32 @byte_products(ptr %p, ptr %q, i1 %again) {
entry:
  br label %loop
loop:
  %sum = phi <16 x i32> [ zeroinitializer, %entry ], [ %next, %loop ]
  %a = load <16 x i8>, ptr %p
  %b = load <16 x i8>, ptr %q
  %x = zext <16 x i8> %a to <16 x i32>
  %y = sext <16 x i8> %b to <16 x i32>
  %product = mul <16 x i32> %x, %y
  %next = add <16 x i32> %sum, %product
  br i1 %again, label %loop, label %exit
exit:
  %total = call i32 @"block.reduce 16 add along=0 : i32"(<16 x i32> %next)
  ret i32 %total
}

; CHECK-LABEL: @short_products(
; CHECK: [[SUM:%.+]] = call <8 x i32> @"block.contract 8 shorts : i32"
; CHECK-NEXT: "block.reduce 8 add along=0 : i32"(<8 x i32> [[SUM]])
define i32 @short_products(ptr %p, ptr %q) {
  %a = load <16 x i16>, ptr %p
  %b = load <16 x i16>, ptr %q
  %x = sext <16 x i16> %a to <16 x i32>
  %y = sext <16 x i16> %b to <16 x i32>
  %product = mul <16 x i32> %x, %y
  %total = call i32 @"block.reduce 16 add along=0 : i32"(<16 x i32> %product)
  ret i32 %total
}

; The store needs each lane of the sum.
; CHECK-LABEL: @lanes_are_read(
; CHECK-NOT: block.contract
; CHECK: "block.reduce 16 add along=0 : i32"(<16 x i32> %next)
define i32 @lanes_are_read(<16 x i32> %sum, ptr %p, ptr %out) {
  %a = load <16 x i8>, ptr %p
  %x = zext <16 x i8> %a to <16 x i32>
  %next = add <16 x i32> %sum, %x
  store <16 x i32> %next, ptr %out
  %total = call i32 @"block.reduce 16 add along=0 : i32"(<16 x i32> %next)
  ret i32 %total
}

declare i32 @"block.reduce 16 add along=0 : i32"(<16 x i32>) #2

attributes #2 = { nounwind willreturn memory(none) }
