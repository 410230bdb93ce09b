// RUN: tospirv-opt %s --tospirv-verify-strategies --split-input-file --verify-diagnostics

module attributes {tospirv.target = #tospirv.target<{}, index_bitwidth = 32>} {
  tospirv.kernel @valid {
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
}

// -----

module attributes {tospirv.target = #tospirv.target<{}, index_bitwidth = 32>} {
  // expected-error @below {{needs one root with a strategy}}
  tospirv.kernel @none {
    func.func @body(%array: memref<8xf32>) {
      %x = tospirv.as_tensor %array : memref<8xf32>
      %y = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
          outs(%x : tensor<8xf32>) {
      ^bb0(%a: f32):
        %b = arith.negf %a : f32
        linalg.yield %b : f32
      } -> tensor<8xf32>
      bufferization.materialize_in_destination %y in writable %array : (tensor<8xf32>, memref<8xf32>) -> ()
      return
    }
  }
}

// -----

module attributes {tospirv.target = #tospirv.target<{}, index_bitwidth = 32>} {
  // expected-error @below {{needs one root with a strategy}}
  tospirv.kernel @two {
    func.func @body(%array: memref<8xf32>) {
      %x = tospirv.as_tensor %array : memref<8xf32>
      %t = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
          outs(%x : tensor<8xf32>) attrs = {tospirv.strategy = #tospirv.strategy<tile = [4]>} {
      ^bb0(%a: f32):
        %b = arith.negf %a : f32
        linalg.yield %b : f32
      } -> tensor<8xf32>
      %y = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
          outs(%t : tensor<8xf32>) attrs = {tospirv.strategy = #tospirv.strategy<tile = [4]>} {
      ^bb0(%a: f32):
        %b = arith.negf %a : f32
        linalg.yield %b : f32
      } -> tensor<8xf32>
      bufferization.materialize_in_destination %y in writable %array : (tensor<8xf32>, memref<8xf32>) -> ()
      return
    }
  }
}
