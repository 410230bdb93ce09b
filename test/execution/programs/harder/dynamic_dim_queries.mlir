// Sizes asked for by a dynamic dimension number, and returned as data.
// CASE first
// INPUT: 3x4x5xf32 uniform -1 1
// INPUT: index values 0
// CASE last
// INPUT: 3x4x5xf32 uniform -1 1
// INPUT: index values 2
func.func @main(%x: tensor<?x4x?xf32>, %which: index)
    -> (index, tensor<2xindex>, tensor<?x2xf32>) {
  %size = tensor.dim %x, %which : tensor<?x4x?xf32>
  %rank = tensor.rank %x : tensor<?x4x?xf32>
  %both = tensor.from_elements %size, %rank : tensor<2xindex>
  %wide = arith.index_cast %size : index to i64
  %real = arith.sitofp %wide : i64 to f32
  %r = tensor.splat %real[%size] : tensor<?x2xf32>
  return %size, %both, %r : index, tensor<2xindex>, tensor<?x2xf32>
}
