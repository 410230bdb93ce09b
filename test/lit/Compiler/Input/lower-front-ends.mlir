// RUN: tospirv-opt %s --tospirv-lower-front-ends | FileCheck %s --implicit-check-not='= tosa.'

// The shape of a result is inferred before the op is lowered.
// CHECK-LABEL: func.func @unranked_result
// CHECK: linalg.generic {{.*}} outs(%{{.*}} : tensor<4xf32>)
// CHECK: math.exp
func.func @unranked_result(%x: tensor<4xf32>) -> tensor<*xf32> {
  %r = tosa.exp %x : (tensor<4xf32>) -> tensor<*xf32>
  return %r : tensor<*xf32>
}

// An op that depends on signs computes in a wider signed type.
// CHECK-LABEL: func.func @unsigned_maximum
// CHECK-SAME: tensor<4xi8> {tospirv.unsigned}
// CHECK-COUNT-2: arith.extui {{.*}} to tensor<4xi32>
// CHECK: arith.maxsi {{.*}} : i32
// CHECK: arith.trunci {{.*}} to tensor<4xi8>
func.func @unsigned_maximum(%a: tensor<4xui8>, %b: tensor<4xui8>) -> tensor<4xui8> {
  %r = tosa.maximum %a, %b : (tensor<4xui8>, tensor<4xui8>) -> tensor<4xui8>
  return %r : tensor<4xui8>
}

// CHECK-LABEL: func.func @dynamic_image
// CHECK: cf.assert {{.*}}the image is too small in dimension 1
// CHECK: linalg.pooling_nhwc_max
func.func @dynamic_image(%x: tensor<1x?x4x1xf32>) -> tensor<1x?x2x1xf32> {
  %r = tosa.max_pool2d %x {kernel = array<i64: 2, 2>, stride = array<i64: 2, 2>,
                           pad = array<i64: 0, 0, 0, 0>}
      : (tensor<1x?x4x1xf32>) -> tensor<1x?x2x1xf32>
  return %r : tensor<1x?x2x1xf32>
}
