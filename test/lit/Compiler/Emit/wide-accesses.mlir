// RUN: tospirv-compile %s -o %t --mlir-disable-threading --target=%S/../Inputs/no-fallbacks.json \
// RUN:   --mlir-print-ir-after=tospirv-generate-code 2>&1 | FileCheck %s

#four = #tospirv.strategy<tile = [1, 4] axes = [<loops = [0, 1], invocations = 64>]>

// CHECK-LABEL: @elementwise_0
// CHECK: vector.load {{.*}}alignment = 16{{.*}} vector<4xf32>
// CHECK-NOT: .load
// CHECK: vector.store {{.*}}alignment = 16{{.*}} vector<4xf32>
// CHECK-NOT: .store
func.func @aligned(%x: tensor<?x12xf32>) -> tensor<?x12xf32> {
  %0 = linalg.negf {tospirv.strategy = #four}
      ins(%x : tensor<?x12xf32>) outs(%x : tensor<?x12xf32>) -> tensor<?x12xf32>
  return %0 : tensor<?x12xf32>
}

// Four bytes are a word, which needs no atomics on any target.
// CHECK-LABEL: @elementwise_1
// CHECK: vector.load {{.*}}alignment = 4{{.*}} vector<4xi8>
// CHECK: vector.store {{.*}}alignment = 4{{.*}} vector<4xi8>
func.func @bytes(%x: tensor<5x12xi8>) -> tensor<5x12xi8> {
  %0 = linalg.mul {tospirv.strategy = #four}
      ins(%x, %x : tensor<5x12xi8>, tensor<5x12xi8>) outs(%x : tensor<5x12xi8>) -> tensor<5x12xi8>
  return %0 : tensor<5x12xi8>
}

// CHECK-LABEL: @elementwise_2
// CHECK-NOT: vector
// CHECK-COUNT-4: memref.load {{.*}} : memref<65xf32>
// CHECK-NOT: vector
func.func @odd(%x: tensor<5x13xf32>) -> tensor<5x13xf32> {
  %0 = linalg.negf {tospirv.strategy = #four}
      ins(%x : tensor<5x13xf32>) outs(%x : tensor<5x13xf32>) -> tensor<5x13xf32>
  return %0 : tensor<5x13xf32>
}
