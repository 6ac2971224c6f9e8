; RUN: %opt -passes=ripple -S %s | FileCheck %s

; CHECK: ret i32 %x
define i32 @plain(i32 %x) {
  ret i32 %x
}
