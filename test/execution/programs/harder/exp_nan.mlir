// exp passes NaN on, which the instruction Exp need not do, and on SwiftShader does not.
// INPUT: 3xf32 values nan -inf 1
func.func @main(%x: tensor<3xf32>) -> tensor<3xf32> {
  %r = math.exp %x : tensor<3xf32>
  return %r : tensor<3xf32>
}
