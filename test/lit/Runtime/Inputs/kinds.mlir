func.func @main(%x: tensor<3xi32>) -> tensor<3xi32> {
  %tens = arith.constant dense<[10, 20, 30]> : tensor<3xi32>
  %y = arith.addi %x, %tens : tensor<3xi32>
  return %y : tensor<3xi32>
}

// Has an argument of each kind of access.
func.func @kinds(%i: index, %m: memref<?x2xf32>,
                 %w: tensor<4xf32> {bufferization.writable = true}) -> (tensor<4xf32>, index) {
  %one = arith.constant 1.0 : f32
  memref.store %one, %m[%i, %i] : memref<?x2xf32>
  %y = tensor.insert %one into %w[%i] : tensor<4xf32>
  return %y, %i : tensor<4xf32>, index
}
