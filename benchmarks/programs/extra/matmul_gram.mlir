// The long, thin product of a covariance matrix.
//
// INPUT: 20000x48xf32 uniform -1 1
// INPUT: 20000x48xf32 uniform -1 1
// FLOPS: 92160000
// BYTES: 7689216
func.func @main(
    %a: tensor<20000x48xf32>,
    %b: tensor<20000x48xf32>) -> tensor<48x48xf32> {
  %c0 = arith.constant 0.0 : f32
  %0 = tensor.empty() : tensor<48x48xf32>
  %1 = linalg.fill ins(%c0 : f32) outs(%0 : tensor<48x48xf32>) -> tensor<48x48xf32>
  %2 = linalg.generic {
      indexing_maps = [affine_map<(m, n, k) -> (k, m)>,
                       affine_map<(m, n, k) -> (k, n)>,
                       affine_map<(m, n, k) -> (m, n)>],
      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%a, %b : tensor<20000x48xf32>, tensor<20000x48xf32>)
      outs(%1 : tensor<48x48xf32>) {
  ^bb0(%in0: f32, %in1: f32, %out0: f32):
    %p = arith.mulf %in0, %in1 : f32
    %s = arith.addf %out0, %p : f32
    linalg.yield %s : f32
  } -> tensor<48x48xf32>
  return %2 : tensor<48x48xf32>
}
