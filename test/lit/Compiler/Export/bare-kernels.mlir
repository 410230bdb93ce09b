// A kernel that nothing launches keeps its name and the order of its arguments.
// RUN: rm -rf %t && tospirv-compile %s -o %t
// RUN: spirv-val --target-env vulkan1.1 %t/kernel_0.spv
// RUN: spirv-dis %t/kernel_0.spv | FileCheck %s --check-prefix=SPIRV
// RUN: %python -m json.tool --compact --sort-keys %t/manifest.json | FileCheck %s

// SPIRV: OpEntryPoint GLCompute {{.*}} "scale"
// SPIRV: LocalSize 32 1 1
// CHECK: "bindings":[{"access":"read"},{"access":"read"},{"access":"write"}]
// CHECK-SAME: "entry_point":"scale"
// CHECK-SAME: "name":"scale"
// CHECK-SAME: "push_constants":["i32","index"]
gpu.module @scale {
  gpu.func @scale(%unused: memref<4xi32>, %from: memref<?xf32>, %factor: f32,
                  %to: memref<?xf32>, %count: index)
      kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    %i = gpu.global_id x
    %inside = arith.cmpi ult, %i, %count : index
    scf.if %inside {
      %x = memref.load %from[%i] : memref<?xf32>
      %y = arith.mulf %x, %factor : f32
      memref.store %y, %to[%i] : memref<?xf32>
    }
    gpu.return
  }
}
