// RUN: tospirv-opt %s --tospirv-demote-f64 | FileCheck %s

// CHECK: gpu.func @main(%[[ARRAY:.*]]: memref<f64>, %[[Y:.*]]: f32,
tospirv.kernel @demoted {
  gpu.module @code {
    gpu.func @main(%array: memref<f64>, %y: f32, %bits: memref<i64>) kernel {
      // CHECK: %[[X:.*]] = memref.load %[[ARRAY]][] : memref<f64>
      %x = memref.load %array[] : memref<f64>
      // CHECK-NEXT: %[[HALF:.*]] = arith.constant 5.000000e-01 : f32
      %half = arith.constant 0.5 : f64
      // CHECK-NEXT: %[[SINGLE:.*]] = arith.truncf %[[X]] : f64 to f32
      // CHECK-NEXT: %[[PRODUCT:.*]] = arith.mulf %[[SINGLE]], %[[HALF]] : f32
      %product = arith.mulf %x, %half : f64
      // The program's own extension has nothing left to do.
      // CHECK-NEXT: %[[SUM:.*]] = arith.addf %[[PRODUCT]], %[[Y]] : f32
      %wide = arith.extf %y : f32 to f64
      %sum = arith.addf %product, %wide : f64
      // CHECK-NEXT: %[[DOUBLE:.*]] = arith.extf %[[SUM]] : f32 to f64
      // CHECK-NEXT: memref.store %[[DOUBLE]], %[[ARRAY]][]
      memref.store %sum, %array[] : memref<f64>
      // An op that looks at bits gets those that were loaded.
      // CHECK-NEXT: arith.bitcast %[[X]] : f64 to i64
      %integer = arith.bitcast %x : f64 to i64
      memref.store %integer, %bits[] : memref<i64>
      gpu.return
    }
  }
}
