// Device addresses shorten only the code of loops. So on a recent lavapipe they leave the strategy
// of an elementwise kernel as it is, and allow it no larger tile.
// RUN: echo '{"name": "cpu", "device_kind": "cpu", "spirv_version": "1.5", "subgroup_size": 8, \
// RUN:   "capabilities": ["Shader", "Int64", "PhysicalStorageBufferAddresses"], \
// RUN:   "extensions": ["SPV_KHR_physical_storage_buffer"], "quirks": {"max_loop_iterations": 0}}' > %t.with.json
// RUN: sed 's/, "PhysicalStorageBufferAddresses"//; s/"cpu",/"bindings",/' %t.with.json > %t.without.json
// RUN: tospirv-compile %s -o %t --target=%t.with.json --target=%t.without.json
// RUN: FileCheck %s < %t/manifest.json

// CHECK: "strategy": [[STRATEGY:"#tospirv.strategy<.*>"]]
// CHECK: "strategy": [[STRATEGY]]
!matrix = tensor<2048x2048xf32>
#all = affine_map<(i, j) -> (i, j)>
func.func @main(%x: !matrix, %bias: tensor<2048xf32>, %gate: !matrix, %residual: !matrix) -> !matrix {
  %y = linalg.generic {indexing_maps = [#all, affine_map<(i, j) -> (j)>, #all, #all],
                       iterator_types = ["parallel", "parallel"]}
      ins(%x, %bias, %gate : !matrix, tensor<2048xf32>, !matrix) outs(%residual : !matrix) {
  ^bb0(%element: f32, %shift: f32, %factor: f32, %old: f32):
    %shifted = arith.addf %element, %shift : f32
    %new = math.fma %shifted, %factor, %old : f32
    linalg.yield %new : f32
  } -> !matrix
  return %y : !matrix
}
