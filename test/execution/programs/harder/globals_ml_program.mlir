// A value loaded from a global keeps its contents when the global is stored to.
// INPUT: 3xf32 uniform -1 1
// REFERENCE: reference
ml_program.global private @weights(dense<[1.0, 2.0, 3.0]> : tensor<3xf32>) : tensor<3xf32>
ml_program.global private mutable @state(dense<0.5> : tensor<3xf32>) : tensor<3xf32>
func.func @main(%x: tensor<3xf32>) -> (tensor<3xf32>, tensor<3xf32>) {
  %weights = ml_program.global_load_const @weights : tensor<3xf32>
  %before = ml_program.global_load @state : tensor<3xf32>
  %new = arith.mulf %x, %weights : tensor<3xf32>
  ml_program.global_store @state = %new : tensor<3xf32>
  %after = ml_program.global_load @state : tensor<3xf32>
  %r = arith.addf %before, %after : tensor<3xf32>
  return %r, %before : tensor<3xf32>, tensor<3xf32>
}

func.func private @reference(%x: tensor<3xf32>) -> (tensor<3xf32>, tensor<3xf32>) {
  %weights = arith.constant dense<[1.0, 2.0, 3.0]> : tensor<3xf32>
  %before = arith.constant dense<0.5> : tensor<3xf32>
  %new = arith.mulf %x, %weights : tensor<3xf32>
  %r = arith.addf %before, %new : tensor<3xf32>
  return %r, %before : tensor<3xf32>, tensor<3xf32>
}
