; RUN: %opt -passes=block-split-bytes,block-split-shorts,adce -mtriple=x86_64 \
; RUN:   -mattr=+ssse3,+avx2 -S %s | FileCheck %s

; CHECK-LABEL: @low_and_high(
; CHECK-COUNT-2: @"block.contract 8 shorts
; CHECK:         @"block.pack 8 signed=0
define <16 x i16> @low_and_high(<16 x i16> %a, <16 x i16> %b) {
  %x = sext <16 x i16> %a to <16 x i32>
  %y = sext <16 x i16> %b to <16 x i32>
  %first = mul <16 x i32> %x, splat (i32 77)
  %second = mul <16 x i32> %y, splat (i32 -9)
  %sum = add <16 x i32> %first, %second
  %shifted = lshr <16 x i32> %sum, splat (i32 7)
  %shorts = trunc <16 x i32> %shifted to <16 x i16>
  ret <16 x i16> %shorts
}

; CHECK-LABEL: @neighbours(
; CHECK-NOT:     shufflevector
; CHECK-COUNT-2: @"block.contract 16 byte_pairs
define <32 x i8> @neighbours(ptr %p) {
  %next = getelementptr i8, ptr %p, i64 1
  %a = load <32 x i8>, ptr %p
  %b = load <32 x i8>, ptr %next
  %x = zext <32 x i8> %a to <32 x i16>
  %y = zext <32 x i8> %b to <32 x i16>
  %first = mul <32 x i16> %x, splat (i16 100)
  %second = mul <32 x i16> %y, splat (i16 28)
  %sum = add <32 x i16> %first, %second
  %shifted = lshr <32 x i16> %sum, splat (i16 7)
  %bytes = trunc <32 x i16> %shifted to <32 x i8>
  ret <32 x i8> %bytes
}

; The instruction would clamp the sum of these two.
; CHECK-LABEL: @too_heavy(
; CHECK-NOT:     block.contract
; CHECK:         ret
define <32 x i16> @too_heavy(<32 x i8> %a, <32 x i8> %b) {
  %x = zext <32 x i8> %a to <32 x i16>
  %y = zext <32 x i8> %b to <32 x i16>
  %first = mul <32 x i16> %x, splat (i16 100)
  %second = mul <32 x i16> %y, splat (i16 29)
  %sum = add <32 x i16> %first, %second
  ret <32 x i16> %sum
}
