// The part loses its unit dimension, and is read by a position that is negative before the slice.
//
// INPUT: 4xi16 ints -99 99
// INPUT: 1x2xi16 ints -99 99
// INPUT: 1x4xi32 values 0
#same = affine_map<(i, j) -> (i, j)>
func.func @main(%flat: tensor<4xi16>, %part: tensor<1x2xi16>, %out: tensor<1x4xi32>) -> tensor<1x4xi32> {
  %whole = tensor.expand_shape %flat [[0, 1]] output_shape [1, 4] : tensor<4xi16> into tensor<1x4xi16>
  %row = tensor.insert_slice %part into %whole[0, 2] [1, 2] [2, 1] : tensor<1x2xi16> into tensor<1x4xi16>
  %r = linalg.generic {indexing_maps = [#same, #same], iterator_types = ["parallel", "parallel"]}
      ins(%row : tensor<1x4xi16>) outs(%out : tensor<1x4xi32>)
      attrs = {tospirv.strategy = #tospirv.strategy<tile = [1, 4]>} {
  ^bb0(%x: i16, %unused: i32):
    %wide = arith.extsi %x : i16 to i32
    linalg.yield %wide : i32
  } -> tensor<1x4xi32>
  return %r : tensor<1x4xi32>
}
