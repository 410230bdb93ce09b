// One invocation has the whole row, so its positions before the slice are negative constants.
//
// INPUT: 4xi16 ints -99 99
// INPUT: 2xi16 ints -99 99
// INPUT: 4xi32 values 0
func.func @main(%whole: tensor<4xi16>, %part: tensor<2xi16>, %out: tensor<4xi32>) -> tensor<4xi32> {
  %row = tensor.insert_slice %part into %whole[2] [2] [1] : tensor<2xi16> into tensor<4xi16>
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%row : tensor<4xi16>) outs(%out : tensor<4xi32>)
      attrs = {tospirv.strategy = #tospirv.strategy<tile = [4]>} {
  ^bb0(%x: i16, %unused: i32):
    %wide = arith.extsi %x : i16 to i32
    linalg.yield %wide : i32
  } -> tensor<4xi32>
  return %r : tensor<4xi32>
}
