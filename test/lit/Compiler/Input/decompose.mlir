// RUN: tospirv-opt %s --tospirv-decompose | FileCheck %s

// A softmax on memrefs is restated on tensors, and then decomposed in turn.
// CHECK-LABEL: func.func @softmax
// CHECK: tospirv.as_tensor
// CHECK: arith.maxnumf
// CHECK: math.exp
// CHECK: arith.divf
// CHECK: materialize_in_destination {{.*}} %arg1
func.func @softmax(%x: memref<4x8xf32>, %y: memref<4x8xf32>) {
  linalg.softmax dimension(1) ins(%x : memref<4x8xf32>) outs(%y : memref<4x8xf32>)
  return
}

// CHECK-LABEL: func.func @pack
// CHECK: %[[PADDED:.*]] = tensor.pad %arg0 low[0, 0] high[1, 0]
// CHECK: %[[SPLIT:.*]] = tospirv.reshape %[[PADDED]]{{.*}} tensor<2x4x3x2xf32>
// CHECK: linalg.transpose ins(%[[SPLIT]] {{.*}} permutation = [0, 2, 1, 3]
func.func @pack(%x: tensor<7x6xf32>, %y: tensor<2x3x4x2xf32>, %pad: f32) -> tensor<2x3x4x2xf32> {
  %r = linalg.pack %x padding_value(%pad : f32) inner_dims_pos = [0, 1] inner_tiles = [4, 2]
      into %y : tensor<7x6xf32> -> tensor<2x3x4x2xf32>
  return %r : tensor<2x3x4x2xf32>
}

// CHECK-LABEL: func.func @insert
// CHECK: cf.assert {{.*}}out of bounds
// CHECK: %[[SLICE:.*]] = tensor.from_elements %arg1 : tensor<f32>
// CHECK: tensor.insert_slice %[[SLICE]] into %arg0[%arg2] [1] [1]
func.func @insert(%t: tensor<4xf32>, %x: f32, %i: index) -> tensor<4xf32> {
  %r = tensor.insert %x into %t[%i] : tensor<4xf32>
  return %r : tensor<4xf32>
}

// CHECK-LABEL: func.func @gather
// CHECK: linalg.generic
// CHECK: %[[AT:.*]] = tensor.extract %arg1
// CHECK: tensor.extract %arg0[%[[AT]]]
func.func @gather(%t: tensor<8xf32>, %at: tensor<3x1xindex>) -> tensor<3xf32> {
  %r = tensor.gather %t[%at] gather_dims([0]) : (tensor<8xf32>, tensor<3x1xindex>) -> tensor<3xf32>
  return %r : tensor<3xf32>
}
