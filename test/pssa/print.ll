; RUN: %opt -passes='print<pssa>' -disable-output %s | FileCheck %s --match-full-lines

declare void @g(i32)
declare i1 @test(i32)

; A join that is not on every path gets an `or`; one that is gets `true` back.
; CHECK-LABEL: pssa i32 @either(i1 %a, i1 %b) {
; CHECK-NEXT:      p1 := %a
; CHECK-NEXT:      p2 := not %a
; CHECK-NEXT:      p3 := p2 and %b
; CHECK-NEXT:      p4 := p1 or p3
; CHECK-NEXT: p4:  call void @g(i32 1)
; CHECK-NEXT:      p5 := p2 and not %b
; CHECK-NEXT:      %r = phi i32 [p5: 0], [p4: 1]
; CHECK-NEXT:      ret i32 %r
define i32 @either(i1 %a, i1 %b) {
  br i1 %a, label %then, label %second
second:
  br i1 %b, label %then, label %done
then:
  call void @g(i32 1)
  br label %done
done:
  %r = phi i32 [ 0, %second ], [ 1, %then ]
  ret i32 %r
}

; CHECK-LABEL: pssa void @both_ways_to_one_block(i1 %a) {
; CHECK-NEXT:      ret void
define void @both_ways_to_one_block(i1 %a) {
  br i1 %a, label %done, label %done
done:
  ret void
}

; %guarded is on every path out of the function, but not in every iteration.
; CHECK-LABEL: pssa void @guarded_break() {
; CHECK-NEXT:      loop {
; CHECK-NEXT:        %c = call i1 @test(i32 0)
; CHECK-NEXT:        p1 := %c
; CHECK-NEXT: p1:    %d = call i1 @test(i32 1)
; CHECK-NEXT:        p2 := not %c
; CHECK-NEXT:        p3 := p1 and not %d
; CHECK-NEXT:        p4 := p2 or p3
; CHECK-NEXT:      } while p4
; CHECK-NEXT:      ret void
define void @guarded_break() {
  br label %loop
loop:
  %c = call i1 @test(i32 0)
  br i1 %c, label %guarded, label %loop
guarded:
  %d = call i1 @test(i32 1)
  br i1 %d, label %done, label %loop
done:
  ret void
}

; The value and the exit taken both pass through each loop that is left.
; CHECK-LABEL: pssa i32 @leave_two_loops() {
; CHECK:               %i = mu i32 0, %next
; CHECK:               %exit = phi i1 [p2: true], [p3: false]
; CHECK:               %exit.out = output i1 %exit
; CHECK-NEXT:          %i.out = output i32 %i
; CHECK:             p5 := not %exit.out
; CHECK:             %i.out.out = output i32 %i.out
; CHECK:           ret i32 %i.out.out
define i32 @leave_two_loops() {
  br label %outer
outer:
  br label %inner
inner:
  %i = phi i32 [ 0, %outer ], [ %next, %latch ]
  %found = call i1 @test(i32 %i)
  br i1 %found, label %done, label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 8
  br i1 %more, label %inner, label %outer
done:
  ret i32 %i
}

; CHECK-LABEL: pssa void @cases(i32 %x) {
; CHECK-NEXT:      p1 := %x in {1, 3}
; CHECK-NEXT: p1:  call void @g(i32 1)
; CHECK-NEXT:      ret void
define void @cases(i32 %x) {
  switch i32 %x, label %done [ i32 3, label %odd
                               i32 2, label %done
                               i32 1, label %odd ]
odd:
  call void @g(i32 1)
  br label %done
done:
  ret void
}

; CHECK-LABEL: pssa void @throws() {
; CHECK-NEXT:      invoke void @g(i32 0)
; CHECK-NEXT:      %unwound = unwound @g
; CHECK-NEXT:      p1 := %unwound
; CHECK-NEXT: p1:  %pad = landingpad i32 cleanup
; CHECK-NEXT:      p2 := not %unwound
; CHECK-NEXT: p2:  ret void
; CHECK-NEXT: p1:  resume i32 %pad
define void @throws() personality ptr @g {
  invoke void @g(i32 0) to label %done unwind label %threw
done:
  ret void
threw:
  %exception = landingpad i32 cleanup
  resume i32 %exception
}
