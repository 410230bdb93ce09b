// A quantized product in TOSA with zero points, a rescale and a table lookup.
// INPUT: 1x5x12xi8 ints -100 100
// INPUT: 1x12x7xi8 ints -100 100
// INPUT: 256xi8 ints -100 100
func.func @main(%a: tensor<1x5x12xi8>, %b: tensor<1x12x7xi8>, %table: tensor<256xi8>)
    -> (tensor<1x5x7xi8>, tensor<1x5x7xi8>) {
  %a_zp = "tosa.const"() <{values = dense<3> : tensor<1xi8>}> : () -> tensor<1xi8>
  %b_zp = "tosa.const"() <{values = dense<-2> : tensor<1xi8>}> : () -> tensor<1xi8>
  %none = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %multiplier = "tosa.const"() <{values = dense<1395864371> : tensor<1xi32>}> : () -> tensor<1xi32>
  %shift = "tosa.const"() <{values = dense<38> : tensor<1xi8>}> : () -> tensor<1xi8>
  %p = tosa.matmul %a, %b, %a_zp, %b_zp : (tensor<1x5x12xi8>, tensor<1x12x7xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x5x7xi32>
  %q = tosa.rescale %p, %multiplier, %shift, %none, %a_zp {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x5x7xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x5x7xi8>
  %r = tosa.table %q, %table : (tensor<1x5x7xi8>, tensor<256xi8>) -> tensor<1x5x7xi8>
  return %q, %r : tensor<1x5x7xi8>, tensor<1x5x7xi8>
}
