// A projection of 2048 tokens, with the N x K weights of PyTorch's linear layer.
//
// INPUT: 2048x4096xf32 uniform -1 1
// INPUT: 4096x4096xf32 uniform -1 1
// TOLERANCE: rtol=1e-4 atol=1e-3
// FLOPS: 68719476736
// BYTES: 134217728
// INNER-LOOP: fma

func.func @main(%a: tensor<2048x4096xf32>, %b: tensor<4096x4096xf32>) -> tensor<2048x4096xf32> {
  %zero = arith.constant 0.0 : f32
  %0 = tensor.empty() : tensor<2048x4096xf32>
  %1 = linalg.fill ins(%zero : f32) outs(%0 : tensor<2048x4096xf32>) -> tensor<2048x4096xf32>
  %2 = linalg.generic {
      indexing_maps = [affine_map<(m, n, k) -> (m, k)>,
                       affine_map<(m, n, k) -> (n, k)>,
                       affine_map<(m, n, k) -> (m, n)>],
      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%a, %b : tensor<2048x4096xf32>, tensor<4096x4096xf32>)
      outs(%1 : tensor<2048x4096xf32>) {
  ^bb0(%l: f32, %r: f32, %out: f32):
    %product = arith.mulf %l, %r : f32
    %sum = arith.addf %out, %product : f32
    linalg.yield %sum : f32
  } -> tensor<2048x4096xf32>
  return %2 : tensor<2048x4096xf32>
}
