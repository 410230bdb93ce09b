// DEFINE: %{select} = tospirv-opt %s --split-input-file --verify-diagnostics
// RUN: %{select} --tospirv-select-strategy | FileCheck %s --check-prefixes=CHECK,SEARCH
// RUN: %{select} --tospirv-select-strategy=generic | FileCheck %s --check-prefixes=CHECK,GENERIC

module attributes {tospirv.target = #tospirv.target<{}, index_bitwidth = 32>} {
  // The root is the reduction, and not the op whose result is stored.
  // CHECK-LABEL: tospirv.kernel @fused
  // CHECK-SAME: choice = #tospirv.choice<key = "{{[0-9a-f]+}}", strategy = #tospirv.strategy<
  // SEARCH: iterator_types = ["parallel", "reduction"]{{.*}} reducers =
  // GENERIC: iterator_types = ["parallel", "reduction"]{{.*}}<tile = [1, 1] axes = [<loops = [0], invocations = 64>]>
  // CHECK-NOT: tospirv.strategy
  tospirv.kernel @fused {
    func.func @body(%in: memref<65536xf32>, %out: memref<16xf32>) {
      %rows = memref.reinterpret_cast %in to offset: [0], sizes: [16, 4096], strides: [4096, 1]
          : memref<65536xf32> to memref<16x4096xf32>
      %x = tospirv.as_tensor %rows : memref<16x4096xf32>
      %init = tospirv.as_tensor %out : memref<16xf32>
      %sums = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
                              iterator_types = ["parallel", "reduction"]}
          ins(%x : tensor<16x4096xf32>) outs(%init : tensor<16xf32>) {
      ^bb0(%a: f32, %sum: f32):
        %next = arith.addf %sum, %a : f32
        linalg.yield %next : f32
      } -> tensor<16xf32>
      %y = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
          outs(%sums : tensor<16xf32>) {
      ^bb0(%a: f32):
        %negated = arith.negf %a : f32
        linalg.yield %negated : f32
      } -> tensor<16xf32>
      bufferization.materialize_in_destination %y in writable %out : (tensor<16xf32>, memref<16xf32>) -> ()
      return
    }
  }

  // A slice has no loops, so a copy of it becomes the root.
  // CHECK-LABEL: tospirv.kernel @slice
  // CHECK: %[[SLICE:.*]] = tensor.extract_slice
  // CHECK: %[[COPY:.*]] = linalg.generic {{.*}} ins(%[[SLICE]] {{.*}} #tospirv.{{flat|strategy}}<
  // CHECK: materialize_in_destination %[[COPY]]
  tospirv.kernel @slice {
    func.func @body(%in: memref<16xf32>, %out: memref<8xf32>) {
      %x = tospirv.as_tensor %in : memref<16xf32>
      %y = tensor.extract_slice %x[3] [8] [1] : tensor<16xf32> to tensor<8xf32>
      bufferization.materialize_in_destination %y in writable %out : (tensor<8xf32>, memref<8xf32>) -> ()
      return
    }
  }

  // The program's own strategy is kept, and is not a choice that tuning may change.
  // CHECK-LABEL: tospirv.kernel @given {
  // CHECK: #tospirv.strategy<tile = [3]>
  tospirv.kernel @given {
    func.func @body(%out: memref<8xf32>) {
      %x = tospirv.as_tensor %out : memref<8xf32>
      %y = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
          outs(%x : tensor<8xf32>) attrs = {tospirv.strategy = #tospirv.strategy<tile = [3]>} {
      ^bb0(%a: f32):
        linalg.yield %a : f32
      } -> tensor<8xf32>
      bufferization.materialize_in_destination %y in writable %out : (tensor<8xf32>, memref<8xf32>) -> ()
      return
    }
  }
}

// -----

module attributes {tospirv.target = #tospirv.target<{}, index_bitwidth = 32>} {
  tospirv.kernel @invalid {
    func.func @body(%out: memref<8xf32>) {
      %x = tospirv.as_tensor %out : memref<8xf32>
      // expected-error @below {{invalid strategy: 'tile' needs an entry for each of the op's 1 loops}}
      %y = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
          outs(%x : tensor<8xf32>) attrs = {tospirv.strategy = #tospirv.strategy<tile = [1, 1]>} {
      ^bb0(%a: f32):
        linalg.yield %a : f32
      } -> tensor<8xf32>
      bufferization.materialize_in_destination %y in writable %out : (tensor<8xf32>, memref<8xf32>) -> ()
      return
    }
  }
}
