// Rows are gathered and scattered, and so are single elements. The destination is used afterwards.
// INPUT: 5x3xf32 uniform -1 1
// INPUT: 5x1xi32 permutation
// INPUT: 3x2xindex values 0 1 2 2 4 0
// REFERENCE: reference
func.func @main(%x: tensor<5x3xf32>, %rows: tensor<5x1xi32>, %points: tensor<3x2xindex>)
    -> (tensor<5x3xf32>, tensor<5x3xf32>) {
  %picked = tensor.gather %x[%points] gather_dims([0, 1]) : (tensor<5x3xf32>, tensor<3x2xindex>) -> tensor<3xf32>
  %negated = arith.negf %picked : tensor<3xf32>
  %marked = tensor.scatter %negated into %x[%points] scatter_dims([0, 1]) unique : (tensor<3xf32>, tensor<5x3xf32>, tensor<3x2xindex>) -> tensor<5x3xf32>
  %some = tensor.extract_slice %rows[0, 0] [2, 1] [1, 1] : tensor<5x1xi32> to tensor<2x1xi32>
  %others = tensor.extract_slice %rows[2, 0] [2, 1] [1, 1] : tensor<5x1xi32> to tensor<2x1xi32>
  %lines = tensor.gather %x[%some] gather_dims([0]) : (tensor<5x3xf32>, tensor<2x1xi32>) -> tensor<2x1x3xf32>
  %moved = tensor.scatter %lines into %x[%others] scatter_dims([0]) unique : (tensor<2x1x3xf32>, tensor<5x3xf32>, tensor<2x1xi32>) -> tensor<5x3xf32>
  return %marked, %moved : tensor<5x3xf32>, tensor<5x3xf32>
}

func.func private @reference(%x: tensor<5x3xf32>, %rows: tensor<5x1xi32>,
                             %points: tensor<3x2xindex>)
    -> (tensor<5x3xf32>, tensor<5x3xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %marked = scf.for %k = %c0 to %c3 step %c1 iter_args(%t = %x) -> tensor<5x3xf32> {
    %i = tensor.extract %points[%k, %c0] : tensor<3x2xindex>
    %j = tensor.extract %points[%k, %c1] : tensor<3x2xindex>
    %v = tensor.extract %x[%i, %j] : tensor<5x3xf32>
    %w = arith.negf %v : f32
    %u = tensor.insert %w into %t[%i, %j] : tensor<5x3xf32>
    scf.yield %u : tensor<5x3xf32>
  }
  %moved = scf.for %k = %c0 to %c2 step %c1 iter_args(%t = %x) -> tensor<5x3xf32> {
    %later = arith.addi %k, %c2 : index
    %from = tensor.extract %rows[%k, %c0] : tensor<5x1xi32>
    %to = tensor.extract %rows[%later, %c0] : tensor<5x1xi32>
    %i = arith.index_cast %from : i32 to index
    %j = arith.index_cast %to : i32 to index
    %line = tensor.extract_slice %x[%i, 0] [1, 3] [1, 1] : tensor<5x3xf32> to tensor<3xf32>
    %u = tensor.insert_slice %line into %t[%j, 0] [1, 3] [1, 1] : tensor<3xf32> into tensor<5x3xf32>
    scf.yield %u : tensor<5x3xf32>
  }
  return %marked, %moved : tensor<5x3xf32>, tensor<5x3xf32>
}
