// RUN: split-file %s %t
// DEFINE: %{convert} = tospirv-opt --load-dialect-plugin=%build_dir/lib/ToyPlugin.so --convert-to-spirv
// RUN: %{convert} %t/good.mlir | FileCheck %s
// RUN: %{convert} %t/bad.mlir --verify-diagnostics

//--- good.mlir
// The op goes through both the Narrow and the Wide step.
// CHECK-LABEL: spirv.func @emulated(%arg0: i32, %arg1: i32) -> i32
// CHECK:         %[[SHORT:.*]] = spirv.BitwiseAnd %arg1
// CHECK-NEXT:    spirv.ReturnValue %[[SHORT]]
func.func @emulated(%x: i48) -> i16 {
  %copy = "toy.copy"(%x) : (i48) -> i48
  %shift = arith.constant 32 : i48
  %high = arith.shrui %copy, %shift : i48
  %short = arith.trunci %high : i48 to i16
  return %short : i16
}

//--- bad.mlir
// Its Convert pattern would add the carriers' bits as if they were floats.
func.func @not_emulated(%x: f16) -> f16 {
  // expected-error @+1 {{cannot convert 'toy.twice' to SPIR-V: the target lacks 'f16', and no Emulate pattern of the op's dialect takes it}}
  %twice = "toy.twice"(%x) : (f16) -> f16
  return %twice : f16
}
