// The remainder by a constant subnormal takes loops, which must end whether the device flushes the
// divisor or not. It is then NaN or tiny, and the maximum hides both.
// INPUT: 8xf32 uniform 1 9
// TOLERANCE: exact
func.func @main(%x: tensor<8xf32>) -> tensor<8xf32> {
  %subnormal = arith.constant dense<3.0e-39> : tensor<8xf32>
  %half = arith.constant dense<0.5> : tensor<8xf32>
  %rest = arith.remf %x, %subnormal : tensor<8xf32>
  %result = arith.maxnumf %rest, %half : tensor<8xf32>
  return %result : tensor<8xf32>
}
