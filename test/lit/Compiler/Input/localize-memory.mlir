// RUN: tospirv-opt %s --tospirv-localize-memory | FileCheck %s
// errors.mlir has what this pass refuses.

!tile = memref<64xf32, #gpu.address_space<workgroup>>
!half = memref<32xf32, strided<[1]>, #gpu.address_space<workgroup>>

// The workgroup memory and its view move. The ordinary memref does not.
// CHECK-LABEL: func.func @allocated_outside
// CHECK: %[[GLOBAL:.*]] = memref.alloc() : memref<f32>
// CHECK: gpu.launch
// CHECK-NEXT: %[[TILE:.*]] = memref.alloc() {{.*}}workgroup
// CHECK-NEXT: %[[HALF:.*]] = memref.subview %[[TILE]]
// CHECK-NEXT: %[[X:.*]] = memref.load %[[GLOBAL]][]
// CHECK-NEXT: memref.store %[[X]], %[[HALF]]
func.func @allocated_outside(%n: index) {
  %global = memref.alloc() : memref<f32>
  %tile = memref.alloc() : !tile
  %half = memref.subview %tile[0] [32] [1] : !tile to !half
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n)
             threads(%tx, %ty, %tz) in (%sx = %n, %sy = %n, %sz = %n) {
    %x = memref.load %global[] : memref<f32>
    memref.store %x, %half[%tx] : !half
    gpu.terminator
  }
  return
}
