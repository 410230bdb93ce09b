// RUN: tospirv-opt %s --tospirv-note-names --mlir-print-debuginfo --mlir-print-local-scope \
// RUN:   | FileCheck %s

// CHECK-LABEL: func.func @names
func.func @names(%m: memref<4xf32>, %i: index, %t: tensor<4xf32>, %mask: vector<4xi1>) {
  // An op that will be lowered before it is checked has its name noted.
  // CHECK: affine.load {{.*}} loc(fused<@affine.load>
  %x = affine.load %m[symbol(%i)] : memref<4xf32>
  // So has any op of a dialect with a decomposition.
  // CHECK: tosa.abs {{.*}} loc(fused<@tosa.abs>
  %a = tosa.abs %t : (tensor<4xf32>) -> tensor<4xf32>
  // CHECK: arith.addf {{.*}} loc("here")
  %y = arith.addf %x, %x : f32 loc("here")
  // A mask takes the name of the op inside it.
  // CHECK: vector.mask {{.*}} -> vector<4xf32> loc(fused<@vector.transfer_read>
  %v = vector.mask %mask {
    vector.transfer_read %m[%i], %y : memref<4xf32>, vector<4xf32>
  } : vector<4xi1> -> vector<4xf32>
  return
}
