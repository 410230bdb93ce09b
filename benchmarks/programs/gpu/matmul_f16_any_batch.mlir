// A projection of a dynamic number of tokens, here 512.
//
// INPUT: 512x4096xf16 uniform -1 1
// INPUT: 4096x4096xf16 uniform -1 1
// TOLERANCE: rtol=1e-4 atol=1e-3
// FLOPS: 17179869184
// BYTES: 46137344

func.func @main(%a: tensor<?x4096xf16>, %b: tensor<4096x4096xf16>) -> tensor<?x4096xf32> {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %a_size0 = tensor.dim %a, %c0 : tensor<?x4096xf16>
  %0 = tensor.empty(%a_size0) : tensor<?x4096xf32>
  %1 = linalg.fill ins(%zero : f32) outs(%0 : tensor<?x4096xf32>) -> tensor<?x4096xf32>
  %2 = linalg.generic {
      indexing_maps = [affine_map<(m, n, k) -> (m, k)>,
                       affine_map<(m, n, k) -> (n, k)>,
                       affine_map<(m, n, k) -> (m, n)>],
      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%a, %b : tensor<?x4096xf16>, tensor<4096x4096xf16>)
      outs(%1 : tensor<?x4096xf32>) {
  ^bb0(%l: f16, %r: f16, %out: f32):
    %wide_l = arith.extf %l : f16 to f32
    %wide_r = arith.extf %r : f16 to f32
    %product = arith.mulf %wide_l, %wide_r : f32
    %sum = arith.addf %out, %product : f32
    linalg.yield %sum : f32
  } -> tensor<?x4096xf32>
  return %2 : tensor<?x4096xf32>
}
