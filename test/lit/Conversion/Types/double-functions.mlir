// RUN: tospirv-opt %s --convert-to-spirv | FileCheck %s --implicit-check-not='{{[ (<x]f64}}'
// RUN: sed 's/^func.func/module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Kernel], []>, #spirv.resource_limits<>>} { &/; s/^}/}}/' %s \
// RUN:   | tospirv-opt --convert-to-spirv | FileCheck %s --implicit-check-not=spirv.GL

// Every math function converts without Float64, whatever instructions its
// formula has. functions.test runs some of them, and the op matrix all.

// CHECK-LABEL: spirv.func @all(%arg0: i32, %arg1: i32)
func.func @all(%v0: f64) -> f64 {
  %v1 = math.absf %v0 : f64
  %v2 = math.acos %v1 : f64
  %v3 = math.acosh %v2 : f64
  %v4 = math.asin %v3 : f64
  %v5 = math.asinh %v4 : f64
  %v6 = math.atan %v5 : f64
  %v7 = math.atanh %v6 : f64
  %v8 = math.cbrt %v7 : f64
  %v9 = math.ceil %v8 : f64
  %v10 = math.cos %v9 : f64
  %v11 = math.cosh %v10 : f64
  %v12 = math.erf %v11 : f64
  %v13 = math.erfc %v12 : f64
  %v14 = math.exp %v13 : f64
  %v15 = math.exp2 %v14 : f64
  %v16 = math.expm1 %v15 : f64
  %v17 = math.floor %v16 : f64
  %v18 = math.log %v17 : f64
  %v19 = math.log10 %v18 : f64
  %v20 = math.log1p %v19 : f64
  %v21 = math.log2 %v20 : f64
  %v22 = math.round %v21 : f64
  %v23 = math.roundeven %v22 : f64
  %v24 = math.rsqrt %v23 : f64
  %v25 = math.sin %v24 : f64
  %v26 = math.sinh %v25 : f64
  %v27 = math.sqrt %v26 : f64
  %v28 = math.tan %v27 : f64
  %v29 = math.tanh %v28 : f64
  %v30 = math.trunc %v29 : f64
  %sine, %cosine = math.sincos %v30 : f64
  %angle = math.atan2 %sine, %cosine : f64
  %power = math.powf %angle, %v0 : f64
  %fast = math.log %power fastmath<fast> : f64
  return %fast : f64
}
