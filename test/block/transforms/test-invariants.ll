; RUN: %opt -passes=block-test-invariants -mtriple=x86_64 -S %s | FileCheck %s

; CHECK-LABEL: @weighted(
; CHECK:       icmp ule i32 %{{.*}}, 256
; CHECK:       br i1
; CHECK:       mul <32 x i16>
; CHECK:       phi <32 x i32>
; CHECK:       mul <32 x i32>
define <32 x i32> @weighted(ptr %p, i32 %weight) {
  %first = insertelement <32 x i32> poison, i32 %weight, i64 0
  %each = shufflevector <32 x i32> %first, <32 x i32> poison, <32 x i32> zeroinitializer
  %bytes = load <32 x i8>, ptr %p
  %x = zext <32 x i8> %bytes to <32 x i32>
  %scaled = mul <32 x i32> %x, %each
  %result = ashr <32 x i32> %scaled, splat (i32 6)
  ret <32 x i32> %result
}

; No weight makes products of shorts narrow.
; CHECK-LABEL: @shorts(
; CHECK-NOT:   br i1
; CHECK:       ret
define <32 x i32> @shorts(ptr %p, i32 %weight) {
  %first = insertelement <32 x i32> poison, i32 %weight, i64 0
  %each = shufflevector <32 x i32> %first, <32 x i32> poison, <32 x i32> zeroinitializer
  %shorts = load <32 x i16>, ptr %p
  %x = sext <32 x i16> %shorts to <32 x i32>
  %scaled = mul <32 x i32> %x, %each
  %result = ashr <32 x i32> %scaled, splat (i32 6)
  ret <32 x i32> %result
}
