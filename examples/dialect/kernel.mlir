// A kernel on wide vectors of a type that its target lacks.
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @kernels {
    gpu.func @lighten(%image: memref<512xf16>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [64, 1, 1]>} {
      %eight = arith.constant 8 : index
      %half = arith.constant dense<0.5> : vector<8xf16>
      %id = gpu.global_id x
      %start = arith.muli %id, %eight : index
      %old = vector.load %image[%start] : memref<512xf16>, vector<8xf16>
      %light = color.screen %old, %old : vector<8xf16>
      %new = color.mix %old, %light, %half : vector<8xf16>
      vector.store %new, %image[%start] : memref<512xf16>, vector<8xf16>
      gpu.return
    }
  }
}
