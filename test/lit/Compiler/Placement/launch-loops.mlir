// RUN: tospirv-opt %s --tospirv-launch-loops | FileCheck %s

// CHECK-LABEL: func.func @parallel_nest
// CHECK: gpu.launch
// CHECK-NOT: scf.{{for|parallel}}
// CHECK: gpu.terminator
func.func @parallel_nest(%m: memref<40x50xf32>) {
  %one = arith.constant 1.0 : f32
  affine.for %i = 0 to 40 {
    affine.for %j = 0 to 50 {
      affine.store %one, %m[%i, %j] : memref<40x50xf32>
    }
  }
  return
}

// CHECK-LABEL: func.func @recurrence
// CHECK: gpu.launch {{.*}} threads({{.*}}) in (%{{.*}} = %c1{{(_[0-9]+)?}},
// CHECK: scf.for
func.func @recurrence(%m: memref<40xf32>) {
  affine.for %i = 1 to 40 {
    %v = affine.load %m[%i - 1] : memref<40xf32>
    affine.store %v, %m[%i] : memref<40xf32>
  }
  return
}

// CHECK-LABEL: func.func @time_steps
// CHECK: scf.for
// CHECK: gpu.launch
func.func @time_steps(%m: memref<40xf32>, %steps: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c40 = arith.constant 40 : index
  %one = arith.constant 1.0 : f32
  scf.for %t = %c0 to %steps step %c1 {
    scf.parallel (%i) = (%c0) to (%c40) step (%c1) {
      memref.store %one, %m[%i] : memref<40xf32>
    }
  }
  return
}

// CHECK-LABEL: func.func @in_place
// CHECK-NOT: memref.alloc
// CHECK: return
func.func @in_place(%m: memref<4x4xf32>) {
  linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%m : memref<4x4xf32>) outs(%m : memref<4x4xf32>) {
  ^bb0(%v: f32, %o: f32):
    %s = math.exp %v : f32
    linalg.yield %s : f32
  }
  return
}

// CHECK-LABEL: func.func @overwritten_input
// CHECK: memref.alloc
func.func @overwritten_input(%m: memref<4x4xf32>) {
  linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%m : memref<4x4xf32>) outs(%m : memref<4x4xf32>) {
  ^bb0(%v: f32, %o: f32):
    %s = math.exp %v : f32
    linalg.yield %s : f32
  }
  return
}
