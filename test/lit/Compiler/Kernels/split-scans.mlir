// RUN: tospirv-opt %s --tospirv-split-scans | tospirv-opt | FileCheck %s

module attributes {tospirv.target = #tospirv.target<{compute_units = 4, quirks = {max_loop_iterations = 0}}, index_bitwidth = 32>} {

// Each pass over the row has a producer of its own. Only the scans start from
// the initial state, and the totals are in the direction of the scan.
// CHECK-LABEL: func.func @long_row(
// CHECK-SAME: %[[X:.*]]: tensor<131072xf32>, %[[Z:.*]]: tensor<f32>
// CHECK: %[[PADDED:.*]] = tensor.pad
// CHECK: %[[COPY:.*]] = tensor.pad
// CHECK: %[[TOTALS:.*]] = tospirv.scan_parts reverse totals %[[COPY]] dimension = 0 length = %[[N:.*]] times 512 : {{.*}} -> tensor<85xf32>
// CHECK: %[[CARRIES:.*]] = tospirv.scan %[[TOTALS]] from(%[[Z]] : tensor<f32>) dimension = 0
// CHECK: tospirv.scan_parts exclusive reverse %[[PADDED]] from(%[[Z]] : tensor<f32>) dimension = 0 length = %[[N]] times 512 carries(%[[CARRIES]] :
func.func @long_row(%x: tensor<131072xf32>, %z: tensor<f32>) -> tensor<131073xf32> {
  %one = arith.constant 1.0 : f32
  %padded = tensor.pad %x low[1] high[0] {
  ^bb0(%i: index):
    tensor.yield %one : f32
  } : tensor<131072xf32> to tensor<131073xf32>
  %r = tospirv.scan reverse exclusive %padded from(%z : tensor<f32>) dimension = 0 : tensor<131073xf32> {
  ^bb0(%a: f32, %b: f32):
    %s = arith.addf %a, %b : f32
    tospirv.yield %s : f32
  }
  return %r : tensor<131073xf32>
}

// CHECK-LABEL: func.func @left_whole
// CHECK-NOT: scan_parts
// CHECK: return
func.func @left_whole(%many: tensor<64x100000xf32>, %short: tensor<?x100xf32>, %long: tensor<?xf32>)
    -> (tensor<64x100000xf32>, tensor<?x100xf32>, tensor<?xf32>) {
  %0 = tospirv.scan %many dimension = 1 : tensor<64x100000xf32> {
  ^bb0(%a: f32, %b: f32):
    tospirv.yield %a : f32
  }
  %1 = tospirv.scan %short dimension = 1 : tensor<?x100xf32> {
  ^bb0(%a: f32, %b: f32):
    tospirv.yield %a : f32
  }
  %2 = tospirv.scan sequential %long dimension = 0 : tensor<?xf32> {
  ^bb0(%a: f32, %b: f32):
    %s = arith.subf %a, %b : f32
    tospirv.yield %s : f32
  }
  return %0, %1, %2 : tensor<64x100000xf32>, tensor<?x100xf32>, tensor<?xf32>
}
}
