// MLIR stores a tf32 in three bytes, and the device in four.
// RUN: tospirv-run %s --input=index=2 | FileCheck %s

// CHECK: f32=-3.5{{$}}
// CHECK: f32=1.25{{$}}
memref.global "private" constant @splat : memref<3xtf32> = dense<1.25>

func.func @main(%i: index) -> (f32, f32) {
  %list = arith.constant dense<[1.0, 2.0, -3.5]> : tensor<3xtf32>
  %splat = memref.get_global @splat : memref<3xtf32>
  %a = tensor.extract %list[%i] : tensor<3xtf32>
  %b = memref.load %splat[%i] : memref<3xtf32>
  %wide_a = arith.extf %a : tf32 to f32
  %wide_b = arith.extf %b : tf32 to f32
  return %wide_a, %wide_b : f32, f32
}
