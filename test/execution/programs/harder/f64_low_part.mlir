// What rounding to f32 loses: the two conversions must not cancel.
// INPUT: 4xf64 values 0.1 16777217 1e300 1e-300
// TOLERANCE: exact
func.func @main(%x: tensor<4xf64>) -> tensor<4xf64> {
  %single = arith.truncf %x : tensor<4xf64> to tensor<4xf32>
  %high = arith.extf %single : tensor<4xf32> to tensor<4xf64>
  %low = arith.subf %x, %high : tensor<4xf64>
  return %low : tensor<4xf64>
}
