// A TOSA variable, and a result whose rank is left to be inferred.
// INPUT: 2xf32 uniform 1 2
// REFERENCE: first_call
tosa.variable @total = dense<1.0> : tensor<2xf32>
func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
  %old = tosa.variable_read @total : tensor<2xf32>
  %sum = tosa.sub %old, %x : (tensor<2xf32>, tensor<2xf32>) -> tensor<*xf32>
  %new = tosa.abs %sum : (tensor<*xf32>) -> tensor<2xf32>
  tosa.variable_write @total, %new : tensor<2xf32>
  %r = tosa.variable_read @total : tensor<2xf32>
  return %r : tensor<2xf32>
}
func.func private @first_call(%x: tensor<2xf32>) -> tensor<2xf32> {
  %one = arith.constant dense<1.0> : tensor<2xf32>
  %r = arith.subf %x, %one : tensor<2xf32>
  return %r : tensor<2xf32>
}
