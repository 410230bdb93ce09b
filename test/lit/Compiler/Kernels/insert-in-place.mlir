// RUN: tospirv-opt %s --tospirv-insert-in-place | FileCheck %s

// The loop starts with a copy, which it may then update.
// CHECK-LABEL: @carried
// CHECK:         %[[START:.*]] = memref.alloc
// CHECK:         %[[INITIAL:.*]] = tospirv.as_tensor %[[START]]
// CHECK:         iter_args(%[[OLD:.*]] = %[[INITIAL]])
// CHECK:           %[[COPY:.*]] = memref.alloc
// CHECK:           materialize_in_destination %[[OLD]] in writable %[[COPY]]
// CHECK:           %[[SLICE:.*]] = memref.reinterpret_cast %[[COPY]]
// CHECK:           materialize_in_destination %arg1 in writable %[[SLICE]]
// CHECK:           %[[NEW:.*]] = tospirv.as_tensor %[[COPY]]
// CHECK:           scf.yield %[[NEW]]
func.func @carried(%start: tensor<8x4xf32>, %row: tensor<4xf32>, %from: index, %to: index, %step: index) -> tensor<8x4xf32> {
  %all = scf.for %i = %from to %to step %step iter_args(%old = %start) -> tensor<8x4xf32> {
    %new = tensor.insert_slice %row into %old[%i, 0] [1, 4] [1, 1] : tensor<4xf32> into tensor<8x4xf32>
    scf.yield %new : tensor<8x4xf32>
  }
  return %all : tensor<8x4xf32>
}

// An argument would have to be copied anyway, and one kernel does both.
// CHECK-LABEL: @argument
// CHECK-NEXT:    tensor.insert_slice
func.func @argument(%old: tensor<8x4xf32>, %row: tensor<4xf32>) -> tensor<8x4xf32> {
  %new = tensor.insert_slice %row into %old[1, 0] [1, 4] [1, 1] : tensor<4xf32> into tensor<8x4xf32>
  return %new : tensor<8x4xf32>
}
