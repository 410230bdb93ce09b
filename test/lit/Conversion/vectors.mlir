// RUN: split-file %s %t
// RUN: tospirv-opt %t/wide.mlir --convert-to-spirv | FileCheck %s
// RUN: not tospirv-opt %t/wide.mlir --convert-to-spirv=run-signature-conversion=false 2>&1 | FileCheck %s --check-prefix=SIGNATURE
// RUN: not tospirv-opt %t/wide.mlir --convert-to-spirv=run-vector-unrolling=false 2>&1 | FileCheck %s --check-prefix=BODY
// RUN: tospirv-opt %t/native.mlir --convert-to-spirv | FileCheck %s --check-prefix=NATIVE
// RUN: tospirv-opt %t/native.mlir --convert-to-spirv=run-signature-conversion=false | FileCheck %s --check-prefix=NATIVE
// RUN: tospirv-opt %t/native.mlir --convert-to-spirv=run-vector-unrolling=false | FileCheck %s --check-prefix=NATIVE

//--- wide.mlir
// SIGNATURE: error: cannot convert 'func.func' to SPIR-V: 'vector<2x3xi32>' was not cut to native vectors
// BODY: error: cannot convert 'arith.addf' to SPIR-V: 'vector<8xf32>' was not cut to native vectors

// CHECK-LABEL: spirv.func @eight
// CHECK-SAME: (%[[A:.*]]: vector<4xf32>, %[[B:.*]]: vector<4xf32>, %{{.*}}: i32 {my.note}) -> !spirv.struct<(vector<4xf32>, vector<4xf32>)>
// CHECK-NEXT: %[[X:.*]] = spirv.FAdd %[[A]], %[[A]]
// CHECK-NEXT: %[[Y:.*]] = spirv.FAdd %[[B]], %[[B]]
// CHECK-NEXT: spirv.CompositeConstruct %[[X]], %[[Y]]
func.func @eight(%a: vector<8xf32>, %n: i32 {my.note}) -> vector<8xf32> {
  %r = arith.addf %a, %a : vector<8xf32>
  return %r : vector<8xf32>
}

// A piece that stays intact costs no instruction.
// CHECK-LABEL: spirv.func @row
// CHECK-SAME: (%{{[^:]*}}: vector<3xi32>, %[[ROW:.*]]: vector<3xi32>)
// CHECK-NEXT: spirv.ReturnValue %[[ROW]]
func.func @row(%a: vector<2x3xi32>) -> vector<3xi32> {
  %r = vector.extract %a[1] : vector<3xi32> from vector<2x3xi32>
  return %r : vector<3xi32>
}

// CHECK: spirv.func @declared(vector<3xf32>, vector<3xf32>)
func.func private @declared(vector<6xf32>)

//--- native.mlir
// NATIVE-LABEL: spirv.func @shuffle
// NATIVE-NEXT: spirv.VectorShuffle
func.func @shuffle(%a: vector<4xf32>, %b: vector<2xf32>) -> vector<3xf32> {
  %r = vector.shuffle %a, %b [5, 0, 2] : vector<4xf32>, vector<2xf32>
  return %r : vector<3xf32>
}

// NATIVE-LABEL: spirv.func @dot
// NATIVE: spirv.Dot
func.func @dot(%a: vector<4xf32>, %b: vector<4xf32>) -> f32 {
  %p = arith.mulf %a, %b : vector<4xf32>
  %r = vector.reduction <add>, %p fastmath<reassoc> : vector<4xf32> into f32
  return %r : f32
}

// NATIVE-LABEL: spirv.func @one(%{{.*}}: f32) -> f32
// NATIVE-NEXT: spirv.FMul
func.func @one(%a: vector<1xf32>) -> vector<1xf32> {
  %r = arith.mulf %a, %a : vector<1xf32>
  return %r : vector<1xf32>
}
