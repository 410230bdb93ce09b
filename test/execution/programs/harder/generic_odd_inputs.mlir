// Inputs indexed by a diagonal, a constant, a reversal, quotients and remainders.
// INPUT: 6x6xf32 uniform -1 1
// INPUT: 36xf32 uniform -1 1
func.func @main(%square: tensor<6x6xf32>, %x: tensor<36xf32>) -> (tensor<36xf32>, tensor<f32>) {
  %zero = arith.constant 0.0 : f32
  %r = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i floordiv 6, i mod 6)>,
                       affine_map<(i) -> (35 - i)>,
                       affine_map<(i) -> (3, i floordiv 7)>,
                       affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%square, %x, %square : tensor<6x6xf32>, tensor<36xf32>, tensor<6x6xf32>) outs(%x : tensor<36xf32>) {
  ^bb0(%a: f32, %b: f32, %c: f32, %o: f32):
    %p = arith.mulf %a, %b : f32
    %s = arith.addf %p, %c : f32
    linalg.yield %s : f32
  } -> tensor<36xf32>
  %z_e = tensor.empty() : tensor<f32>
  %z = linalg.fill ins(%zero : f32) outs(%z_e : tensor<f32>) -> tensor<f32>
  %trace = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i, i)>, affine_map<(i) -> ()>],
      iterator_types = ["reduction"]}
      ins(%square : tensor<6x6xf32>) outs(%z : tensor<f32>) {
  ^bb0(%a: f32, %o: f32):
    %s = arith.addf %a, %o : f32
    linalg.yield %s : f32
  } -> tensor<f32>
  return %r, %trace : tensor<36xf32>, tensor<f32>
}
