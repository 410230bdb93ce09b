// Reductions over nothing give their initial values, and those with no rows give nothing.
// CASE no_depth
// INPUT: 3x0xf32 uniform -1 1
// INPUT: 0x4xf32 uniform -1 1
// INPUT: 3x4xf32 uniform -1 1
// CASE no_rows
// INPUT: 0x5xf32 uniform -1 1
// INPUT: 5x4xf32 uniform -1 1
// INPUT: 0x4xf32 uniform -1 1
// CASE no_columns
// INPUT: 3x5xf32 uniform -1 1
// INPUT: 5x0xf32 uniform -1 1
// INPUT: 3x0xf32 uniform -1 1
// CASE full
// INPUT: 3x5xf32 uniform -1 1
// INPUT: 5x4xf32 uniform -1 1
// INPUT: 3x4xf32 uniform -1 1
func.func @main(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>, %c: tensor<?x?xf32>)
    -> (tensor<?x?xf32>, tensor<f32>, tensor<?x?xf32>) {
  %p = linalg.matmul
      ins(%a, %b : tensor<?x?xf32>, tensor<?x?xf32>)
      outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  %start = arith.constant dense<2.5> : tensor<f32>
  %sum = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> ()>],
      iterator_types = ["reduction", "reduction"]}
      ins(%p : tensor<?x?xf32>) outs(%start : tensor<f32>) {
  ^bb0(%x: f32, %acc: f32):
    %s = arith.addf %x, %acc : f32
    linalg.yield %s : f32
  } -> tensor<f32>
  %soft = linalg.softmax dimension(1) ins(%p : tensor<?x?xf32>) outs(%p : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %p, %sum, %soft : tensor<?x?xf32>, tensor<f32>, tensor<?x?xf32>
}
