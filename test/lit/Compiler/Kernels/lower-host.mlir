// RUN: tospirv-opt %s --tospirv-lower-host | FileCheck %s

// CHECK-LABEL: func.func @reshape
// CHECK: %[[SIZE:.*]] = arith.constant 6 : index
// CHECK: tospirv.reshape %arg0[%[[SIZE]]] : tensor<2x3xf32> to tensor<6xf32>
func.func @reshape(%x: tensor<2x3xf32>) -> tensor<6xf32> {
  %0 = tensor.collapse_shape %x [[0, 1]] : tensor<2x3xf32> into tensor<6xf32>
  return %0 : tensor<6xf32>
}

// CHECK-LABEL: func.func @control_flow
// CHECK: scf.while
// CHECK: scf.if
// CHECK: cf.assert %arg1, "seven"
func.func @control_flow(%n: index, %ok: i1) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    scf.index_switch %i
    case 7 {
      cf.assert %ok, "seven"
      scf.yield
    }
    default {
    }
  }
  return
}

// CHECK-LABEL: func.func @fault
// CHECK-NOT: tospirv.checked
// CHECK: cf.assert %{{.*}}, "faulty"
// CHECK: return %arg0
func.func @fault(%x: i32, %ok: i1) -> i32 {
  %0 = tospirv.checked %x, %ok, "faulty" : i32, i1
  return %0 : i32
}
