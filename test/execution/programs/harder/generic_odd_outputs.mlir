// Outputs indexed by a diagonal, a sum, a stride and a reversal keep their other elements.
// INPUT: 5xf32 uniform -1 1
// INPUT: 3xf32 uniform -1 1
// INPUT: 5x5xf32 uniform -1 1
// INPUT: 11xf32 uniform -1 1
func.func @main(%x: tensor<5xf32>, %y: tensor<3xf32>, %square: tensor<5x5xf32>,
                %line: tensor<11xf32>)
    -> (tensor<5x5xf32>, tensor<11xf32>, tensor<11xf32>, tensor<5xf32>, tensor<5x5xf32>) {
  %diagonal = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i, i)>],
      iterator_types = ["parallel"]}
      ins(%x : tensor<5xf32>) outs(%square : tensor<5x5xf32>) {
  ^bb0(%v: f32, %o: f32):
    %s = arith.addf %v, %o : f32
    linalg.yield %s : f32
  } -> tensor<5x5xf32>
  %product = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i)>,
                       affine_map<(i, j) -> (j)>,
                       affine_map<(i, j) -> (i + j)>],
      iterator_types = ["reduction", "reduction"]}
      ins(%x, %y : tensor<5xf32>, tensor<3xf32>) outs(%line : tensor<11xf32>) {
  ^bb0(%a: f32, %b: f32, %o: f32):
    %p = arith.mulf %a, %b : f32
    %s = arith.addf %o, %p : f32
    linalg.yield %s : f32
  } -> tensor<11xf32>
  %spread = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (2 * i + 1)>],
      iterator_types = ["parallel"]}
      ins(%x : tensor<5xf32>) outs(%line : tensor<11xf32>) {
  ^bb0(%v: f32, %o: f32):
    %s = arith.addf %v, %o : f32
    linalg.yield %s : f32
  } -> tensor<11xf32>
  %reversed = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (4 - i)>],
      iterator_types = ["parallel"]}
      ins(%x : tensor<5xf32>) outs(%x : tensor<5xf32>) {
  ^bb0(%v: f32, %o: f32):
    %s = arith.addf %v, %o : f32
    linalg.yield %s : f32
  } -> tensor<5xf32>
  %row = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (2, i)>],
      iterator_types = ["parallel"]}
      ins(%x : tensor<5xf32>) outs(%square : tensor<5x5xf32>) {
  ^bb0(%v: f32, %o: f32):
    %s = arith.addf %v, %o : f32
    linalg.yield %s : f32
  } -> tensor<5x5xf32>
  return %diagonal, %product, %spread, %reversed, %row : tensor<5x5xf32>, tensor<11xf32>, tensor<11xf32>, tensor<5xf32>, tensor<5x5xf32>
}
