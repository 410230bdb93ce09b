// A dialect from outside the project, in our tool and in stock mlir-opt.
// DEFINE: %{toy} = --load-dialect-plugin=%build_dir/lib/ToyPlugin.so
// DEFINE: %{pipeline} = --pass-pipeline='builtin.module(convert-to-spirv)'
// DEFINE: %{check} = FileCheck %s --implicit-check-not=toy. --implicit-check-not=math. --implicit-check-not=arith.
// RUN: split-file %s %t
// RUN: tospirv-opt %{toy} %{pipeline} %t/good.mlir | %{check}
// RUN: mlir-opt %{toy} --load-dialect-plugin=%plugin %{pipeline} %t/good.mlir | %{check}
// RUN: mlir-opt %{toy} --load-pass-plugin=%plugin %{pipeline} %t/good.mlir | %{check}
// RUN: tospirv-opt %{toy} %{pipeline} %t/bad.mlir --split-input-file --verify-diagnostics
// RUN: tospirv-opt %{toy} --pass-pipeline='builtin.module(toy-gather)' %t/gather.mlir | FileCheck %s --check-prefix=GATHER

//--- good.mlir
// An elementwise op gets wide vectors for free.
// CHECK-LABEL: spirv.func @wide
// CHECK-COUNT-4: spirv.FAdd {{.*}} : vector<3xf32>
func.func @wide(%x: vector<2x6xf32>) -> vector<2x6xf32> {
  %y = "toy.twice"(%x) : (vector<2x6xf32>) -> vector<2x6xf32>
  return %y : vector<2x6xf32>
}

// An op that expands gets the types that the target lacks for free.
// CHECK-LABEL: spirv.func @narrow(%{{.*}}: i32) -> i32
// CHECK: spirv.FMul
func.func @narrow(%x: f16) -> f16 {
  %y = "toy.erf"(%x) : (f16) -> f16
  return %y : f16
}

//--- bad.mlir
func.func @explained(%x: i32) -> i32 {
  // expected-error@+1 {{cannot convert 'toy.stuck' to SPIR-V: toys take floats}}
  %y = "toy.stuck"(%x) : (i32) -> i32
  return %y : i32
}

// -----

func.func @unexplained(%x: f32) -> f32 {
  // expected-error@+1 {{its dialect has no pattern for the op on 'f32'; lower it to other ops first}}
  %y = "toy.stuck"(%x) : (f32) -> f32
  return %y : f32
}

// -----

func.func @endless(%x: f32) -> f32 {
  %y = "toy.erf"(%x) : (f32) -> f32
  // expected-error@+1 {{cannot convert 'toy.endless' to SPIR-V: rewriting does not end in the Expand phase}}
  %z = "toy.endless"(%y) : (f32) -> f32
  return %z : f32
}

// -----

func.func @endless_rounds(%x: f32) -> f32 {
  %y = "toy.twice"(%x) : (f32) -> f32
  // expected-error@+1 {{cannot convert 'toy.restless' to SPIR-V: rewriting does not end in the Flatten phase}}
  %z = "toy.restless"(%y) : (f32) -> f32
  return %z : f32
}

// -----

// expected-error@+1 {{cannot convert 'builtin.module' to SPIR-V: rewriting does not end in the Flatten phase}}
module attributes {toy.changed} {}

//--- gather.mlir
// GATHER: spirv.func @gather
// GATHER: spirv.FAdd
// GATHER: spirv.FMul
// GATHER: spirv.ReturnValue
func.func @gather(%x: f32) -> f32 {
  %y = "toy.twice"(%x) : (f32) -> f32
  %z = arith.mulf %x, %y : f32
  return %z : f32
}
