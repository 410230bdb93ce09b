// To materialize a tensor in the tensor of a memref is to write that memref.

// RUN: tospirv-compile %s -o %t
// RUN: tospirv-run %t --function=main --input=2xf32=3,5 | FileCheck %s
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

// RUN: tospirv-run %t --function=part --input=6xf32=1,2,3,4,5,6 | FileCheck %s --check-prefix=PART
// PART: f32=-5
// PART-NEXT: 2xf32=-2,-5
// PART-NEXT: 6xf32=1,-2,3,4,-5,6
func.func @part(%m: memref<6xf32>) -> (f32, tensor<2xf32>, memref<6xf32>) {
  %c4 = arith.constant 4 : index
  %t = bufferization.to_tensor %m restrict writable : memref<6xf32> to tensor<6xf32>
  %rows = tensor.expand_shape %t [[0, 1]] output_shape [2, 3] : tensor<6xf32> into tensor<2x3xf32>
  %column = tensor.extract_slice %rows[0, 1] [2, 1] [1, 1] : tensor<2x3xf32> to tensor<2xf32>
  %negated = arith.negf %column : tensor<2xf32>
  %r = bufferization.materialize_in_destination %negated in %column
      : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  %x = memref.load %m[%c4] : memref<6xf32>
  return %x, %r, %m : f32, tensor<2xf32>, memref<6xf32>
}
