// A hand-written kernel, for the passes rather than the Linalg compiler.
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @kernels {
    gpu.func @square(%values: memref<256xf32>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [64, 1, 1]>} {
      %i = gpu.global_id x
      %value = memref.load %values[%i] : memref<256xf32>
      %square = arith.mulf %value, %value : f32
      memref.store %square, %values[%i] : memref<256xf32>
      gpu.return
    }
  }
}
