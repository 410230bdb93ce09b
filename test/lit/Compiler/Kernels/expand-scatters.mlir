// RUN: tospirv-opt %s --tospirv-expand-scatters | FileCheck %s

// CHECK-LABEL: @unique
// CHECK:         %[[KEYS:.*]] = linalg.generic {{.*}} ins(%arg2, %arg3
// CHECK:           tospirv.checked {{.*}} out of bounds in dimension 0
// CHECK:           tospirv.checked {{.*}} out of bounds in dimension 2
// CHECK:         %[[COPY:.*]] = memref.alloc
// CHECK:         materialize_in_destination %arg0 in writable %[[COPY]]
// CHECK:         tospirv.update %arg1 into %[[COPY]][%[[KEYS]]] dims = [0, 2] :
// CHECK-NOT:     tospirv.update
// CHECK:         tospirv.as_tensor %[[COPY]]
func.func @unique(%dest: tensor<90x6x30xf32>, %updates: tensor<200x6xf32>, %i: tensor<200xi64>, %j: tensor<200xi8>) -> tensor<90x6x30xf32> {
  %r = tospirv.scatter unique %updates into %dest[%i, %j] dims = [0, 2] : tensor<200x6xf32> into tensor<90x6x30xf32>[tensor<200xi64>, tensor<200xi8>] {
  ^bb0(%old: f32, %update: f32):
    tospirv.yield %update : f32
  }
  return %r : tensor<90x6x30xf32>
}

// CHECK-LABEL: @few
// CHECK:         tospirv.update {{.*}} lanes %c1
func.func @few(%dest: tensor<9000xf32>, %updates: tensor<20xf32>, %i: tensor<20xi32>) -> tensor<9000xf32> {
  %r = tospirv.scatter %updates into %dest[%i] dims = [0] : tensor<20xf32> into tensor<9000xf32>[tensor<20xi32>] {
  ^bb0(%old: f32, %update: f32):
    tospirv.yield %update : f32
  }
  return %r : tensor<9000xf32>
}

// CHECK-LABEL: @overwrite
// CHECK:         tospirv.update {{.*}}atomic{{.*}} into memref<9000xi32>
// CHECK:         tospirv.update {{.*}}atomic{{.*}} into memref<9000xi32>
// CHECK:         tospirv.update %arg1 {{.*}} dims = [0] : tensor<200xf32>
func.func @overwrite(%dest: tensor<9000xf32>, %updates: tensor<200xf32>, %i: tensor<200xi32>) -> tensor<9000xf32> {
  %r = tospirv.scatter %updates into %dest[%i] dims = [0] : tensor<200xf32> into tensor<9000xf32>[tensor<200xi32>] {
  ^bb0(%old: f32, %update: f32):
    tospirv.yield %update : f32
  }
  return %r : tensor<9000xf32>
}

// CHECK-LABEL: @dynamic_count
// CHECK:         scf.if
// CHECK:           tospirv.update {{.*}} dims = [0, 1] lanes
// CHECK:           linalg.generic {{.*}}"reduction"
// CHECK:         else
// CHECK:           tospirv.update {{.*}}atomic
func.func @dynamic_count(%dest: tensor<?xi32>, %i: tensor<?xi32>) -> tensor<?xi32> {
  %one = arith.constant 1 : i32
  %r = tospirv.scatter %i into %dest[%i] dims = [0] : tensor<?xi32> into tensor<?xi32>[tensor<?xi32>] {
  ^bb0(%old: i32, %update: i32):
    %count = arith.addi %old, %one : i32
    tospirv.yield %count : i32
  }
  return %r : tensor<?xi32>
}

// Long runs of a sum are cut, and their carries applied last.
// CHECK-LABEL: @sum
// CHECK:         tospirv.sort
// CHECK:         tospirv.update %arg1 {{.*}} order{{.*}} {runs} {{.*}} into memref<9000xf32>
// CHECK:         tospirv.update %arg1 {{.*}} order{{.*}} {runs} {{.*}} into memref<4xf32>
// CHECK:         tospirv.update {{.*}} {runs} : tensor<4xf32> into memref<9000xf32>
func.func @sum(%dest: tensor<9000xf32>, %updates: tensor<200xf32>, %i: tensor<200xi32>) -> tensor<9000xf32> {
  %r = tospirv.scatter %updates into %dest[%i] dims = [0] : tensor<200xf32> into tensor<9000xf32>[tensor<200xi32>] {
  ^bb0(%old: f32, %update: f32):
    %sum = arith.addf %old, %update : f32
    tospirv.yield %sum : f32
  }
  return %r : tensor<9000xf32>
}

// Those of any other region are not, and may be too long for the driver.
// CHECK-LABEL: @ordered
// CHECK:         tospirv.sort
// CHECK:         scf.for
// CHECK:           tospirv.update %arg1 {{.*}} {runs}
// CHECK-NOT:     tospirv.update
func.func @ordered(%dest: tensor<9xf32>, %updates: tensor<99000xf32>, %i: tensor<99000xi32>) -> tensor<9xf32> {
  %r = tospirv.scatter %updates into %dest[%i] dims = [0] : tensor<99000xf32> into tensor<9xf32>[tensor<99000xi32>] {
  ^bb0(%old: f32, %update: f32):
    %difference = arith.subf %update, %old : f32
    tospirv.yield %difference : f32
  }
  return %r : tensor<9xf32>
}
