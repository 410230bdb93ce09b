// TOSA's zero points and multipliers as arguments, and a cast from floats to unsigned bytes.
// INPUT: 1x5x12xi8 ints -128 127
// INPUT: 1x12x7xi8 ints -128 127
// INPUT: 1xi8 values -9
// INPUT: 1xi32 values 1395864371
// INPUT: 1xui8 values 200
// INPUT: 6xf32 values -3 0.5 1.5 200.4 255.5 1e20
// REFERENCE: with_constants
func.func @main(%a: tensor<1x5x12xi8>, %b: tensor<1x12x7xi8>, %zp: tensor<1xi8>, %multiplier: tensor<1xi32>,
                %middle: tensor<1xui8>, %floats: tensor<6xf32>) -> (tensor<1x5x7xui8>, tensor<6xui8>) {
  %none = "tosa.const"() {values = dense<0> : tensor<1xi32>} : () -> tensor<1xi32>
  %b_zp = "tosa.const"() {values = dense<3> : tensor<1xi8>} : () -> tensor<1xi8>
  %shift = "tosa.const"() {values = dense<39> : tensor<1xi8>} : () -> tensor<1xi8>
  %p = tosa.matmul %a, %b, %zp, %b_zp : (tensor<1x5x12xi8>, tensor<1x12x7xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x5x7xi32>
  %q = tosa.rescale %p, %multiplier, %shift, %none, %middle {input_unsigned = false, output_unsigned = true, per_channel = false, rounding_mode = DOUBLE_ROUND, scale32 = true}
      : (tensor<1x5x7xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xui8>) -> tensor<1x5x7xui8>
  %bytes = tosa.cast %floats : (tensor<6xf32>) -> tensor<6xui8>
  return %q, %bytes : tensor<1x5x7xui8>, tensor<6xui8>
}
func.func private @with_constants(%a: tensor<1x5x12xi8>, %b: tensor<1x12x7xi8>, %0: tensor<1xi8>, %1: tensor<1xi32>,
                                  %2: tensor<1xui8>, %3: tensor<6xf32>) -> (tensor<1x5x7xui8>, tensor<6xui8>) {
  %zp = "tosa.const"() {values = dense<-9> : tensor<1xi8>} : () -> tensor<1xi8>
  %multiplier = "tosa.const"() {values = dense<1395864371> : tensor<1xi32>} : () -> tensor<1xi32>
  %middle = "tosa.const"() {values = dense<200> : tensor<1xui8>} : () -> tensor<1xui8>
  %none = "tosa.const"() {values = dense<0> : tensor<1xi32>} : () -> tensor<1xi32>
  %b_zp = "tosa.const"() {values = dense<3> : tensor<1xi8>} : () -> tensor<1xi8>
  %shift = "tosa.const"() {values = dense<39> : tensor<1xi8>} : () -> tensor<1xi8>
  %p = tosa.matmul %a, %b, %zp, %b_zp : (tensor<1x5x12xi8>, tensor<1x12x7xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x5x7xi32>
  %q = tosa.rescale %p, %multiplier, %shift, %none, %middle {input_unsigned = false, output_unsigned = true, per_channel = false, rounding_mode = DOUBLE_ROUND, scale32 = true}
      : (tensor<1x5x7xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xui8>) -> tensor<1x5x7xui8>
  %signless = arith.constant dense<[0, 0, 2, 200, 255, 255]> : tensor<6xi8>
  %bytes = builtin.unrealized_conversion_cast %signless : tensor<6xi8> to tensor<6xui8>
  return %q, %bytes : tensor<1x5x7xui8>, tensor<6xui8>
}
