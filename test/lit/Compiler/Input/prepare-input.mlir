// RUN: tospirv-opt %s --split-input-file --tospirv-prepare-input | FileCheck %s
// errors.mlir has what this pass refuses.

// CHECK-LABEL: func.func @scalars
// CHECK-SAME: (%[[ARG:.*]]: tensor<f32>) -> tensor<f32>
// CHECK: %[[X:.*]] = tensor.extract %[[ARG]][]
// CHECK: %[[Y:.*]] = arith.negf %[[X]]
// CHECK: %[[RESULT:.*]] = tensor.from_elements %[[Y]]
// CHECK: return %[[RESULT]]
func.func @scalars(%x: f32) -> f32 {
  %y = arith.negf %x : f32
  return %y : f32
}

// -----

// CHECK-LABEL: func.func @layouts
// CHECK-SAME: (%[[ARG:.*]]: memref<4xf32>) -> tensor<4xf32>
// CHECK: %[[VIEW:.*]] = memref.cast %[[ARG]] {{.*}} strided<[?]>
// CHECK: %[[RESULT:.*]] = bufferization.to_tensor %[[VIEW]]
// CHECK: return %[[RESULT]]
func.func @layouts(%m: memref<4xf32, strided<[?]>>) -> memref<4xf32, strided<[?]>> {
  return %m : memref<4xf32, strided<[?]>>
}

// -----

// CHECK-LABEL: func.func @signs
// CHECK-SAME: (%[[ARG:.*]]: tensor<4xi8> {tospirv.unsigned})
// CHECK-NEXT: arith.uitofp %[[ARG]]
func.func @signs(%x: tensor<4xui8>) -> tensor<4xf32> {
  %signless = builtin.unrealized_conversion_cast %x : tensor<4xui8> to tensor<4xi8>
  %r = arith.uitofp %signless : tensor<4xi8> to tensor<4xf32>
  return %r : tensor<4xf32>
}

// -----

// CHECK-NOT: @fixed
// CHECK: memref.global "private" @state : memref<2xf32> = dense<0.0
ml_program.global private @fixed(dense<1.0> : tensor<2xf32>) : tensor<2xf32>
ml_program.global private mutable @state(dense<0.0> : tensor<2xf32>) : tensor<2xf32>

// CHECK-LABEL: func.func @globals
// CHECK: %[[FIXED:.*]] = arith.constant dense<1.0
// CHECK: %[[STATE:.*]] = memref.get_global @state
// CHECK: materialize_in_destination %[[FIXED]] in {{.*}} %[[STATE]]
func.func @globals() {
  %fixed = ml_program.global_load_const @fixed : tensor<2xf32>
  ml_program.global_store @state = %fixed : tensor<2xf32>
  return
}

// -----

// CHECK-LABEL: func.func @llvm_constants
// CHECK-NEXT: arith.constant -1 : i64
// CHECK-NEXT: arith.constant 0.0{{.*}} : f32
func.func @llvm_constants() -> (i64, f32) {
  %a = llvm.mlir.constant(-1 : index) : i64
  %b = llvm.mlir.undef : f32
  return %a, %b : i64, f32
}
