; RUN: %opt -passes=block-split-bytes -mtriple=x86_64 -S %s | FileCheck %s

; NEON widens half a register at no cost.
; RUN: %opt -passes=block-split-bytes -mtriple=aarch64 -mattr=+neon -S %s \
; RUN:   | FileCheck %s --check-prefix=NEON
; NEON-NOT: <8 x i16>

; CHECK-LABEL: @whole_register(
; CHECK-DAG: [[EVEN:%.+]] = and <8 x i16> %{{.+}}, splat (i16 255)
; CHECK-DAG: [[ODD:%.+]] = lshr <8 x i16> %{{.+}}, splat (i16 8)
; CHECK-DAG: mul <8 x i16> [[EVEN]], splat (i16 77)
; CHECK-DAG: mul <8 x i16> [[ODD]], splat (i16 77)
; CHECK: [[PAIRS:%.+]] = or <8 x i16>
; CHECK-NEXT: [[BYTES:%.+]] = bitcast <8 x i16> [[PAIRS]] to <16 x i8>
; CHECK-NEXT: ret <16 x i8> [[BYTES]]
define <16 x i8> @whole_register(<16 x i8> %a) {
  %x = zext <16 x i8> %a to <16 x i16>
  %scaled = mul <16 x i16> %x, splat (i16 77)
  %shifted = lshr <16 x i16> %scaled, splat (i16 7)
  %bytes = trunc <16 x i16> %shifted to <16 x i8>
  ret <16 x i8> %bytes
}

; CHECK-LABEL: @part_of_a_register(
; CHECK: ret <12 x i8> %bytes
define <12 x i8> @part_of_a_register(<12 x i8> %a) {
  %x = zext <12 x i8> %a to <12 x i16>
  %scaled = mul <12 x i16> %x, splat (i16 77)
  %shifted = lshr <12 x i16> %scaled, splat (i16 7)
  %bytes = trunc <12 x i16> %shifted to <12 x i8>
  ret <12 x i8> %bytes
}
