// RUN: tospirv-opt %s --tospirv-finish-inlining | FileCheck %s

// CHECK-LABEL: func.func @call_in_launch
// CHECK: gpu.launch
// CHECK-NEXT: %[[X:.*]] = memref.load
// CHECK-NEXT: %[[SQUARE:.*]] = arith.mulf %[[X]], %[[X]]
// CHECK-NEXT: %[[FOURTH:.*]] = arith.mulf %[[SQUARE]], %[[SQUARE]]
// CHECK-NEXT: memref.store %[[FOURTH]]
func.func @call_in_launch(%m: memref<f32>, %n: index) {
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n)
             threads(%tx, %ty, %tz) in (%sx = %n, %sy = %n, %sz = %n) {
    %x = memref.load %m[] : memref<f32>
    %y = func.call @fourth_power(%x) : (f32) -> f32
    memref.store %y, %m[] : memref<f32>
    gpu.terminator
  }
  return
}

func.func private @fourth_power(%x: f32) -> f32 {
  %square = call @square(%x) : (f32) -> f32
  %fourth = call @square(%square) : (f32) -> f32
  return %fourth : f32
}

func.func private @square(%x: f32) -> f32 attributes {no_inline} {
  %square = arith.mulf %x, %x : f32
  return %square : f32
}

// Recursion is left for tospirv-prepare-input to refuse.
// CHECK-LABEL: func.func @recursive
// CHECK-NEXT: call @recursive
// CHECK-NEXT: return
func.func @recursive() {
  call @recursive() : () -> ()
  return
}
