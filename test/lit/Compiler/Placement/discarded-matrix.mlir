// A load of a cooperative matrix that the program may discard is tested by the kernel, like any
// other read. A check on the host would fail the call in any case.

// RUN: tospirv-opt %s --tospirv-guard-faults | FileCheck %s

!matrix = !gpu.mma_matrix<8x8xf16, "COp">
// CHECK-LABEL: func.func @main
// CHECK-NOT: cf.assert
// CHECK: gpu.launch
// CHECK: scf.if
// CHECK-NEXT: gpu.subgroup_mma_load_matrix
// CHECK: tospirv.checked {{.*}} the matrix reaches outside its memref
func.func @main(%a: memref<8x8xf16>, %b: memref<8x8xf16>, %row: index, %is_valid: i1, %x: f16) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1) {
    %loaded = gpu.subgroup_mma_load_matrix %a[%row, %c0] {leadDimension = 8 : index} : memref<8x8xf16> -> !matrix
    %other = gpu.subgroup_mma_constant_matrix %x : !matrix
    %chosen = arith.select %is_valid, %loaded, %other : !matrix
    gpu.subgroup_mma_store_matrix %chosen, %b[%c0, %c0] {leadDimension = 8 : index} : !matrix, memref<8x8xf16>
    gpu.terminator
  }
  return
}
