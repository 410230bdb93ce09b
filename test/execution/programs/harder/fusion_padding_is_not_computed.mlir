// Padding around a quotient and a logarithm must hold the padding value, and then be pooled.
// INPUT: 5xi32 ints 1 9
// INPUT: 1x5x2xf32 uniform 0.5 2
func.func @main(%k: tensor<5xi32>, %x: tensor<1x5x2xf32>) -> (tensor<10xi32>, tensor<1x5x2xf32>) {
  %one_i32 = arith.constant 1 : i32
  %half = arith.constant 0.5 : f32
  %hundred = arith.constant dense<100> : tensor<5xi32>
  %q = arith.divsi %hundred, %k : tensor<5xi32>
  %r = tensor.pad %q low[2] high[3] {
  ^bb0(%i: index):
    tensor.yield %one_i32 : i32
  } : tensor<5xi32> to tensor<10xi32>
  %logs = math.log %x : tensor<1x5x2xf32>
  %padded = tensor.pad %logs low[0, 1, 0] high[0, 1, 0] {
  ^bb0(%n: index, %i: index, %c: index):
    tensor.yield %half : f32
  } : tensor<1x5x2xf32> to tensor<1x7x2xf32>
  %window = tensor.empty() : tensor<3xf32>
  %s = linalg.pooling_nwc_sum
      ins(%padded, %window : tensor<1x7x2xf32>, tensor<3xf32>)
      outs(%x : tensor<1x5x2xf32>) -> tensor<1x5x2xf32>
  return %r, %s : tensor<10xi32>, tensor<1x5x2xf32>
}
