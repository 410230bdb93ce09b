// Twelve heads of attention.
//
// INPUT: 12x160x48xf32 uniform -1 1
// INPUT: 12x224x48xf32 uniform -1 1
// INPUT: 12x224x48xf32 uniform -1 1
// FLOPS: 82575360
// BYTES: 1769472
func.func @main(
    %q: tensor<12x160x48xf32>,
    %k: tensor<12x224x48xf32>,
    %v: tensor<12x224x48xf32>) -> tensor<12x160x48xf32> {
  %c0 = arith.constant 0.0 : f32
  %0 = tensor.empty() : tensor<12x160x224xf32>
  %1 = linalg.fill ins(%c0 : f32) outs(%0 : tensor<12x160x224xf32>) -> tensor<12x160x224xf32>
  %2 = linalg.generic {
      indexing_maps = [affine_map<(h, q, k, e) -> (h, q, e)>,
                       affine_map<(h, q, k, e) -> (h, k, e)>,
                       affine_map<(h, q, k, e) -> (h, q, k)>],
      iterator_types = ["parallel", "parallel", "parallel", "reduction"]}
      ins(%q, %k : tensor<12x160x48xf32>, tensor<12x224x48xf32>)
      outs(%1 : tensor<12x160x224xf32>) {
  ^bb0(%in0: f32, %in1: f32, %out0: f32):
    %p = arith.mulf %in0, %in1 : f32
    %s = arith.addf %out0, %p : f32
    linalg.yield %s : f32
  } -> tensor<12x160x224xf32>
  %3 = tensor.empty() : tensor<12x160x224xf32>
  %4 = linalg.softmax dimension(2)
      ins(%2 : tensor<12x160x224xf32>)
      outs(%3 : tensor<12x160x224xf32>) -> tensor<12x160x224xf32>
  %5 = tensor.empty() : tensor<12x160x48xf32>
  %6 = linalg.fill ins(%c0 : f32) outs(%5 : tensor<12x160x48xf32>) -> tensor<12x160x48xf32>
  %7 = linalg.batch_matmul
      ins(%4, %v : tensor<12x160x224xf32>, tensor<12x224x48xf32>)
      outs(%6 : tensor<12x160x48xf32>) -> tensor<12x160x48xf32>
  return %7 : tensor<12x160x48xf32>
}
