// Dynamic rows whose consumers run over another length than the reduction does.
// CASE longer
// INPUT: 5x3xf32 uniform -1 1
// INPUT: 5x200xf32 uniform -1 1
// INPUT: 5xf32 uniform -1 1
// CASE shorter
// INPUT: 5x200xf32 uniform -1 1
// INPUT: 5x3xf32 uniform -1 1
// INPUT: 5xf32 uniform -1 1
// CASE none
// INPUT: 5x0xf32 uniform -1 1
// INPUT: 5x9xf32 uniform -1 1
// INPUT: 5xf32 uniform -1 1
func.func @main(%x: tensor<5x?xf32>, %y: tensor<5x?xf32>, %start: tensor<5xf32>)
    -> (tensor<5xf32>, tensor<5x?xf32>, tensor<5xf32>) {
  %sums = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%x : tensor<5x?xf32>) outs(%start : tensor<5xf32>) {
  ^bb0(%v: f32, %o: f32):
    %s = arith.addf %v, %o : f32
    linalg.yield %s : f32
  } -> tensor<5xf32>
  %scaled = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>,
                       affine_map<(i, j) -> (i)>,
                       affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%y, %sums : tensor<5x?xf32>, tensor<5xf32>) outs(%y : tensor<5x?xf32>) {
  ^bb0(%v: f32, %t: f32, %o: f32):
    %s = arith.mulf %v, %t : f32
    linalg.yield %s : f32
  } -> tensor<5x?xf32>
  %tops = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%scaled : tensor<5x?xf32>) outs(%sums : tensor<5xf32>) {
  ^bb0(%v: f32, %o: f32):
    %s = arith.maximumf %v, %o : f32
    linalg.yield %s : f32
  } -> tensor<5xf32>
  return %sums, %scaled, %tops : tensor<5xf32>, tensor<5x?xf32>, tensor<5xf32>
}
