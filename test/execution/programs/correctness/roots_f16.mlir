// Roots of f16 are computed in f32 and rounded once. None of these is near a tie, and lavapipe's
// f16 instruction gets the reciprocal root of the first wrong.
// INPUT: 4xf16 values 1.587890625 0.396484375 2.5 1000
// TOLERANCE: exact
// REFERENCE: reference
func.func @main(%x: tensor<4xf16>) -> (tensor<4xf16>, tensor<4xf16>) {
  %root = math.sqrt %x : tensor<4xf16>
  %reciprocal = math.rsqrt %x : tensor<4xf16>
  return %root, %reciprocal : tensor<4xf16>, tensor<4xf16>
}
func.func private @reference(%x: tensor<4xf16>) -> (tensor<4xf16>, tensor<4xf16>) {
  %wide = arith.extf %x : tensor<4xf16> to tensor<4xf32>
  %root = math.sqrt %wide : tensor<4xf32>
  %reciprocal = math.rsqrt %wide : tensor<4xf32>
  %a = arith.truncf %root : tensor<4xf32> to tensor<4xf16>
  %b = arith.truncf %reciprocal : tensor<4xf32> to tensor<4xf16>
  return %a, %b : tensor<4xf16>, tensor<4xf16>
}
