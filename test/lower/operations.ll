; Each operation of the block IR becomes code on the target's registers.
; RUN: %opt -passes=block-lower -mtriple=x86_64 -mattr=+ssse3,+avx,+avx2,+avxvnni,+fast-gather -S %s \
; RUN:   | FileCheck %s --check-prefixes=CHECK,AVX2 --implicit-check-not='call {{.*}}"block.'
; RUN: %opt -passes=block-lower -mtriple=aarch64 -mattr=+neon,+dotprod,+i8mm -S %s \
; RUN:   | FileCheck %s --check-prefixes=CHECK,NEON --implicit-check-not='call {{.*}}"block.'

; CHECK-LABEL: @dense(
; AVX2-COUNT-2: load <8 x i32>
; AVX2-COUNT-2: store <8 x i32>
; NEON-COUNT-4: load <4 x i32>
; NEON-COUNT-4: store <4 x i32>
; CHECK-NEXT: ret void
define void @dense(ptr %p, ptr %q) {
  %x = call <16 x i32> @"block.load 16 align=4 : i32"(ptr %p, i64 4, i64 16, i1 true)
  call void @"block.store 16 align=4 : i32"(<16 x i32> %x, ptr %q, i64 4, i64 16, i1 true)
  ret void
}

; The two loads overlap, so that nothing past the last lane is read.
; CHECK-LABEL: @strided(
; CHECK: [[LOW:%.+]] = load <4 x i32>
; CHECK-NEXT: [[AT:%.+]] = getelementptr i8, ptr %p, i64 12
; CHECK-NEXT: [[HIGH:%.+]] = load <4 x i32>, ptr [[AT]]
; CHECK-NEXT: shufflevector <4 x i32> [[LOW]], <4 x i32> [[HIGH]], <4 x i32> <i32 0, i32 2, i32 5, i32 7>
define <4 x i32> @strided(ptr %p) {
  %x = call <4 x i32> @"block.load 4 align=4 : i32"(ptr %p, i64 8, i64 4, i1 true)
  ret <4 x i32> %x
}

; The count may exceed the lanes. NEON has no masks, so it keeps a length.
; CHECK-LABEL: @prefix(
; CHECK: @llvm.umin.i64(
; AVX2: [[MASK:%.+]] = icmp slt <4 x i32> <i32 0, i32 1, i32 2, i32 3>,
; AVX2-NEXT: @llvm.masked.load.v4i32.p0(ptr align 4 %p, <4 x i1> [[MASK]],
; AVX2: @llvm.masked.store.v4i32.p0({{.*}}, ptr align 4 %q, <4 x i1> %
; NEON: @llvm.vp.load.v4i32.p0(ptr align 4 %p, <4 x i1> splat (i1 true), i32 %
; NEON: @llvm.vp.store.v4i32.p0({{.*}}, ptr align 4 %q, <4 x i1> splat (i1 true), i32 %
define void @prefix(ptr %p, ptr %q, i64 %n) {
  %x = call <4 x i32> @"block.load 4 align=4 : i32"(ptr %p, i64 4, i64 %n, i1 true)
  call void @"block.store 4 align=4 : i32"(<4 x i32> %x, ptr %q, i64 4, i64 %n, i1 true)
  ret void
}

; CHECK-LABEL: @gather(
; AVX2: [[AT:%.+]] = getelementptr [4 x i8], ptr %p, <4 x i32>
; AVX2-NEXT: @llvm.masked.gather.v4i32.v4p0(<4 x ptr> align 4 [[AT]],
; NEON-COUNT-4: getelementptr [4 x i8], ptr %p, i64
; NEON-COUNT-4: load i32
define <4 x i32> @gather(ptr %p, <4 x i32> %i) {
  %x = call <4 x i32> @"block.gather 4 align=4 scale=4 : i32"(ptr %p, <4 x i32> %i, i64 4, i1 true)
  ret <4 x i32> %x
}

; The registers of a row share one splat.
; CHECK-LABEL: @broadcast(
; CHECK-NEXT: [[FIRST:%.+]] = shufflevector <2 x i32> %x, {{.*}} zeroinitializer
; CHECK-NEXT: [[SECOND:%.+]] = shufflevector <2 x i32> %x, {{.*}} <i32 1, i32 1,
; AVX2: store <8 x i32> [[FIRST]],
; AVX2: store <8 x i32> [[SECOND]],
; NEON-COUNT-2: store <4 x i32> [[FIRST]],
; NEON-COUNT-2: store <4 x i32> [[SECOND]],
define void @broadcast(<2 x i32> %x, ptr %p) {
  %all = call <16 x i32> @"block.broadcast 8x2 along=0 : i32"(<2 x i32> %x)
  call void @"block.store 8x2 align=4 : i32"(<16 x i32> %all, ptr %p, i64 4, i64 32, i64 8, i64 2, i1 true)
  ret void
}

; Registers are combined first, and then the lanes of one.
; CHECK-LABEL: @reduce(
; AVX2: @llvm.smax.v8i32(
; AVX2-NEXT: @llvm.vector.reduce.smax.v8i32(
; NEON-COUNT-3: @llvm.smax.v4i32(
; NEON-NEXT: @llvm.vector.reduce.smax.v4i32(
define i32 @reduce(<16 x i32> %x) {
  %largest = call i32 @"block.reduce 16 smax along=0 : i32"(<16 x i32> %x)
  ret i32 %largest
}

; CHECK-LABEL: @scan(
; CHECK: shufflevector <4 x i32> %x, {{.*}} <i32 poison, i32 0, i32 1, i32 2>
; CHECK: [[PAIRS:%.+]] = add <4 x i32> %{{.+}}, %x
; CHECK: shufflevector <4 x i32> [[PAIRS]], {{.*}} <i32 poison, i32 poison, i32 0, i32 1>
; CHECK: [[ALL:%.+]] = add <4 x i32> %{{.+}}, [[PAIRS]]
; CHECK-NEXT: ret <4 x i32> [[ALL]]
define <4 x i32> @scan(<4 x i32> %x) {
  %sums = call <4 x i32> @"block.scan 4 add along=0 : i32"(<4 x i32> %x)
  ret <4 x i32> %sums
}

; Both instructions take the unsigned factor first.
; CHECK-LABEL: @contract(
; CHECK-DAG: [[X:%.+]] = bitcast <4 x i32> %x to <16 x i8>
; CHECK-DAG: [[Y:%.+]] = bitcast <4 x i32> %y to <16 x i8>
; AVX2: @llvm.x86.avx512.vpdpbusd.128(<4 x i32> %sum, <16 x i8> [[Y]], <16 x i8> [[X]])
; NEON: @llvm.aarch64.neon.usdot.v4i32.v16i8(<4 x i32> %sum, <16 x i8> [[Y]], <16 x i8> [[X]])
define <4 x i32> @contract(<4 x i32> %sum, <4 x i32> %x, <4 x i32> %y) {
  %next = call <4 x i32> @"block.contract 4 bytes left=8 right=8 signed=0 : i32"(<4 x i32> %sum, <4 x i32> %x, <4 x i32> %y)
  ret <4 x i32> %next
}

; The mask picks a shuffle from a table, and its count limits the store.
; CHECK-LABEL: @store_packed(
; CHECK: getelementptr {{.*}} @lanewise.compress.
; NEON: @llvm.aarch64.neon.tbl1.v16i8(
; CHECK: @llvm.ctpop.
; AVX2: @llvm.masked.store.
; NEON: @llvm.vp.store.
define void @store_packed(<4 x i32> %x, ptr %p, <4 x i1> %chosen) {
  call void @"block.store_packed 4 align=4 : i32"(<4 x i32> %x, ptr %p, <4 x i1> %chosen)
  ret void
}

declare <16 x i32> @"block.load 16 align=4 : i32"(ptr, i64, i64, i1)
declare void @"block.store 16 align=4 : i32"(<16 x i32>, ptr, i64, i64, i1)
declare <4 x i32> @"block.load 4 align=4 : i32"(ptr, i64, i64, i1)
declare void @"block.store 4 align=4 : i32"(<4 x i32>, ptr, i64, i64, i1)
declare <4 x i32> @"block.gather 4 align=4 scale=4 : i32"(ptr, <4 x i32>, i64, i1)
declare <16 x i32> @"block.broadcast 8x2 along=0 : i32"(<2 x i32>)
declare void @"block.store 8x2 align=4 : i32"(<16 x i32>, ptr, i64, i64, i64, i64, i1)
declare i32 @"block.reduce 16 smax along=0 : i32"(<16 x i32>)
declare <4 x i32> @"block.scan 4 add along=0 : i32"(<4 x i32>)
declare <4 x i32> @"block.contract 4 bytes left=8 right=8 signed=0 : i32"(<4 x i32>, <4 x i32>, <4 x i32>)
declare void @"block.store_packed 4 align=4 : i32"(<4 x i32>, ptr, <4 x i1>)
