// RUN: tospirv-opt %s --tospirv-check-extents | FileCheck %s

// CHECK-LABEL: func.func @dynamic
// CHECK: cf.assert {{.*}}tensor.empty: a size is negative, or there are more than 2^31 - 1 elements
// CHECK-NEXT: tensor.empty
func.func @dynamic(%n: index) -> tensor<?x8xf32> {
  %r = tensor.empty(%n) : tensor<?x8xf32>
  return %r : tensor<?x8xf32>
}

// CHECK-LABEL: func.func @static
// CHECK-NOT: cf.assert
// CHECK: return
func.func @static() -> tensor<4x8xf32> {
  %r = tensor.empty() : tensor<4x8xf32>
  return %r : tensor<4x8xf32>
}

// CHECK-LABEL: func.func @view
// CHECK: cf.assert {{.*}}memref.reinterpret_cast: the view reaches outside its memref
// CHECK: memref.reinterpret_cast %arg0
func.func @view(%m: memref<8xf32>, %at: index, %out: memref<4xf32>) {
  %v = memref.reinterpret_cast %m to offset: [%at], sizes: [4], strides: [1]
      : memref<8xf32> to memref<4xf32, strided<[1], offset: ?>>
  memref.copy %v, %out : memref<4xf32, strided<[1], offset: ?>> to memref<4xf32>
  return
}
