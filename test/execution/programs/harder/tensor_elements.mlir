// generate, from_elements, insert, extract, splat and bitcasts, mixing data with constants.
// INPUT: 3x4xf32 uniform -1 1
// INPUT: index values 2
func.func @main(%x: tensor<3x4xf32>, %at: index)
    -> (tensor<2x2xf32>, tensor<?x4xf32>, tensor<3x4xf32>, tensor<3x4xf32>, tensor<2x3xf32>, tensor<3x4xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %one = arith.constant 1.0 : f32
  %half = arith.constant 0.5 : f32
  %a = tensor.extract %x[%at, %c1] : tensor<3x4xf32>
  %b = math.exp %a : f32
  %pairs = tensor.from_elements %a, %one, %b, %a : tensor<2x2xf32>
  %mirrored = tensor.generate %at {
  ^bb0(%i: index, %j: index):
    %k = arith.subi %c3, %j : index
    %v = tensor.extract %x[%i, %k] : tensor<3x4xf32>
    tensor.yield %v : f32
  } : tensor<?x4xf32>
  %once = tensor.insert %b into %x[%c0, %at] : tensor<3x4xf32>
  %twice = tensor.insert %half into %once[%at, %at] : tensor<3x4xf32>
  %same = tensor.splat %a : tensor<2x3xf32>
  %bits = arith.bitcast %x : tensor<3x4xf32> to tensor<3x4xi32>
  return %pairs, %mirrored, %once, %twice, %same, %bits : tensor<2x2xf32>, tensor<?x4xf32>, tensor<3x4xf32>, tensor<3x4xf32>, tensor<2x3xf32>, tensor<3x4xi32>
}
