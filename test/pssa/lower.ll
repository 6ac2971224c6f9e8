; The round trip gives back the branches that it was given, with their metadata.
;
; RUN: %opt -passes='verify<pssa>' -S %s | FileCheck %s \
; RUN:   --implicit-check-not='br i1' --implicit-check-not='switch i' \
; RUN:   --implicit-check-not=phi --implicit-check-not=landingpad

declare void @g(i32)
declare i1 @test(i32)

; CHECK-LABEL: @weighted(
; CHECK:      br i1 %a, label %[[THEN:.*]], label %[[DONE:.*]], !prof ![[TWO:[0-9]+]], !unpredictable
; CHECK:      [[THEN]]:
; CHECK-NEXT:   store i32 1, ptr %p, align 4, !tbaa
; CHECK-NEXT:   call void @g(i32 1)
; CHECK-NEXT:   br label %[[DONE]]
define void @weighted(i1 %a, ptr %p) {
  br i1 %a, label %then, label %done, !prof !0, !unpredictable !{}
then:
  store i32 1, ptr %p, !tbaa !4
  call void @g(i32 1)
  br label %done
done:
  ret void
}

; CHECK-LABEL: @two_switches(
; CHECK:      switch i32 %x, label %{{.*}} [
; CHECK-NEXT:   i32 1, label %[[FIRST:.*]]
; CHECK-NEXT:   i32 2, label %[[SECOND:.*]]
; CHECK-NEXT: ], !prof ![[THREE:[0-9]+]]
; CHECK:      [[FIRST]]:
; CHECK-NEXT:   call void @g(i32 1)
; CHECK-NEXT:   br label %[[SECOND]]
; CHECK:      switch i32 %x, label %{{.*}} [
; CHECK-NEXT:   i32 7, label
; CHECK-NEXT: ]
define void @two_switches(i32 %x) {
  switch i32 %x, label %again [ i32 1, label %one
                                i32 2, label %two ], !prof !1
one:
  call void @g(i32 1)
  br label %two
two:
  call void @g(i32 2)
  br label %again
again:
  switch i32 %x, label %other [ i32 7, label %done ]
other:
  call void @g(i32 3)
  br label %done
done:
  ret void
}

; Nothing is left of the number of the exit.
; CHECK-LABEL: @three_exits(
; CHECK:      %i = phi i32
; CHECK:      br i1 %a, label %[[A:[a-z0-9]+]],
; CHECK:      br i1 %b, label %[[B:[a-z0-9]+]],
; CHECK:      br i1 %c, label %[[C:[a-z0-9]+]], label %loop{{.*}}, !llvm.loop ![[LOOP:[0-9]+]]
; CHECK:      [[A]]:
; CHECK-NEXT:   ret i32 %i
; CHECK:      [[B]]:
; CHECK-NEXT:   ret i32 %next
; CHECK:      [[C]]:
; CHECK-NEXT:   ret i32 -1
define i32 @three_exits() {
  br label %loop
loop:
  %i = phi i32 [ 0, %0 ], [ %next, %third ]
  %a = call i1 @test(i32 %i)
  br i1 %a, label %exit.a, label %second
second:
  %next = add i32 %i, 1
  %b = call i1 @test(i32 %next)
  br i1 %b, label %exit.b, label %third
third:
  %c = call i1 @test(i32 0)
  br i1 %c, label %exit.c, label %loop, !llvm.loop !2
exit.a:
  ret i32 %i
exit.b:
  ret i32 %next
exit.c:
  ret i32 -1
}

; CHECK-LABEL: @one_pad(
; CHECK:      invoke void @g(i32 0)
; CHECK-NEXT:   unwind label %[[PAD:.*]]
; CHECK:      invoke void @g(i32 1)
; CHECK-NEXT:   unwind label %[[PAD]]
; CHECK:      [[PAD]]:
; CHECK-NEXT:   landingpad
define void @one_pad() personality ptr @g {
  invoke void @g(i32 0) to label %next unwind label %threw
next:
  invoke void @g(i32 1) to label %done unwind label %threw
done:
  ret void
threw:
  %exception = landingpad i32 cleanup
  resume i32 %exception
}

; CHECK: ![[TWO]] = !{!"branch_weights", i32 1, i32 99}
; CHECK: ![[THREE]] = !{!"branch_weights", i32 5, i32 10, i32 20}
; CHECK: ![[LOOP]] = distinct !{![[LOOP]], ![[HINT:[0-9]+]]}
; CHECK: ![[HINT]] = !{!"llvm.loop.unroll.disable"}
!0 = !{!"branch_weights", i32 1, i32 99}
!1 = !{!"branch_weights", i32 5, i32 10, i32 20}
!2 = distinct !{!2, !{!"llvm.loop.unroll.disable"}}
!3 = !{!"int", !{!"root"}}
!4 = !{!3, !3, i64 0}
