; RUN: %opt -passes=block-narrow -mtriple=x86_64 -S %s | FileCheck %s

; Every value fits 16 bits.
; CHECK-LABEL: @small_values(
; CHECK: mul <16 x i16>
; CHECK: add <16 x i16>
; CHECK: lshr <16 x i16>
define <16 x i32> @small_values(ptr %p, ptr %q) {
  %a = load <16 x i8>, ptr %p
  %b = load <16 x i8>, ptr %q
  %x = zext <16 x i8> %a to <16 x i32>
  %y = zext <16 x i8> %b to <16 x i32>
  %scaled = mul <16 x i32> %x, splat (i32 3)
  %sum = add <16 x i32> %scaled, %y
  %mean = lshr <16 x i32> %sum, splat (i32 2)
  ret <16 x i32> %mean
}

; The product needs 17 bits, but only 16 are read.
; CHECK-LABEL: @low_bits(
; CHECK: mul <16 x i16>
define <16 x i16> @low_bits(ptr %p) {
  %a = load <16 x i8>, ptr %p
  %x = zext <16 x i8> %a to <16 x i32>
  %scaled = mul <16 x i32> %x, splat (i32 258)
  %low = trunc <16 x i32> %scaled to <16 x i16>
  ret <16 x i16> %low
}

; CHECK-LABEL: @all_bits(
; CHECK: %scaled = mul <16 x i32> %x, splat (i32 258)
define <16 x i32> @all_bits(ptr %p) {
  %a = load <16 x i8>, ptr %p
  %x = zext <16 x i8> %a to <16 x i32>
  %scaled = mul <16 x i32> %x, splat (i32 258)
  ret <16 x i32> %scaled
}
