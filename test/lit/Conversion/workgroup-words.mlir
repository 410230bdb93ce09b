// Narrow values that pass through workgroup memory as words, and a loop that stays rolled.
// Compiler/Emit/products.test checks the results of such kernels.

// RUN: tospirv-opt %s --convert-to-spirv='convert-gpu-modules=true verify-phases' --finish-spirv \
// RUN:   | sed '/^  gpu.module/,$d' | FileCheck %s

!shared = memref<256xf16, #gpu.address_space<workgroup>>

module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.3, [Shader, Float16, Int16, StorageBuffer16BitAccess],
               [SPV_KHR_storage_buffer_storage_class, SPV_KHR_16bit_storage]>,
    #spirv.resource_limits<>>} {
  gpu.module @kernels {
    // The words of a copy are not taken apart.
    // CHECK-LABEL: spirv.func @copy
    // CHECK: spirv.mlir.loop control(DontUnroll)
    // CHECK: spirv.Load "StorageBuffer" {{.*}} : vector<4xi32>
    // CHECK-NOT: spirv.BitwiseOr
    // CHECK: spirv.Store "Workgroup" {{.*}} : vector<4xi32>
    gpu.func @copy(%m: memref<256xf16>) workgroup(%shared: !shared) kernel
        attributes {known_block_size = array<i32: 1, 1, 1>} {
      %c0 = arith.constant 0 : index
      %c8 = arith.constant 8 : index
      %c256 = arith.constant 256 : index
      scf.for %i = %c0 to %c256 step %c8 {
        %v = vector.load %m[%i] : memref<256xf16>, vector<8xf16>
        vector.store %v, %shared[%i] : !shared, vector<8xf16>
      } {tospirv.dont_unroll}
      gpu.return
    }
  }
}
