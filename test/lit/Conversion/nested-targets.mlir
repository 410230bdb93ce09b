// Without convert-gpu-modules everything is converted in place, each part for its own target.
// RUN: tospirv-opt %s --convert-to-spirv | FileCheck %s --implicit-check-not=gpu.

// CHECK: spirv.func @outer(%{{.*}}: i32) -> i32
func.func @outer(%x: i16) -> i16 {
  return %x : i16
}

// CHECK: spirv.func @inner(%{{.*}}: i16) -> i16
// CHECK: spirv.IMul {{.*}} : i16
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Shader, Int16], []>, #spirv.resource_limits<>>} {
  func.func @inner(%x: i16) -> i16 {
    %y = arith.muli %x, %x : i16
    return %y : i16
  }
}

// CHECK: spirv.module @__spv__kernels
// CHECK: spirv.func @helper(%{{.*}}: f64) -> f64
// CHECK: spirv.FMul {{.*}} : f64
gpu.module @kernels attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Shader, Float64], []>, #spirv.resource_limits<>>} {
  gpu.func @helper(%x: f64) -> f64 {
    %y = arith.mulf %x, %x : f64
    gpu.return %y : f64
  }
}
