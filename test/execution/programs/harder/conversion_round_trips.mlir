// A narrowing rounds even where it is widened again: at once, as the factor of a product, and
// from an integer.
// INPUT: 4xf32 values 0.1 2049 1e6 1e-9
// INPUT: 1x2xf32 values 2049 2048
// INPUT: 2x1xf16 values 1 -1
// INPUT: 3xi32 values 16777217 123456789 5
// TOLERANCE: exact
func.func @main(%x: tensor<4xf32>, %a: tensor<1x2xf32>, %w: tensor<2x1xf16>, %n: tensor<3xi32>)
    -> (tensor<4xf32>, tensor<1x1xf32>, tensor<3xi32>) {
  %half = arith.truncf %x : tensor<4xf32> to tensor<4xf16>
  %single = arith.extf %half : tensor<4xf16> to tensor<4xf32>

  %h = arith.truncf %a : tensor<1x2xf32> to tensor<1x2xf16>
  %ones = arith.constant dense<1.0> : tensor<1x1xf32>
  %product = linalg.matmul ins(%h, %w : tensor<1x2xf16>, tensor<2x1xf16>)
      outs(%ones : tensor<1x1xf32>) -> tensor<1x1xf32>

  %real = arith.sitofp %n : tensor<3xi32> to tensor<3xf32>
  %whole = arith.fptosi %real : tensor<3xf32> to tensor<3xi32>
  return %single, %product, %whole : tensor<4xf32>, tensor<1x1xf32>, tensor<3xi32>
}
