// Cooperative matrices are loaded from views, and from memory that has wide elements.

// REQUIRES: matrices
// RUN: rm -rf %t && tospirv-opt %s --convert-to-spirv=convert-gpu-modules=true -o %t.mlir
// RUN: FileCheck %s < %t.mlir
// RUN: tospirv-serialize %t.mlir -o %t
// RUN: %python %S/Inputs/run_matrices.py %t/*.spv

!shared = memref<8x24xf16, #gpu.address_space<workgroup>>
!left = memref<8x8xf16, strided<[24, 1], offset: 8>, #gpu.address_space<workgroup>>
!tile = memref<8x8xf16, strided<[16, 1], offset: ?>>
!A = !gpu.mma_matrix<8x8xf16, "AOp">
!B = !gpu.mma_matrix<8x8xf16, "BOp">
!C = !gpu.mma_matrix<8x8xf16, "COp">

module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.6, [Shader, Float16, StorageBuffer16BitAccess, CooperativeMatrixKHR, VulkanMemoryModel],
               [SPV_KHR_cooperative_matrix, SPV_KHR_vulkan_memory_model]>,
    #spirv.resource_limits<subgroup_size = 8>>} {
  gpu.module @kernels {
    // Each workgroup computes eight columns of `%c += %a * %b`.
    // CHECK: CooperativeMatrixLoad {{.*}} !spirv.ptr<vector<4xf16>, Workgroup>
    // CHECK: CooperativeMatrixLoad {{.*}} !spirv.ptr<f16, StorageBuffer>
    gpu.func @main(%a: memref<8x8xf16>, %b: memref<8x16xf16>, %c: memref<8x16xf16>)
        workgroup(%shared: !shared) kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
      %c0 = arith.constant 0 : index
      %c8 = arith.constant 8 : index
      %row = gpu.thread_id x
      %v = vector.load %a[%row, %c0] : memref<8x8xf16>, vector<8xf16>
      vector.store %v, %shared[%row, %c8] : !shared, vector<8xf16>
      gpu.barrier
      %id = gpu.block_id x
      %column = arith.muli %id, %c8 : index
      %left = memref.subview %shared[0, 8] [8, 8] [1, 1] : !shared to !left
      %right = memref.subview %b[0, %column] [8, 8] [1, 1] : memref<8x16xf16> to !tile
      %result = memref.subview %c[0, %column] [8, 8] [1, 1] : memref<8x16xf16> to !tile
      %x = gpu.subgroup_mma_load_matrix %left[%c0, %c0] {leadDimension = 24 : index} : !left -> !A
      %y = gpu.subgroup_mma_load_matrix %right[%c0, %c0] {leadDimension = 16 : index} : !tile -> !B
      %z = gpu.subgroup_mma_load_matrix %result[%c0, %c0] {leadDimension = 16 : index} : !tile -> !C
      %sum = gpu.subgroup_mma_compute %x, %y, %z : !A, !B -> !C
      gpu.subgroup_mma_store_matrix %sum, %result[%c0, %c0] {leadDimension = 16 : index} : !C, !tile
      gpu.return
    }
  }
}
