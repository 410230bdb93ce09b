// Which products are fused with their sums. The op matrix checks the results.

// RUN: tospirv-opt %s --convert-to-spirv | FileCheck %s

// CHECK-LABEL: spirv.func @contraction
// CHECK-NOT: spirv.FMul
// CHECK-COUNT-16: spirv.GL.Fma {{.*}} : vector<4xf32>
// CHECK-NOT: spirv.{{FMul|FAdd|GL.Fma}}
func.func @contraction(%a: vector<4x4xf32>, %b: vector<4x4xf32>, %c: vector<4x4xf32>) -> f32 {
  %r = vector.contract {
      indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>,
                       affine_map<(i, j, k) -> (i, j)>],
      iterator_types = ["parallel", "parallel", "reduction"]}
      %a, %b, %c : vector<4x4xf32>, vector<4x4xf32> into vector<4x4xf32>
  %flat = vector.shape_cast %r : vector<4x4xf32> to vector<16xf32>
  %most = vector.reduction <maxnumf>, %flat : vector<16xf32> into f32
  return %most : f32
}

// CHECK-LABEL: spirv.func @flags
// CHECK-SAME: (%[[A:.*]]: f32, %[[B:.*]]: f32, %[[C:.*]]: f32)
// CHECK: %[[NEGATED:.*]] = spirv.FNegate %[[A]]
// CHECK: %[[FUSED:.*]] = spirv.GL.Fma %[[NEGATED]], %[[B]], %[[C]]
// CHECK: %[[ROUNDED:.*]] = spirv.FMul %[[A]], %[[C]] {no_contraction}
// CHECK: spirv.FAdd %[[FUSED]], %[[ROUNDED]] {no_contraction}
func.func @flags(%a: f32, %b: f32, %c: f32) -> f32 {
  %p = arith.mulf %a, %b fastmath<contract> : f32
  %fused = arith.subf %c, %p fastmath<contract> : f32
  // Both ops need the flag.
  %q = arith.mulf %a, %c : f32
  %sum = arith.addf %fused, %q fastmath<contract> : f32
  return %sum : f32
}
