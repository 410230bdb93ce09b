// RUN: tospirv-opt %s --tospirv-place-scalars | FileCheck %s

// CHECK-LABEL: func.func @float_condition
// CHECK: %[[FLAG:.*]] = linalg.generic
// CHECK: arith.cmpf
// CHECK: %[[READ:.*]] = tospirv.read %[[FLAG]]{{.*}} : i1 from tensor<i1>
// CHECK: cf.assert %[[READ]]
func.func @float_condition(%x: tensor<f32>) {
  %zero = arith.constant 0.0 : f32
  %v = tensor.extract %x[] : tensor<f32>
  %ok = arith.cmpf ogt, %v, %zero : f32
  cf.assert %ok, "not positive"
  return
}

// CHECK-LABEL: func.func @size_from_data
// CHECK: %[[READ:.*]] = tospirv.read %arg0
// CHECK: %[[SIZE:.*]] = arith.index_cast %[[READ]]
// CHECK: tensor.empty(%[[SIZE]])
func.func @size_from_data(%x: tensor<2xi32>) -> tensor<?xf32> {
  %c1 = arith.constant 1 : index
  %v = tensor.extract %x[%c1] : tensor<2xi32>
  %n = arith.index_cast %v : i32 to index
  %r = tensor.empty(%n) : tensor<?xf32>
  return %r : tensor<?xf32>
}

// The host cannot compute a float, so the kernel that uses it does.
// CHECK-LABEL: func.func @carried_float
// CHECK-NOT: tospirv.read
// CHECK: scf.for {{.*}} iter_args(%[[BOX:.*]] = %arg0) -> (tensor<f32>)
// CHECK: linalg.generic
// CHECK: %[[X:.*]] = tensor.extract %[[BOX]][]
// CHECK: math.cos %[[X]]
func.func @carried_float(%x: tensor<f32>, %n: index) -> tensor<f32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %last = scf.for %i = %c0 to %n step %c1 iter_args(%box = %x) -> tensor<f32> {
    %v = tensor.extract %box[] : tensor<f32>
    %next = math.cos %v : f32
    %r = tensor.from_elements %next : tensor<f32>
    scf.yield %r : tensor<f32>
  }
  return %last : tensor<f32>
}
