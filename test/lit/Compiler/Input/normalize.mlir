// RUN: tospirv-opt %s --tospirv-normalize | FileCheck %s

// CHECK-LABEL: func.func @shared_output
// CHECK: iterator_types = ["parallel", "reduction"]
func.func @shared_output(%x: tensor<4x5xf32>, %y: tensor<4xf32>) -> tensor<4xf32> {
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%x : tensor<4x5xf32>) outs(%y : tensor<4xf32>) {
  ^bb0(%v: f32, %o: f32):
    linalg.yield %v : f32
  } -> tensor<4xf32>
  return %r : tensor<4xf32>
}

// CHECK-LABEL: func.func @strategy_is_kept
// CHECK: linalg.generic {{.*}}tospirv.strategy = #tospirv.strategy<tile = [2]>
func.func @strategy_is_kept(%x: tensor<4xf32>) -> tensor<4xf32> {
  %r = linalg.exp {tospirv.strategy = #tospirv.strategy<tile = [2]>}
      ins(%x : tensor<4xf32>)
      outs(%x : tensor<4xf32>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}

// CHECK-LABEL: func.func @index_dialect
// CHECK: arith.muli
// CHECK: arith.cmpi sge
func.func @index_dialect(%a: index, %b: index) -> i1 {
  %p = index.mul %a, %b
  %r = index.cmp sge(%p, %b)
  return %r : i1
}

// CHECK-LABEL: func.func @tensor_is_a_snapshot
// CHECK: %[[COPY:.*]] = memref.alloc
// CHECK: materialize_in_destination {{.*}} %[[COPY]]
// CHECK: %[[TENSOR:.*]] = tospirv.as_tensor %[[COPY]]
// CHECK: return %[[TENSOR]]
func.func @tensor_is_a_snapshot(%m: memref<4xf32>) -> tensor<4xf32> {
  %r = bufferization.to_tensor %m : memref<4xf32> to tensor<4xf32>
  return %r : tensor<4xf32>
}
