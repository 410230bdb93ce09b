// Vectors that are a whole step apart do not overlap, so the loop is parallel.
// RUN: tospirv-opt %s --linalg-to-spirv | FileCheck %s
// RUN: %check_program %s
// CHECK: workgroup_size = [64, 1, 1]

// INPUT: 3x64xf32 ints 1 9
func.func @main(%a: memref<3x64xf32>) {
  affine.for %row = 0 to 3 {
    affine.for %i = 0 to 64 step 4 {
      %v = affine.vector_load %a[%row, %i] : memref<3x64xf32>, vector<4xf32>
      %w = arith.addf %v, %v : vector<4xf32>
      affine.vector_store %w, %a[%row, %i] : memref<3x64xf32>, vector<4xf32>
    }
  }
  return
}
