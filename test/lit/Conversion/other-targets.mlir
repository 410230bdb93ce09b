// RUN: split-file %s %t
// RUN: tospirv-opt %t/opencl.mlir --convert-to-spirv=convert-gpu-modules=true --finish-spirv | FileCheck %s --check-prefix=OPENCL
// RUN: tospirv-opt %t/matrix.mlir --convert-to-spirv=convert-gpu-modules=true | FileCheck %s --check-prefix=MATRIX

//--- opencl.mlir
// OPENCL: spirv.module @__spv__kernels Physical32 OpenCL requires
// OPENCL: spirv.func @scale(%{{.*}}: !spirv.ptr<f32, CrossWorkgroup>, %{{.*}}: f32)
// OPENCL: spirv.EntryPoint "Kernel" @scale
gpu.module @kernels [#spirv.target_env<#spirv.vce<v1.0, [Kernel, Addresses], []>, #spirv.resource_limits<>>] {
  gpu.func @scale(%m: memref<?xf32>, %by: f32) kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
    %id = gpu.thread_id x
    %last = index.constant 5
    %i = index.minu %id, %last
    %x = memref.load %m[%i] : memref<?xf32>
    %y = arith.mulf %x, %by : f32
    memref.store %y, %m[%i] : memref<?xf32>
    gpu.return
  }
}

//--- matrix.mlir
// MATRIX: spirv.KHR.CooperativeMatrixLoad
// MATRIX: spirv.KHR.CooperativeMatrixStore
gpu.module @kernels [#spirv.target_env<#spirv.vce<v1.6, [Shader, CooperativeMatrixKHR, Float16, StorageBuffer16BitAccess], [SPV_KHR_storage_buffer_storage_class, SPV_KHR_16bit_storage, SPV_KHR_cooperative_matrix]>, #spirv.resource_limits<>>] {
  gpu.func @copy(%m: memref<32x32xf16>, %i: index, %j: index) kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    %tile = gpu.subgroup_mma_load_matrix %m[%i, %j] {leadDimension = 32 : index} : memref<32x32xf16> -> !gpu.mma_matrix<16x16xf16, "COp">
    gpu.subgroup_mma_store_matrix %tile, %m[%j, %i] {leadDimension = 32 : index} : !gpu.mma_matrix<16x16xf16, "COp">, memref<32x32xf16>
    gpu.return
  }
}
