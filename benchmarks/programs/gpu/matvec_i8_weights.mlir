// One token of f32 times N x K weights of i8, with a scale for each row.
//
// INPUT: 4096xf32 uniform -1 1
// INPUT: 11008x4096xi8 ints -128 127
// INPUT: 11008xf32 uniform 0 0.01
// TOLERANCE: rtol=1e-4 atol=1e-3
// FLOPS: 90177536
// BYTES: 45193216

func.func @main(
    %x: tensor<4096xf32>,
    %w: tensor<11008x4096xi8>,
    %scale: tensor<11008xf32>) -> tensor<11008xf32> {
  %zero = arith.constant 0.0 : f32
  %0 = tensor.empty() : tensor<11008xf32>
  %1 = linalg.fill ins(%zero : f32) outs(%0 : tensor<11008xf32>) -> tensor<11008xf32>
  %2 = linalg.generic {
      indexing_maps = [affine_map<(n, k) -> (n, k)>,
                       affine_map<(n, k) -> (k)>,
                       affine_map<(n, k) -> (n)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%w, %x : tensor<11008x4096xi8>, tensor<4096xf32>)
      outs(%1 : tensor<11008xf32>) {
  ^bb0(%q: i8, %v: f32, %out: f32):
    %float = arith.sitofp %q : i8 to f32
    %product = arith.mulf %float, %v : f32
    %sum = arith.addf %out, %product : f32
    linalg.yield %sum : f32
  } -> tensor<11008xf32>
  %3 = tensor.empty() : tensor<11008xf32>
  %4 = linalg.generic {
      indexing_maps = [affine_map<(n) -> (n)>,
                       affine_map<(n) -> (n)>,
                       affine_map<(n) -> (n)>],
      iterator_types = ["parallel"]}
      ins(%2, %scale : tensor<11008xf32>, tensor<11008xf32>)
      outs(%3 : tensor<11008xf32>) {
  ^bb0(%v: f32, %s: f32, %out: f32):
    %scaled = arith.mulf %v, %s : f32
    linalg.yield %scaled : f32
  } -> tensor<11008xf32>
  return %4 : tensor<11008xf32>
}
