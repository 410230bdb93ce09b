// One layer of a neural network: relu(x * weights + bias). scripts/demo runs it.
//
// With these inputs, the result is [[11, 22, 33, 1], [14, 25, 36, 0]].
// INPUT: 2x3xf32 values 1 2 3 4 5 6
// INPUT: 3x4xf32 values 1 0 0 -1  0 1 0 -1  0 0 1 -1
// INPUT: 4xf32 values 10 20 30 7

#matrix = affine_map<(row, column) -> (row, column)>
#per_column = affine_map<(row, column) -> (column)>

func.func @main(%x: tensor<2x3xf32>, %weights: tensor<3x4xf32>, %bias: tensor<4xf32>)
    -> tensor<2x4xf32> {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<2x4xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<2x4xf32>) -> tensor<2x4xf32>
  %product = linalg.matmul ins(%x, %weights : tensor<2x3xf32>, tensor<3x4xf32>)
      outs(%zeros : tensor<2x4xf32>) -> tensor<2x4xf32>
  %result = linalg.generic {indexing_maps = [#matrix, #per_column, #matrix],
                            iterator_types = ["parallel", "parallel"]}
      ins(%product, %bias : tensor<2x4xf32>, tensor<4xf32>) outs(%empty : tensor<2x4xf32>) {
  ^bb0(%p: f32, %b: f32, %unused: f32):
    %sum = arith.addf %p, %b : f32
    %relu = arith.maximumf %sum, %zero : f32
    linalg.yield %relu : f32
  } -> tensor<2x4xf32>
  return %result : tensor<2x4xf32>
}
