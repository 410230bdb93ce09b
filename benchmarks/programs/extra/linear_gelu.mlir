// A linear layer with a bias and a tanh GELU.
//
// INPUT: 197x384xf32 uniform -1 1
// INPUT: 768x384xf32 normal 0 0.05
// INPUT: 768xf32 uniform -1 1
// FLOPS: 116195328
// BYTES: 2090496
func.func @main(
    %x: tensor<197x384xf32>,
    %w: tensor<768x384xf32>,
    %bias: tensor<768xf32>) -> tensor<197x768xf32> {
  %c0 = arith.constant 0.0 : f32
  %c1 = arith.constant 0.5 : f32
  %c2 = arith.constant 1.0 : f32
  %c3 = arith.constant 0.7978846 : f32
  %c4 = arith.constant 0.044715 : f32
  %0 = tensor.empty() : tensor<197x768xf32>
  %1 = linalg.fill ins(%c0 : f32) outs(%0 : tensor<197x768xf32>) -> tensor<197x768xf32>
  %2 = linalg.generic {
      indexing_maps = [affine_map<(m, n, k) -> (m, k)>,
                       affine_map<(m, n, k) -> (n, k)>,
                       affine_map<(m, n, k) -> (m, n)>],
      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%x, %w : tensor<197x384xf32>, tensor<768x384xf32>)
      outs(%1 : tensor<197x768xf32>) {
  ^bb0(%in0: f32, %in1: f32, %out0: f32):
    %p = arith.mulf %in0, %in1 : f32
    %s = arith.addf %out0, %p : f32
    linalg.yield %s : f32
  } -> tensor<197x768xf32>
  %3 = tensor.empty() : tensor<197x768xf32>
  %4 = linalg.generic {
      indexing_maps = [affine_map<(m, n) -> (m, n)>,
                       affine_map<(m, n) -> (n)>,
                       affine_map<(m, n) -> (m, n)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%2, %bias : tensor<197x768xf32>, tensor<768xf32>)
      outs(%3 : tensor<197x768xf32>) {
  ^bb0(%in0: f32, %in1: f32, %out0: f32):
    %v = arith.addf %in0, %in1 : f32
    %square = arith.mulf %v, %v : f32
    %scaled = arith.mulf %square, %c4 : f32
    %factor = arith.addf %scaled, %c2 : f32
    %cubic = arith.mulf %factor, %v : f32
    %inner = arith.mulf %cubic, %c3 : f32
    %tanh = math.tanh %inner : f32
    %gate = arith.addf %tanh, %c2 : f32
    %half = arith.mulf %v, %c1 : f32
    %r = arith.mulf %half, %gate : f32
    linalg.yield %r : f32
  } -> tensor<197x768xf32>
  return %4 : tensor<197x768xf32>
}
