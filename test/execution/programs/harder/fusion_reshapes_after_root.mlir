// Reshapes that regroup a product's rows, then a transposition, a reduction and a use of the
// original.
// INPUT: 6x7xf32 uniform -1 1
// INPUT: 7x20xf32 uniform -1 1
// INPUT: 15xf32 uniform -1 1
func.func @main(%a: tensor<6x7xf32>, %b: tensor<7x20xf32>, %bias: tensor<15xf32>)
    -> (tensor<120xf32>, tensor<15xf32>, tensor<8x15xf32>) {
  %zero = arith.constant 0.0 : f32
  %z_e = tensor.empty() : tensor<6x20xf32>
  %z = linalg.fill ins(%zero : f32) outs(%z_e : tensor<6x20xf32>) -> tensor<6x20xf32>
  %p = linalg.matmul
      ins(%a, %b : tensor<6x7xf32>, tensor<7x20xf32>)
      outs(%z : tensor<6x20xf32>) -> tensor<6x20xf32>
  %flat = tensor.collapse_shape %p [[0, 1]] : tensor<6x20xf32> into tensor<120xf32>
  %other = tensor.expand_shape %flat [[0, 1]] output_shape [8, 15] : tensor<120xf32> into tensor<8x15xf32>
  %e = tensor.empty() : tensor<15x8xf32>
  %t = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>,
                       affine_map<(i, j) -> (j)>,
                       affine_map<(i, j) -> (j, i)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%other, %bias : tensor<8x15xf32>, tensor<15xf32>) outs(%e : tensor<15x8xf32>) {
  ^bb0(%x: f32, %y: f32, %o: f32):
    %s = arith.addf %x, %y : f32
    linalg.yield %s : f32
  } -> tensor<15x8xf32>
  %line = tensor.collapse_shape %t [[0, 1]] : tensor<15x8xf32> into tensor<120xf32>
  %mixed = arith.mulf %line, %flat : tensor<120xf32>
  %sums = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%t : tensor<15x8xf32>) outs(%bias : tensor<15xf32>) {
  ^bb0(%x: f32, %o: f32):
    %s = arith.addf %x, %o : f32
    linalg.yield %s : f32
  } -> tensor<15xf32>
  return %mixed, %sums, %other : tensor<120xf32>, tensor<15xf32>, tensor<8x15xf32>
}
