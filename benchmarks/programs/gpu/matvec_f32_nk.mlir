// GPT-2's logits for one token: many short rows.
//
// INPUT: 1x768xf32 uniform -1 1
// INPUT: 50257x768xf32 uniform -1 1
// TOLERANCE: rtol=1e-4 atol=1e-3
// FLOPS: 77194752
// BYTES: 154593604

func.func @main(%a: tensor<1x768xf32>, %b: tensor<50257x768xf32>) -> tensor<1x50257xf32> {
  %zero = arith.constant 0.0 : f32
  %0 = tensor.empty() : tensor<1x50257xf32>
  %1 = linalg.fill ins(%zero : f32) outs(%0 : tensor<1x50257xf32>) -> tensor<1x50257xf32>
  %2 = linalg.generic {
      indexing_maps = [affine_map<(m, n, k) -> (m, k)>,
                       affine_map<(m, n, k) -> (n, k)>,
                       affine_map<(m, n, k) -> (m, n)>],
      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%a, %b : tensor<1x768xf32>, tensor<50257x768xf32>)
      outs(%1 : tensor<1x50257xf32>) {
  ^bb0(%l: f32, %r: f32, %out: f32):
    %product = arith.mulf %l, %r : f32
    %sum = arith.addf %out, %product : f32
    linalg.yield %sum : f32
  } -> tensor<1x50257xf32>
  return %2 : tensor<1x50257xf32>
}
