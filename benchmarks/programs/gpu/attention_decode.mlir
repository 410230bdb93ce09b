// One query for each of 32 heads, against a cache of dynamic length.
//
// INPUT: 32x1x128xf32 normal 0 0.2
// INPUT: 32x4096x128xf32 uniform -1 1
// INPUT: 32x4096x128xf32 uniform -1 1
// TOLERANCE: rtol=1e-3 atol=1e-4
// FLOPS: 67108864
// BYTES: 134250496

func.func @main(
    %queries: tensor<32x1x128xf32>,
    %keys: tensor<32x?x128xf32>,
    %values: tensor<32x?x128xf32>) -> tensor<32x1x128xf32> {
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %keys_size1 = tensor.dim %keys, %c1 : tensor<32x?x128xf32>
  %0 = tensor.empty(%keys_size1) : tensor<32x1x?xf32>
  %1 = linalg.fill ins(%zero : f32) outs(%0 : tensor<32x1x?xf32>) -> tensor<32x1x?xf32>
  %2 = linalg.generic {
      indexing_maps = [affine_map<(h, q, k, e) -> (h, q, e)>,
                       affine_map<(h, q, k, e) -> (h, k, e)>,
                       affine_map<(h, q, k, e) -> (h, q, k)>],
      iterator_types = ["parallel", "parallel", "parallel", "reduction"]}
      ins(%queries, %keys : tensor<32x1x128xf32>, tensor<32x?x128xf32>)
      outs(%1 : tensor<32x1x?xf32>) {
  ^bb0(%l: f32, %r: f32, %out: f32):
    %product = arith.mulf %l, %r : f32
    %sum = arith.addf %out, %product : f32
    linalg.yield %sum : f32
  } -> tensor<32x1x?xf32>
  %3 = tensor.empty(%keys_size1) : tensor<32x1x?xf32>
  %4 = linalg.softmax dimension(2)
      ins(%2 : tensor<32x1x?xf32>)
      outs(%3 : tensor<32x1x?xf32>) -> tensor<32x1x?xf32>
  %5 = tensor.empty() : tensor<32x1x128xf32>
  %6 = linalg.fill ins(%zero : f32) outs(%5 : tensor<32x1x128xf32>) -> tensor<32x1x128xf32>
  %7 = linalg.batch_matmul
      ins(%4, %values : tensor<32x1x?xf32>, tensor<32x?x128xf32>)
      outs(%6 : tensor<32x1x128xf32>) -> tensor<32x1x128xf32>
  return %7 : tensor<32x1x128xf32>
}
