// RUN: tospirv-opt %s --tospirv-carry-arrays | FileCheck %s

// A float crosses the loop in a 0-d tensor, and an integer as it is.
// CHECK-LABEL: func.func @scalars
// CHECK: scf.for {{.*}} iter_args(%[[BOX:.*]] = %{{.*}}, %{{.*}} = %arg1) -> (tensor<f32>, index)
// CHECK: %[[X:.*]] = tensor.extract %[[BOX]][]
// CHECK: math.cos %[[X]]
func.func @scalars(%first: f32, %n: index) -> (f32, index) {
  %c1 = arith.constant 1 : index
  %r:2 = scf.for %i = %c1 to %n step %c1 iter_args(%x = %first, %k = %n) -> (f32, index) {
    %next = math.cos %x : f32
    scf.yield %next, %i : f32, index
  }
  return %r#0, %r#1 : f32, index
}

// A view crosses as its storage, offset, size and stride. The strides of
// %m are built once for each view, in the same order in every run.
!view = memref<4xf32, strided<[?], offset: ?>>
// CHECK-LABEL: func.func @views
// CHECK-NEXT: %[[DOWN:.*]] = arith.constant 4 : index
// CHECK-NEXT: %[[ACROSS:.*]] = arith.constant 1 : index
// CHECK: %[[PARTS:.*]]:4 = scf.if %{{.*}} -> (memref<?xf32>, index, index, index)
// CHECK: scf.yield %{{.*}}, %c8{{.*}}, %c4{{.*}}, %[[ACROSS]] :
// CHECK: scf.yield %{{.*}}, %c3{{.*}}, %c4{{.*}}, %[[DOWN]] :
// CHECK: memref.reinterpret_cast %[[PARTS]]#0 to offset: [%[[PARTS]]#1], sizes: [4], strides: [%[[PARTS]]#3]
func.func @views(%m: memref<4x4xf32>, %which: i1, %out: memref<4xf32>) {
  %row = memref.subview %m[2, 0] [1, 4] [1, 1] : memref<4x4xf32> to memref<4xf32, strided<[1], offset: 8>>
  %column = memref.subview %m[0, 3] [4, 1] [1, 1] : memref<4x4xf32> to memref<4xf32, strided<[4], offset: 3>>
  %a = memref.cast %row : memref<4xf32, strided<[1], offset: 8>> to !view
  %b = memref.cast %column : memref<4xf32, strided<[4], offset: 3>> to !view
  %line = arith.select %which, %a, %b : !view
  memref.copy %line, %out : !view to memref<4xf32>
  return
}
