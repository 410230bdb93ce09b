// ResNet-50's global pooling for 64 images: very short rows.
//
// INPUT: 64x2048x7x7xf32 uniform -1 1
// TOLERANCE: rtol=1e-4 atol=1e-3
// FLOPS: 6422528
// BYTES: 26214400

func.func @main(%x: tensor<64x2048x7x7xf32>) -> tensor<64x2048xf32> {
  %zero = arith.constant 0.0 : f32
  %0 = tensor.empty() : tensor<64x2048xf32>
  %1 = linalg.fill ins(%zero : f32) outs(%0 : tensor<64x2048xf32>) -> tensor<64x2048xf32>
  %2 = linalg.generic {
      indexing_maps = [affine_map<(n, c, h, w) -> (n, c, h, w)>,
                       affine_map<(n, c, h, w) -> (n, c)>],
      iterator_types = ["parallel", "parallel", "reduction", "reduction"]}
      ins(%x : tensor<64x2048x7x7xf32>)
      outs(%1 : tensor<64x2048xf32>) {
  ^bb0(%v: f32, %out: f32):
    %sum = arith.addf %out, %v : f32
    linalg.yield %sum : f32
  } -> tensor<64x2048xf32>
  return %2 : tensor<64x2048xf32>
}
