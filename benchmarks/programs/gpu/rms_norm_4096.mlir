// RMS normalization of 4096 tokens of Llama 2 7B.
//
// INPUT: 4096x4096xf32 uniform -1 1
// INPUT: 4096xf32 uniform -1 1
// TOLERANCE: rtol=1e-4 atol=1e-3
// FLOPS: 67108864
// BYTES: 134234112

func.func @main(%x: tensor<4096x4096xf32>, %gain: tensor<4096xf32>) -> tensor<4096x4096xf32> {
  %count = arith.constant 4096.0 : f32
  %epsilon = arith.constant 1.0e-5 : f32
  %zero = arith.constant 0.0 : f32
  %0 = tensor.empty() : tensor<4096xf32>
  %1 = linalg.fill ins(%zero : f32) outs(%0 : tensor<4096xf32>) -> tensor<4096xf32>
  %2 = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>,
                       affine_map<(i, j) -> (i)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%x : tensor<4096x4096xf32>)
      outs(%1 : tensor<4096xf32>) {
  ^bb0(%v: f32, %out: f32):
    %square = arith.mulf %v, %v : f32
    %sum = arith.addf %out, %square : f32
    linalg.yield %sum : f32
  } -> tensor<4096xf32>
  %3 = tensor.empty() : tensor<4096xf32>
  %4 = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>,
                       affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%2 : tensor<4096xf32>)
      outs(%3 : tensor<4096xf32>) {
  ^bb0(%sum: f32, %out: f32):
    %mean = arith.divf %sum, %count : f32
    %positive = arith.addf %mean, %epsilon : f32
    %scale = math.rsqrt %positive : f32
    linalg.yield %scale : f32
  } -> tensor<4096xf32>
  %5 = tensor.empty() : tensor<4096x4096xf32>
  %6 = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>,
                       affine_map<(i, j) -> (i)>,
                       affine_map<(i, j) -> (j)>,
                       affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%x, %4, %gain : tensor<4096x4096xf32>, tensor<4096xf32>, tensor<4096xf32>)
      outs(%5 : tensor<4096x4096xf32>) {
  ^bb0(%v: f32, %s: f32, %g: f32, %out: f32):
    %normal = arith.mulf %v, %s : f32
    %result = arith.mulf %normal, %g : f32
    linalg.yield %result : f32
  } -> tensor<4096x4096xf32>
  return %6 : tensor<4096x4096xf32>
}
