// To materialize a tensor in the tensor of a memref is to write that memref.

// RUN: tospirv-compile %s -o %t
// RUN: tospirv-run %t --input=2xf32=3,5 | FileCheck %s
// CHECK: f32=-5
// CHECK-NEXT: 2xf32=-3,-5

func.func @main(%m: memref<2xf32>) -> (f32, tensor<2xf32>) {
  %c1 = arith.constant 1 : index
  %t = bufferization.to_tensor %m restrict writable : memref<2xf32> to tensor<2xf32>
  %negated = arith.negf %t : tensor<2xf32>
  %r = bufferization.materialize_in_destination %negated in %t
      : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  %x = memref.load %m[%c1] : memref<2xf32>
  return %x, %r : f32, tensor<2xf32>
}
