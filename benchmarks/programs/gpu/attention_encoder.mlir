// The attention of one layer of Whisper-small's encoder.
//
// INPUT: 12x1500x64xf32 normal 0 0.2
// INPUT: 12x1500x64xf32 uniform -1 1
// INPUT: 12x1500x64xf32 uniform -1 1
// TOLERANCE: rtol=1e-3 atol=1e-4
// FLOPS: 6912000000
// BYTES: 18432000

func.func @main(
    %queries: tensor<12x1500x64xf32>,
    %keys: tensor<12x1500x64xf32>,
    %values: tensor<12x1500x64xf32>) -> tensor<12x1500x64xf32> {
  %zero = arith.constant 0.0 : f32
  %0 = tensor.empty() : tensor<12x1500x1500xf32>
  %1 = linalg.fill ins(%zero : f32) outs(%0 : tensor<12x1500x1500xf32>) -> tensor<12x1500x1500xf32>
  %2 = linalg.generic {
      indexing_maps = [affine_map<(h, q, k, e) -> (h, q, e)>,
                       affine_map<(h, q, k, e) -> (h, k, e)>,
                       affine_map<(h, q, k, e) -> (h, q, k)>],
      iterator_types = ["parallel", "parallel", "parallel", "reduction"]}
      ins(%queries, %keys : tensor<12x1500x64xf32>, tensor<12x1500x64xf32>)
      outs(%1 : tensor<12x1500x1500xf32>) {
  ^bb0(%l: f32, %r: f32, %out: f32):
    %product = arith.mulf %l, %r : f32
    %sum = arith.addf %out, %product : f32
    linalg.yield %sum : f32
  } -> tensor<12x1500x1500xf32>
  %3 = tensor.empty() : tensor<12x1500x1500xf32>
  %4 = linalg.softmax dimension(2)
      ins(%2 : tensor<12x1500x1500xf32>)
      outs(%3 : tensor<12x1500x1500xf32>) -> tensor<12x1500x1500xf32>
  %5 = tensor.empty() : tensor<12x1500x64xf32>
  %6 = linalg.fill ins(%zero : f32) outs(%5 : tensor<12x1500x64xf32>) -> tensor<12x1500x64xf32>
  %7 = linalg.batch_matmul
      ins(%4, %values : tensor<12x1500x1500xf32>, tensor<12x1500x64xf32>)
      outs(%6 : tensor<12x1500x64xf32>) -> tensor<12x1500x64xf32>
  return %7 : tensor<12x1500x64xf32>
}
