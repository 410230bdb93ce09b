// x * 0 with x < 0 is -0, which fma(x, y, 0) in place of the product would lose.
// INPUT: 8xf32 uniform -2 -1
// INPUT: 8xf32 choice 0

func.func @main(%x: tensor<8xf32>, %y: tensor<8xf32>) -> tensor<8xf32> {
  %one = arith.constant dense<1.0> : tensor<8xf32>
  %product = arith.mulf %x, %y : tensor<8xf32>
  %sign = math.copysign %one, %product : tensor<8xf32>
  return %sign : tensor<8xf32>
}
