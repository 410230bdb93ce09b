// Slices that drop a dimension of size 1 and keep another, with offsets and sizes that are SSA
// constants. Upstream's canonicalizer drops the wrong one, and takes a row for a column.
// INPUT: 1x5x8xf32 permutation
// INPUT: 2x4x6xf32 uniform 1 2
// INPUT: 1x3x5xf32 uniform 1 2
// INPUT: 1x4x1x6xf32 uniform 3 4
// TOLERANCE: exact
func.func @main(%x: tensor<1x5x8xf32>, %y: tensor<2x4x6xf32>, %p: tensor<1x?x?xf32>, %d: tensor<1x4x1x6xf32>)
    -> (tensor<1x5xf32>, tensor<?x?xf32>, tensor<1x4x1x6xf32>) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c5 = arith.constant 5 : index
  %column = tensor.extract_slice %x[0, 0, %c2] [1, 5, 1] [1, 1, 1] : tensor<1x5x8xf32> to tensor<1x5xf32>
  %batch = tensor.extract_slice %y[1, 0, 2] [%c1, %c3, 1] [1, 1, 1] : tensor<2x4x6xf32> to tensor<?x?xf32>
  %inserted = tensor.insert_slice %p into %d[0, 1, 0, 1] [1, %c3, 1, %c5] [1, 1, 1, 1]
    : tensor<1x?x?xf32> into tensor<1x4x1x6xf32>
  return %column, %batch, %inserted : tensor<1x5xf32>, tensor<?x?xf32>, tensor<1x4x1x6xf32>
}
