// RUN: tospirv-opt %s --tospirv-split-sorts | FileCheck %s

// The default target has room for 1,024 keys of f32 and their origins.

// A payload that nobody uses is dropped.
// CHECK-LABEL: func.func @short
// CHECK: %[[SORTED:.*]] = tospirv.sort %arg1 dimension = 1 : tensor<?x1000xf32>
// CHECK: return %[[SORTED]]
func.func @short(%y: tensor<?x1000xi64>, %x: tensor<?x1000xf32>) -> tensor<?x1000xf32> {
  %r:2 = tospirv.sort %y, %x dimension = 1 : tensor<?x1000xi64>, tensor<?x1000xf32> {
  ^bb0(%c: i64, %a: f32, %d: i64, %b: f32):
    %less = arith.cmpf olt, %a, %b : f32
    tospirv.yield %less : i1
  }
  return %r#1 : tensor<?x1000xf32>
}

// Positions stand in for a wide payload, which is gathered at the end.
// CHECK-LABEL: func.func @long
// CHECK: tospirv.sort_runs {{.*}} run = 1024 : tensor<?xf32>, tensor<?xi32>
// CHECK: scf.while
// CHECK:   tospirv.merge_runs %
// CHECK: tospirv.merge_runs last
// CHECK: tensor.extract %arg1
func.func @long(%x: tensor<?xf32>, %y: tensor<?xi64>) -> tensor<?xi64> {
  %r:2 = tospirv.sort %x, %y dimension = 0 : tensor<?xf32>, tensor<?xi64> {
  ^bb0(%a: f32, %c: i64, %b: f32, %d: i64):
    %less = arith.cmpf olt, %a, %b : f32
    tospirv.yield %less : i1
  }
  return %r#1 : tensor<?xi64>
}

// The candidates are 10 groups of 32, and the 8 entries after the last group.
// CHECK-LABEL: func.func @sliced
// CHECK: tospirv.top_k {{.*}} : tensor<781x32xf32> -> tensor<781x1xf32>
// CHECK: tospirv.top_k {{.*}} : tensor<781xf32>, tensor<781xi32> -> tensor<10xf32>, tensor<10xi32>
// CHECK: %[[FIRST:.*]]:2 = tospirv.top_k {{.*}} : tensor<328xf32>, tensor<328xi32> -> tensor<10xf32>
// CHECK: return %[[FIRST]]#0
func.func @sliced(%x: tensor<25000xf32>) -> tensor<10xf32> {
  %r = tospirv.sort %x dimension = 0 : tensor<25000xf32> {
  ^bb0(%a: f32, %b: f32):
    %less = arith.cmpf olt, %a, %b : f32
    tospirv.yield %less : i1
  }
  %first = tensor.extract_slice %r[0] [10] [1] : tensor<25000xf32> to tensor<10xf32>
  return %first : tensor<10xf32>
}

// A median needs half of the row.
// CHECK-LABEL: func.func @median
// CHECK: %[[HALF:.*]] = tospirv.top_k {{.*}} -> tensor<5xf32>
// CHECK: tensor.extract_slice %[[HALF]][4] [1] [1]
func.func @median(%x: tensor<9xf32>) -> tensor<f32> {
  %r = tospirv.sort %x dimension = 0 : tensor<9xf32> {
  ^bb0(%a: f32, %b: f32):
    %less = arith.cmpf olt, %a, %b : f32
    tospirv.yield %less : i1
  }
  %middle = tensor.extract_slice %r[4] [1] [1] : tensor<9xf32> to tensor<f32>
  return %middle : tensor<f32>
}

// CHECK-LABEL: func.func @also_used_whole
// CHECK: tospirv.sort
func.func @also_used_whole(%x: tensor<9xf32>) -> (tensor<2xf32>, tensor<9xf32>) {
  %r = tospirv.sort %x dimension = 0 : tensor<9xf32> {
  ^bb0(%a: f32, %b: f32):
    %less = arith.cmpf olt, %a, %b : f32
    tospirv.yield %less : i1
  }
  %first = tensor.extract_slice %r[0] [2] [1] : tensor<9xf32> to tensor<2xf32>
  return %first, %r : tensor<2xf32>, tensor<9xf32>
}
