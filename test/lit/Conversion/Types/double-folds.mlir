// RUN: tospirv-opt %s --convert-to-spirv --cse | FileCheck %s

// Run on a function, the pass cannot add others, and so repeats their code.
// RUN: tospirv-opt %s --pass-pipeline='builtin.module(func.func(convert-to-spirv{filter-dialects=arith,math}))' \
// RUN:   | FileCheck %s --check-prefix=INLINE --implicit-check-not=call --implicit-check-not=arith.addf
// INLINE: spirv.GL.FindUMsb

// Without Float64, an op on f64 that is exactly one on f32 is not emulated.
// doubles.test checks the results.

// One function serves every op of a kind.
// CHECK:     spirv.func @tospirv_f64_{{add|divide}}
// CHECK:     spirv.func @tospirv_f64_{{add|divide}}
// CHECK-NOT: spirv.func @tospirv

// CHECK-LABEL: spirv.func @is_masked
// CHECK-NEXT:    spirv.Constant dense<0xFF800000> : vector<4xf32>
// CHECK-NEXT:    spirv.FOrdEqual
// CHECK-NEXT:    spirv.ReturnValue
func.func @is_masked(%x: vector<4xf32>) -> vector<4xi1> {
  %bound = arith.constant dense<0xFFF0000000000000> : vector<4xf64>
  %wide = arith.extf %x : vector<4xf32> to vector<4xf64>
  %masked = arith.cmpf oeq, %wide, %bound : vector<4xf64>
  return %masked : vector<4xi1>
}

// The nearest f32 is above the constant, and so would pass the test.
// CHECK-LABEL: spirv.func @at_most_a_tenth
// CHECK-NEXT:    spirv.Constant 0.099999994 : f32
// CHECK-NEXT:    spirv.FOrdLessThanEqual
// CHECK-NEXT:    spirv.ReturnValue
func.func @at_most_a_tenth(%x: f32) -> i1 {
  %tenth = arith.constant 0.1 : f64
  %wide = arith.extf %x : f32 to f64
  %small = arith.cmpf ole, %wide, %tenth : f64
  return %small : i1
}

// CHECK-LABEL: spirv.func @chain
// CHECK-NOT:     i32
// CHECK:         spirv.GL.FAbs %arg0 : f32
// CHECK-NOT:     i32
// CHECK:         spirv.FMul {{.*}} : f32
// CHECK-NOT:     i32
// CHECK:         spirv.ReturnValue
func.func @chain(%x: f32, %y: f32, %condition: i1) -> f32 {
  %tenth = arith.constant 0.1 : f64
  %a = arith.extf %x : f32 to f64
  %b = arith.extf %y : f32 to f64
  %size = math.absf %a : f64
  %product = arith.mulf %size, %b : f64
  %chosen = arith.select %condition, %product, %tenth : f64
  %result = arith.truncf %chosen : f64 to f32
  return %result : f32
}

// In f32 the first sum would be rounded, and the quotient inexact on a GPU.
// CHECK-LABEL:   spirv.func @not_exact
// CHECK-COUNT-2:   spirv.FunctionCall @tospirv_f64_add
// CHECK:           spirv.FunctionCall @tospirv_f64_divide
func.func @not_exact(%x: f32, %y: f32) -> (f32, f32) {
  %a = arith.extf %x : f32 to f64
  %b = arith.extf %y : f32 to f64
  %sum = arith.addf %a, %b : f64
  %lost = arith.subf %sum, %a : f64
  %first = arith.truncf %lost : f64 to f32
  %quotient = arith.divf %a, %b : f64
  %second = arith.truncf %quotient : f64 to f32
  return %first, %second : f32, f32
}
