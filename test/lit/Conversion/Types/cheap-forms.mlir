// RUN: tospirv-opt %s --convert-to-spirv --cse | FileCheck %s

// Constants and fastmath flags select shorter code. No optional type is needed.

// CHECK-LABEL: spirv.func @relu
// CHECK-NEXT:    %[[ZERO:.*]] = spirv.Constant 0.0
// CHECK-NEXT:    %[[KEEP:.*]] = spirv.FUnordLessThan %[[ZERO]], %arg0
// CHECK-NEXT:    spirv.Select %[[KEEP]], %arg0, %[[ZERO]]
// CHECK-NEXT:    spirv.ReturnValue
func.func @relu(%x: f32) -> f32 {
  %zero = arith.constant 0.0 : f32
  %max = arith.maximumf %x, %zero : f32
  return %max : f32
}

// CHECK-LABEL: spirv.func @flags
// CHECK-NEXT:    spirv.GL.FMax
// CHECK-NEXT:    spirv.GL.Log
// CHECK-NEXT:    spirv.GL.Sin
// CHECK-NEXT:    spirv.FRem
// CHECK-NEXT:    spirv.ReturnValue
func.func @flags(%x: f32, %y: f32) -> f32 {
  %max = arith.maximumf %x, %y fastmath<nnan, nsz> : f32
  %log = math.log %max fastmath<afn, nnan, ninf> : f32
  %sin = math.sin %log fastmath<fast> : f32
  %rest = arith.remf %sin, %y fastmath<afn> : f32
  return %rest : f32
}

// CHECK-LABEL: spirv.func @cube
// CHECK-NEXT:    %[[SQUARE:.*]] = spirv.FMul %arg0, %arg0
// CHECK-NEXT:    spirv.FMul %[[SQUARE]], %arg0
// CHECK-NEXT:    spirv.ReturnValue
func.func @cube(%x: f32) -> f32 {
  %three = arith.constant 3.0 : f32
  %cube = math.powf %x, %three : f32
  return %cube : f32
}

// CHECK-LABEL: spirv.func @rounded_literal
// CHECK-NEXT:    spirv.Constant 1.000000e-01 : f32
// CHECK-NEXT:    spirv.ReturnValue
func.func @rounded_literal() -> f32 {
  %tenth = arith.constant 0.1 : f64
  %single = arith.truncf %tenth : f64 to f32
  return %single : f32
}

// The high halves are never computed.
// CHECK-LABEL: spirv.func @low_half
// CHECK-NEXT:    spirv.IAdd %arg0, %arg1 : i32
// CHECK-NEXT:    spirv.ReturnValue
func.func @low_half(%a: i32, %b: i32) -> i32 {
  %x = arith.extsi %a : i32 to i64
  %y = arith.extui %b : i32 to i64
  %sum = arith.addi %x, %y : i64
  %low = arith.trunci %sum : i64 to i32
  return %low : i32
}
