// A matrix load that may leave its memref is guarded, and needs a value for when it is skipped.
// The elements of these matrices are `si8`, of which `arith` has no constant.
// REQUIRES: matrices
// RUN: tospirv-run %s --input=16x8xi8=-3 --input=8x8xi32=1 --input=index=8 | FileCheck %s
// CHECK: 8x8xi32=73,73,73
// RUN: not tospirv-run %s --input=16x8xi8=-3 --input=8x8xi32=1 --input=index=9 2>&1 \
// RUN:   | FileCheck %s --check-prefix=OUTSIDE
// OUTSIDE: the matrix reaches outside its memref

!a = !gpu.mma_matrix<8x8xsi8, "AOp">
!b = !gpu.mma_matrix<8x8xsi8, "BOp">
!c = !gpu.mma_matrix<8x8xi32, "COp">

func.func @main(%bytes: memref<16x8xi8>, %sums: memref<8x8xi32>, %row: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  gpu.launch blocks(%x, %y, %z) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1) {
    %a = gpu.subgroup_mma_load_matrix %bytes[%c0, %c0] {leadDimension = 8 : index} : memref<16x8xi8> -> !a
    %b = gpu.subgroup_mma_load_matrix %bytes[%row, %c0] {leadDimension = 8 : index} : memref<16x8xi8> -> !b
    %c = gpu.subgroup_mma_load_matrix %sums[%c0, %c0] {leadDimension = 8 : index} : memref<8x8xi32> -> !c
    %d = gpu.subgroup_mma_compute %a, %b, %c : !a, !b -> !c
    gpu.subgroup_mma_store_matrix %d, %sums[%c0, %c0] {leadDimension = 8 : index} : !c, memref<8x8xi32>
    gpu.terminator
  }
  return
}
