// RUN: tospirv-opt %s --tospirv-plan-attention | FileCheck %s

!queries = tensor<2x4x?x64xf32>
!keys = tensor<2x1x?x64xf32>
!square = tensor<4096x64xf32>

module attributes {tospirv.target = #tospirv.target<
    {subgroup_size = 32, quirks = {max_loop_iterations = 0},
     capabilities = ["Shader", "GroupNonUniform", "GroupNonUniformShuffle"]},
    index_bitwidth = 32>} {

// The host chooses by the number of rows, and then by that of the keys.
// CHECK-LABEL: func.func @dynamic
// CHECK: scf.if
// CHECK:   tospirv.attention %arg0, %arg1, %arg1 :
// CHECK: } else {
// CHECK:   scf.if
// CHECK:     tospirv.attention {{.*}} {few_rows, parts = 128 : i32} {{.*}} -> tensor<2x4x?x128x68xf32>
// CHECK:     tospirv.combine
// CHECK:   } else {
// CHECK:     tospirv.attention {{.*}} {few_rows}
func.func @dynamic(%q: !queries, %k: !keys) -> !queries {
  %r = tospirv.attention %q, %k, %k : !queries, !keys, !keys -> !queries {
  ^bb0(%product: f32, %query: i32, %key: i32):
    tospirv.yield %product : f32
  }
  return %r : !queries
}

// CHECK-LABEL: func.func @skips
// CHECK: %[[BOUND:.*]] = linalg.generic {{.*}} ["reduction", "reduction"]
// CHECK: tospirv.attention %arg0, %arg0, %arg0 bound(%[[BOUND]] : tensor<f32>) :
func.func @skips(%x: !square, %hidden: f32) -> !square {
  %r = tospirv.attention %x, %x, %x : !square, !square, !square -> !square {
  ^bb0(%product: f32, %query: i32, %key: i32):
    %is_seen = arith.cmpi sle, %key, %query : i32
    %score = arith.select %is_seen, %product, %hidden : f32
    tospirv.yield %score : f32
  }
  return %r : !square
}

// The ends of a range of products say nothing of their sines.
// CHECK-LABEL: func.func @not_monotonic
// CHECK: tospirv.attention %arg0, %arg0, %arg0 :
func.func @not_monotonic(%x: !square, %hidden: f32) -> !square {
  %r = tospirv.attention %x, %x, %x : !square, !square, !square -> !square {
  ^bb0(%product: f32, %query: i32, %key: i32):
    %is_seen = arith.cmpi sle, %key, %query : i32
    %sine = math.sin %product : f32
    %score = arith.select %is_seen, %sine, %hidden : f32
    tospirv.yield %score : f32
  }
  return %r : !square
}

}
