// With --demote-f64 a program takes and gives f64, but computes in f32, where
// 2^24 + 1 is 2^24.

// DEFINE: %{sums} = tospirv-run %s --input=2x2xf64=16777216,1,0.5,0.25 --input=f64=2
// RUN: %{sums} --target=vulkan-minimal | FileCheck %s --check-prefix=EXACT
// RUN: %{sums} --target=vulkan-minimal --demote-f64 | FileCheck %s --check-prefix=DEMOTED
// RUN: %{sums} --demote-f64 | FileCheck %s --check-prefix=DEMOTED
// EXACT:   2xf64=33554434,1.5
// DEMOTED: 2xf64=33554432,1.5

// RUN: tospirv-run %s --function=mixed --target=vulkan-minimal --demote-f64 \
// RUN:   --input=2xf64=3,-0.5 --input=2xf32=4,2 | FileCheck %s --check-prefix=MIXED
// MIXED: 2xf64=-7.5,-3.25
// MIXED: 2xi64=4613937818241073152,-4620693217682128896

// RUN: tospirv-opt %s --linalg-to-spirv=demote-f64=true \
// RUN:   | FileCheck %s --check-prefix=IR --implicit-check-not=FunctionCall
// IR: spirv.FAdd {{.*}} : f32

func.func @main(%x: tensor<2x2xf64>, %scale: f64) -> tensor<2xf64> {
  %zero = arith.constant dense<0.0> : tensor<2xf64>
  %sums = linalg.reduce { arith.addf } ins(%x : tensor<2x2xf64>) outs(%zero : tensor<2xf64>) dimensions = [1]
  %scales = tensor.splat %scale : tensor<2xf64>
  %scaled = arith.mulf %sums, %scales : tensor<2xf64>
  return %scaled : tensor<2xf64>
}

// A loop, complex numbers, casts, and the bits of an argument.
#id = affine_map<(i) -> (i)>
func.func @mixed(%x: tensor<2xf64>, %y: tensor<2xf32>) -> (tensor<2xf64>, tensor<2xi64>) {
  %reals = tensor.empty() : tensor<2xf64>
  %integers = tensor.empty() : tensor<2xi64>
  %r:2 = linalg.generic {indexing_maps = [#id, #id, #id, #id], iterator_types = ["parallel"]}
      ins(%x, %y : tensor<2xf64>, tensor<2xf32>) outs(%reals, %integers : tensor<2xf64>, tensor<2xi64>) {
  ^bb0(%a: f64, %b: f32, %out0: f64, %out1: i64):
    %wide = arith.extf %b : f32 to f64
    %z = complex.create %a, %wide : complex<f64>
    %square = complex.mul %z, %z : complex<f64>
    %shift = complex.constant [-0.5, 0.0] : complex<f64>
    %moved = complex.add %square, %shift : complex<f64>
    %start = complex.re %moved : complex<f64>
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %one = arith.constant 1.0 : f64
    %i = linalg.index 0 : index
    %end = scf.for %k = %c0 to %i step %c1 iter_args(%sum = %start) -> f64 {
      %next = arith.addf %sum, %one : f64
      scf.yield %next : f64
    }
    %bits = arith.bitcast %a : f64 to i64
    linalg.yield %end, %bits : f64, i64
  } -> (tensor<2xf64>, tensor<2xi64>)
  return %r#0, %r#1 : tensor<2xf64>, tensor<2xi64>
}
