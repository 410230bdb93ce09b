// RUN: split-file %s %t
// RUN: tospirv-opt %t/widths.mlir --convert-to-spirv | FileCheck %s --check-prefixes=VULKAN32,OPENCL64 --implicit-check-not=tospirv
// RUN: tospirv-opt %t/widths.mlir --convert-to-spirv=index-bitwidth=32 | FileCheck %s --check-prefixes=VULKAN32,OPENCL32
// RUN: tospirv-opt %t/widths.mlir --convert-to-spirv=index-bitwidth=64 | FileCheck %s --check-prefixes=VULKAN64,OPENCL64 --implicit-check-not=tospirv
// RUN: not tospirv-opt %t/widths.mlir --convert-to-spirv=index-bitwidth=16 2>&1 | FileCheck %s --check-prefix=OPTION
// RUN: tospirv-opt %t/no-int64.mlir --convert-to-spirv=index-bitwidth=64 --verify-diagnostics

// OPTION: error: index-bitwidth must be 32 or 64, not 16

//--- widths.mlir
// Each root has a width of its own.
// VULKAN32: spirv.func @shader(%{{.*}}: i32) -> i32
// VULKAN64: spirv.func @shader(%{{.*}}: i64) -> i64
gpu.module @vulkan [#spirv.target_env<#spirv.vce<v1.3, [Shader, Int64], []>, #spirv.resource_limits<>>] {
  func.func @shader(%i: index) -> index {
    return %i : index
  }
}
// OPENCL32: spirv.module @{{.*}}opencl Physical32 OpenCL
// OPENCL32: spirv.func @kernel(%{{.*}}: i32) -> i32
// OPENCL64: spirv.module @{{.*}}opencl Physical64 OpenCL
// OPENCL64: spirv.func @kernel(%{{.*}}: i64) -> i64
gpu.module @opencl [#spirv.target_env<#spirv.vce<v1.0, [Kernel, Addresses, Int64], []>, #spirv.resource_limits<>>] {
  func.func @kernel(%i: index) -> index {
    return %i : index
  }
}

//--- no-int64.mlir
// expected-error@+1 {{an index of 64 bits needs the capability Int64, which the target lacks}}
func.func @next(%i: index) -> index {
  return %i : index
}
