// For a recent lavapipe, a product reads its factors through device addresses, and each lane picks
// its element of the second from a block.
// RUN: echo '{"name": "cpu", "device_kind": "cpu", "spirv_version": "1.5", "subgroup_size": 8, \
// RUN:   "capabilities": ["Shader", "GroupNonUniformShuffle", "PhysicalStorageBufferAddresses"], \
// RUN:   "extensions": ["SPV_KHR_physical_storage_buffer"], "quirks": {"max_loop_iterations": 0}}' > %t.json
// RUN: tospirv-compile %s -o %t --target=%t.json --mlir-print-ir-after=tospirv-assign-abi 2>&1 | FileCheck %s

// CHECK-LABEL: tospirv.kernel @contraction_0
// CHECK-SAME: bindings = [<read = true, addressed = true>, <read = true, addressed = true>, <write = true>]
// CHECK: scf.for
// CHECK-COUNT-2: vector.load {{.*}}PhysicalStorageBuffer>>, vector<4xf32>
// CHECK: arith.select
// CHECK: tospirv.tests_last
func.func @whole(%a: tensor<4x64xf32>, %b: tensor<64x16xf32>) -> tensor<4x16xf32> {
  %zero = arith.constant dense<0.0> : tensor<4x16xf32>
  %c = linalg.matmul {tospirv.strategy = #tospirv.strategy<tile = [1, 1, 1] axes = [<loops = [1], invocations = 8>]>}
      ins(%a, %b : tensor<4x64xf32>, tensor<64x16xf32>) outs(%zero : tensor<4x16xf32>) -> tensor<4x16xf32>
  return %c : tensor<4x16xf32>
}

// Here the last block would reach past the end of the array.
// CHECK-LABEL: tospirv.kernel @contraction_1
// CHECK-NOT: vector.load
// CHECK: gpu.return
func.func @ragged(%a: tensor<4x64xf32>, %b: tensor<64x12xf32>) -> tensor<4x12xf32> {
  %zero = arith.constant dense<0.0> : tensor<4x12xf32>
  %c = linalg.matmul {tospirv.strategy = #tospirv.strategy<tile = [1, 1, 1] axes = [<loops = [1], invocations = 8>]>}
      ins(%a, %b : tensor<4x64xf32>, tensor<64x12xf32>) outs(%zero : tensor<4x12xf32>) -> tensor<4x12xf32>
  return %c : tensor<4x12xf32>
}
