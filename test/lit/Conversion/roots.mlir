// DEFINE: %{run} = tospirv-opt %s --mlir-print-local-scope
// RUN: %{run} --convert-to-spirv=convert-gpu-modules=true | FileCheck %s --check-prefixes=CHECK,BESIDE
// RUN: %{run} --convert-to-spirv='convert-gpu-modules=true nest-in-gpu-module=true' | FileCheck %s --check-prefixes=CHECK,NESTED
// RUN: %{run} --pass-pipeline='builtin.module(gpu.module(convert-to-spirv{convert-gpu-modules=true nest-in-gpu-module=true},finish-spirv))' | FileCheck %s --check-prefixes=CHECK,NESTED
// RUN: %{run} --convert-to-spirv='convert-gpu-modules=true filter-dialects=arith' | FileCheck %s --check-prefix=FILTER
// RUN: %{run} --convert-to-spirv='convert-gpu-modules=true filter-dialects=gpu,arith' | FileCheck %s --check-prefix=FILTER
// RUN: %{run} --convert-to-spirv='convert-gpu-modules=true filter-dialects=gpu,arith,memref,vector' | FileCheck %s --check-prefixes=CHECK,BESIDE
// RUN: not %{run} --pass-pipeline='builtin.module(gpu.module(convert-to-spirv{convert-gpu-modules=true}))' 2>&1 | FileCheck %s --check-prefix=ANCHOR
// RUN: not %{run} --convert-to-spirv 2>&1 | FileCheck %s --check-prefix=HOST
// The output suits the stock finishing passes too.
// RUN: %{run} --convert-to-spirv=convert-gpu-modules=true | mlir-opt --spirv-lower-abi-attrs --spirv-update-vce | FileCheck %s --check-prefix=STOCK

// ANCHOR: error: convert-to-spirv cannot put a module beside the op that it runs on
// HOST: error: cannot convert 'gpu.launch_func' to SPIR-V: a launch is host code
// STOCK-COUNT-2: spirv.EntryPoint "GLCompute" @square
// FILTER: gpu.module @__spv__wide
// FILTER: spirv.IMul
// FILTER: gpu.module @wide
// FILTER: arith.muli

module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  // Each module has its own target, and only this one has Int64.
  // NESTED: gpu.module @wide
  // CHECK: spirv.module @__spv__wide
  // CHECK: spirv.IMul {{.*}} : i64
  // BESIDE: gpu.module @wide
  // CHECK: arith.muli
  gpu.module @wide [#spirv.target_env<#spirv.vce<v1.3, [Shader, Int64], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>] {
    gpu.func @square(%m: memref<i64>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
      %x = memref.load %m[] : memref<i64>
      %y = arith.muli %x, %x : i64
      memref.store %y, %m[] : memref<i64>
      gpu.return
    }
  }

  // NESTED: gpu.module @narrow
  // CHECK: spirv.module @__spv__narrow
  // CHECK-NOT: i64
  // BESIDE: gpu.module @narrow
  // CHECK: gpu.func @square
  gpu.module @narrow {
    gpu.func @square(%m: memref<i64>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
      %x = memref.load %m[] : memref<i64>
      %y = arith.muli %x, %x : i64
      memref.store %y, %m[] : memref<i64>
      gpu.return
    }
  }

  // CHECK: func.func @host
  // CHECK: gpu.launch_func @wide::@square
  func.func @host(%m: memref<i64>, %n: index) {
    gpu.launch_func @wide::@square blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%m : memref<i64>)
    return
  }
}
