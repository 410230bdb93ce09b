// The gate of Llama's MLP, in f16.
//
// INPUT: 2048x11008xf16 uniform -1 1
// INPUT: 2048x11008xf16 uniform -1 1
// TOLERANCE: rtol=4e-3 atol=4e-3
// FLOPS: 112721920
// BYTES: 135266304

func.func @main(
    %gate: tensor<2048x11008xf16>,
    %up: tensor<2048x11008xf16>) -> tensor<2048x11008xf16> {
  %one = arith.constant 1.0 : f16
  %0 = tensor.empty() : tensor<2048x11008xf16>
  %1 = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>,
                       affine_map<(i, j) -> (i, j)>,
                       affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%gate, %up : tensor<2048x11008xf16>, tensor<2048x11008xf16>)
      outs(%0 : tensor<2048x11008xf16>) {
  ^bb0(%g: f16, %u: f16, %out: f16):
    %negated = arith.negf %g : f16
    %exp = math.exp %negated : f16
    %divisor = arith.addf %exp, %one : f16
    %silu = arith.divf %g, %divisor : f16
    %result = arith.mulf %silu, %u : f16
    linalg.yield %result : f16
  } -> tensor<2048x11008xf16>
  return %1 : tensor<2048x11008xf16>
}
