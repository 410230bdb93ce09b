// Without fastmath flags, a driver must not regroup or fuse: rounding by a magic number,
// Kahan's error term, and a sum of a vector in order.
//
// INPUT: 4xf32 values 2.7 1.2 0.4 9.9
// INPUT: 5xf32 values 1e8 -1e8 1 1 1
// TOLERANCE: exact
func.func @main(%x: tensor<4xf32>, %terms: memref<5xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  %magic = arith.constant dense<12582912.0> : tensor<4xf32>
  %sum = arith.addf %x, %magic : tensor<4xf32>
  %rounded = arith.subf %sum, %magic : tensor<4xf32>
  %lost = arith.subf %rounded, %x : tensor<4xf32>

  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rest = vector.load %terms[%c1] : memref<5xf32>, vector<4xf32>
  %first = memref.load %terms[%c0] : memref<5xf32>
  %total = vector.reduction <add>, %rest, %first : vector<4xf32> into f32
  memref.store %total, %terms[%c0] : memref<5xf32>
  return %rounded, %lost : tensor<4xf32>, tensor<4xf32>
}
