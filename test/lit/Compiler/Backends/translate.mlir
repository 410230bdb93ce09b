// RUN: tospirv-opt %s --pass-pipeline='builtin.module(tospirv.kernel(tospirv-translate))' \
// RUN:   --split-input-file --verify-diagnostics | FileCheck %s --implicit-check-not=gpu.module

// CHECK: tospirv.kernel @kernel attributes {{.*}} workgroup_memory = 256
// CHECK: spirv.module
// CHECK: spirv.EntryPoint "GLCompute" @kernel
tospirv.kernel @kernel attributes {abi = #tospirv.abi<workgroup_size = [64, 1, 1]>} {
  gpu.module @code {
    gpu.func @kernel() workgroup(%tile: memref<64xindex, #gpu.address_space<workgroup>>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [64, 1, 1]>} {
      %i = gpu.thread_id x
      memref.store %i, %tile[%i] : memref<64xindex, #gpu.address_space<workgroup>>
      gpu.return
    }
  }
}

// -----

// expected-error @below {{the kernel uses 32768 bytes of workgroup memory, but the target has 16384}}
tospirv.kernel @kernel attributes {abi = #tospirv.abi<workgroup_size = [64, 1, 1]>} {
  gpu.module @code {
    gpu.func @kernel() workgroup(%tile: memref<8192xindex, #gpu.address_space<workgroup>>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [64, 1, 1]>} {
      %i = gpu.thread_id x
      memref.store %i, %tile[%i] : memref<8192xindex, #gpu.address_space<workgroup>>
      gpu.return
    }
  }
}

// -----

// expected-error @below {{the passes of the back end 'vulkan' must leave one spirv.module with one entry point}}
tospirv.kernel @kernel attributes {abi = #tospirv.abi<workgroup_size = [64, 1, 1]>} {
^bb0:
}
