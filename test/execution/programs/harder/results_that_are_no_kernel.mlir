// Results that are an argument, a constant, a reshape or another result.
// INPUT: 3x4xf32 uniform -1 1
// INPUT: 2xi8 ints -100 100
func.func @main(%x: tensor<3x4xf32>, %unused: tensor<2xi8>)
    -> (tensor<3x4xf32>, tensor<3xi16>, tensor<5xi1>, tensor<12xf32>, tensor<3x4xf32>, tensor<3x4xf32>, tensor<0x3xf32>) {
  %table = arith.constant dense<[1, -2, 3]> : tensor<3xi16>
  %splat = arith.constant dense<true> : tensor<5xi1>
  %flat = tensor.collapse_shape %x [[0, 1]] : tensor<3x4xf32> into tensor<12xf32>
  %y = math.exp %x : tensor<3x4xf32>
  %nothing = tensor.empty() : tensor<0x3xf32>
  return %x, %table, %splat, %flat, %y, %y, %nothing : tensor<3x4xf32>, tensor<3xi16>, tensor<5xi1>, tensor<12xf32>, tensor<3x4xf32>, tensor<3x4xf32>, tensor<0x3xf32>
}
