// Across a barrier, a buffer is coherent only if it is both read and written. Asking its length is neither,
// and the second variable through which that is asked is no alias.
// RUN: tospirv-opt %s --convert-to-spirv --finish-spirv | FileCheck %s --implicit-check-not=coherent --implicit-check-not=aliased

// CHECK: spirv.GlobalVariable @shift_arg_2 {{.*}}coherent
// CHECK: OpArrayLength
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>} {
  gpu.module @kernels {
    gpu.func @shift(%in: memref<?xf32>, %out: memref<?xf32>, %both: memref<64xf32>) kernel
        attributes {known_block_size = array<i32: 64, 1, 1>} {
      %c0 = arith.constant 0 : index
      %id = gpu.thread_id x
      %in_size = memref.dim %in, %c0 : memref<?xf32>
      %out_size = memref.dim %out, %c0 : memref<?xf32>
      %from = arith.remui %id, %in_size : index
      %to = arith.remui %id, %out_size : index
      %x = memref.load %in[%from] : memref<?xf32>
      memref.store %x, %both[%id] : memref<64xf32>
      gpu.barrier
      %y = memref.load %both[%c0] : memref<64xf32>
      memref.store %y, %out[%to] : memref<?xf32>
      gpu.return
    }
  }
}
