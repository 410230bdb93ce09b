// The up projection of Llama 2 7B for 512 tokens, with N x K weights of f16.
//
// INPUT: 512x4096xf16 uniform -1 1
// INPUT: 11008x4096xf16 uniform -1 1
// TOLERANCE: rtol=1e-4 atol=1e-3
// FLOPS: 46170898432
// BYTES: 116916224
// INNER-LOOP: matrices

func.func @main(%a: tensor<512x4096xf16>, %b: tensor<11008x4096xf16>) -> tensor<512x11008xf32> {
  %zero = arith.constant 0.0 : f32
  %0 = tensor.empty() : tensor<512x11008xf32>
  %1 = linalg.fill ins(%zero : f32) outs(%0 : tensor<512x11008xf32>) -> tensor<512x11008xf32>
  %2 = linalg.generic {
      indexing_maps = [affine_map<(m, n, k) -> (m, k)>,
                       affine_map<(m, n, k) -> (n, k)>,
                       affine_map<(m, n, k) -> (m, n)>],
      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%a, %b : tensor<512x4096xf16>, tensor<11008x4096xf16>)
      outs(%1 : tensor<512x11008xf32>) {
  ^bb0(%l: f16, %r: f16, %out: f32):
    %wide_l = arith.extf %l : f16 to f32
    %wide_r = arith.extf %r : f16 to f32
    %product = arith.mulf %wide_l, %wide_r : f32
    %sum = arith.addf %out, %product : f32
    linalg.yield %sum : f32
  } -> tensor<512x11008xf32>
  return %2 : tensor<512x11008xf32>
}
