// RUN: tospirv-opt %s --tospirv-add-fallbacks | FileCheck %s

// A back end that does not ask for fallbacks gets none.
// RUN: sed 's/, fallbacks>/>/' %s | tospirv-opt --tospirv-add-fallbacks \
// RUN:   | FileCheck %s --check-prefix=NONE --implicit-check-not=fallback
// NONE-COUNT-3: tospirv.kernel

#target = #tospirv.target<{limits = {storage_buffer_range = 134217728}, quirks = {max_loop_iterations = 65535}},
                          index_bitwidth = 32, fallbacks>
module attributes {tospirv.target = #target} {
  // CHECK-LABEL: tospirv.kernel @small {
  tospirv.kernel @small {
    func.func @body(%array: memref<8xf32>) {
      %x = tospirv.as_tensor %array : memref<8xf32>
      %y = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
          outs(%x : tensor<8xf32>) attrs = {tospirv.strategy = #tospirv.strategy<tile = [4]>} {
      ^bb0(%a: f32):
        %b = arith.negf %a : f32
        linalg.yield %b : f32
      } -> tensor<8xf32>
      bufferization.materialize_in_destination %y in writable %array : (tensor<8xf32>, memref<8xf32>) -> ()
      return
    }
  }

  // A static array that exceeds a binding needs windows, and keeps its strategy.
  // CHECK-LABEL: tospirv.kernel @large attributes {fallback = @large_windows}
  // CHECK-LABEL: tospirv.kernel @large_windows {
  // CHECK: #tospirv.strategy<tile = [4]>
  tospirv.kernel @large {
    func.func @body(%array: memref<67108864xf32>) {
      %x = tospirv.as_tensor %array : memref<67108864xf32>
      %y = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
          outs(%x : tensor<67108864xf32>) attrs = {tospirv.strategy = #tospirv.strategy<tile = [4]>} {
      ^bb0(%a: f32):
        %b = arith.negf %a : f32
        linalg.yield %b : f32
      } -> tensor<67108864xf32>
      bufferization.materialize_in_destination %y in writable %array : (tensor<67108864xf32>, memref<67108864xf32>) -> ()
      return
    }
  }

  // A dynamic reduction may exceed both limits.
  // CHECK-LABEL: tospirv.kernel @sum attributes {fallback = @sum_windows}
  // CHECK: func.func @rows_fit
  // CHECK: #tospirv.strategy<tile = [4]>
  // CHECK-LABEL: tospirv.kernel @sum_windows attributes {fallback = @sum_long_rows}
  // CHECK: func.func @rows_fit
  // CHECK: #tospirv.strategy<tile = [1]>
  // CHECK-LABEL: tospirv.kernel @sum_long_rows {
  // CHECK-NOT: @rows_fit
  // CHECK: #tospirv.strategy<{{.*}} reducers = 128>
  tospirv.kernel @sum {
    func.func @body(%in: memref<?xf32>, %n: index, %out: memref<1xf32>) {
      %row = memref.reinterpret_cast %in to offset: [0], sizes: [%n], strides: [1] : memref<?xf32> to memref<?xf32>
      %cell = memref.reinterpret_cast %out to offset: [0], sizes: [], strides: [] : memref<1xf32> to memref<f32>
      %x = tospirv.as_tensor %row : memref<?xf32>
      %init = tospirv.as_tensor %cell : memref<f32>
      %y = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>], iterator_types = ["reduction"]}
          ins(%x : tensor<?xf32>) outs(%init : tensor<f32>)
          attrs = {tospirv.strategy = #tospirv.strategy<tile = [4]>} {
      ^bb0(%a: f32, %sum: f32):
        %next = arith.addf %sum, %a : f32
        linalg.yield %next : f32
      } -> tensor<f32>
      bufferization.materialize_in_destination %y in writable %cell : (tensor<f32>, memref<f32>) -> ()
      return
    }
  }
}
