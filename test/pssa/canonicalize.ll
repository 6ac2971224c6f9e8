; RUN: %opt -passes=pssa-canonicalize -S %s | FileCheck %s

declare i1 @test(i32)

; CHECK-LABEL: @two_entries(
; CHECK:      %entry = phi i32
; CHECK:      switch i32 %entry, label %{{left|right}} [
; CHECK-NEXT:   i32 1, label %{{left|right}}
; CHECK-NOT:  dead:
define void @two_entries(i1 %a) {
  br i1 %a, label %left, label %right
left:
  %b = call i1 @test(i32 0)
  br i1 %b, label %right, label %done
right:
  br label %left
dead:
  br label %done
done:
  ret void
}
