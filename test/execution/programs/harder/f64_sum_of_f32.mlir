// f32 in and out, with the sum in f64, as torch-mlir writes every variance.
// INPUT: 4x33xf32 uniform -1 1
#id = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>
func.func @main(%x: tensor<4x33xf32>) -> tensor<4xf32> {
  %zero = arith.constant dense<0.0> : tensor<4xf64>
  %w = arith.extf %x : tensor<4x33xf32> to tensor<4x33xf64>
  %s = linalg.generic {indexing_maps = [#id, #row], iterator_types = ["parallel", "reduction"]} ins(%w : tensor<4x33xf64>) outs(%zero : tensor<4xf64>) {
  ^bb0(%a: f64, %o: f64):
    %t = arith.addf %a, %o : f64
    linalg.yield %t : f64
  } -> tensor<4xf64>
  %r = arith.truncf %s : tensor<4xf64> to tensor<4xf32>
  return %r : tensor<4xf32>
}
