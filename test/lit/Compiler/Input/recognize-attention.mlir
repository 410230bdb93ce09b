// RUN: split-file %s %t
// DEFINE: %{recognize} = tospirv-opt --tospirv-decompose --tospirv-check-shapes \
// DEFINE:   --tospirv-normalize --tospirv-cleanup --tospirv-recognize-attention
// RUN: %{recognize} %t/grouped.mlir | FileCheck %s

// Each of these is left alone: a softmax over the queries, sums that do not
// start from 0, and f64.
// DEFINE: %{misses} = %t/grouped.mlir | %{recognize} | FileCheck %s --check-prefix=MISS
// RUN: sed 's/dimension(3)/dimension(2)/' %{misses}
// RUN: sed 's/%%zero = arith.constant 0.0/%%zero = arith.constant 1.0/' %{misses}
// RUN: sed 's/f32/f64/g; s/0xFF800000/-1.0/' %{misses}
// MISS-NOT: tospirv.attention

// The batch is found through the sizes' arithmetic, and the heads are split into
// 2 keys with 3 queries each. The mask is computed from the positions.
// CHECK-NOT: math.exp
// CHECK: tospirv.attention %{{[^ ]*}}, %{{[^ ]*}}, %{{[^ ]*}} :
// CHECK-SAME: tensor<?x2x3x5x8xf32>, tensor<?x2x1x5x8xf32>, tensor<?x2x1x5x8xf32> -> tensor<?x2x3x5x8xf32>
// CHECK-NEXT: ^bb0(%[[PRODUCT:.*]]: f32, %[[QUERY:.*]]: i32, %[[KEY:.*]]: i32)
// CHECK-DAG: %[[J:.*]] = arith.index_cast %[[KEY]]
// CHECK-DAG: %[[I:.*]] = arith.index_cast %[[QUERY]]
// CHECK: %[[SEEN:.*]] = arith.cmpi sle, %[[J]], %[[I]]
// CHECK: arith.select %[[SEEN]], %[[PRODUCT]]

//--- grouped.mlir
!lines = tensor<?x5x8xf32>
!scores = tensor<?x5x5xf32>
!heads = tensor<?x6x5x5xf32>
func.func @main(%q: !lines, %cache: tensor<?x2x5x8xf32>) -> !lines {
  %c0 = arith.constant 0 : index
  %c6 = arith.constant 6 : index
  %zero = arith.constant 0.0 : f32
  %hidden = arith.constant 0xFF800000 : f32
  %b = tensor.dim %cache, %c0 : tensor<?x2x5x8xf32>
  %n = arith.muli %b, %c6 : index
  %wide = tensor.empty(%b) : tensor<?x2x3x5x8xf32>
  %repeated = linalg.broadcast ins(%cache : tensor<?x2x5x8xf32>) outs(%wide : tensor<?x2x3x5x8xf32>) dimensions = [2]
  %v = tensor.collapse_shape %repeated [[0, 1, 2], [3], [4]] : tensor<?x2x3x5x8xf32> into !lines
  %columns = tensor.empty(%n) : tensor<?x8x5xf32>
  %k = linalg.transpose ins(%v : !lines) outs(%columns : tensor<?x8x5xf32>) permutation = [0, 2, 1]
  %e0 = tensor.empty(%n) : !scores
  %z0 = linalg.fill ins(%zero : f32) outs(%e0 : !scores) -> !scores
  %products = linalg.batch_matmul ins(%q, %k : !lines, tensor<?x8x5xf32>) outs(%z0 : !scores) -> !scores
  %again = arith.divsi %n, %c6 : index
  %split = tensor.expand_shape %products [[0, 1], [2], [3]] output_shape [%again, 6, 5, 5] : !scores into !heads
  %e1 = tensor.empty(%again) : !heads
  %scores = linalg.map ins(%split : !heads) outs(%e1 : !heads) (%product: f32, %unused: f32) {
    %i = linalg.index 2 : index
    %j = linalg.index 3 : index
    %is_seen = arith.cmpi sle, %j, %i : index
    %score = arith.select %is_seen, %product, %hidden : f32
    linalg.yield %score : f32
  }
  %softmax = linalg.softmax dimension(3) ins(%scores : !heads) outs(%e1 : !heads) -> !heads
  %weights = tensor.collapse_shape %softmax [[0, 1], [2], [3]] : !heads into !scores
  %e2 = tensor.empty(%n) : !lines
  %z2 = linalg.fill ins(%zero : f32) outs(%e2 : !lines) -> !lines
  %result = linalg.batch_matmul ins(%weights, %v : !scores, !lines) outs(%z2 : !lines) -> !lines
  return %result : !lines
}
