// RUN: tospirv-opt %s --tospirv-generate-code | FileCheck %s --implicit-check-not=tensor

module attributes {tospirv.target = #tospirv.target<{}, index_bitwidth = 32>} {
  // Nothing is stored between fused ops. An invocation past the end loads the
  // last element, and skips the store.
  // CHECK-LABEL: tospirv.kernel @fused
  // CHECK: gpu.launch
  // CHECK: %[[OWNED:.*]] = arith.cmpi ult, %[[I:.*]], %c100
  // CHECK: %[[CLAMPED:.*]] = arith.minui %[[I]], %c99
  // CHECK: %[[X:.*]] = memref.load %arg0[%[[CLAMPED]]]
  // CHECK-NEXT: %[[EXP:.*]] = math.exp %[[X]]
  // CHECK-NEXT: %[[Y:.*]] = arith.negf %[[EXP]]
  // CHECK-NEXT: scf.if %[[OWNED]]
  // CHECK-NEXT: memref.store %[[Y]], %arg0[%[[CLAMPED]]]
  tospirv.kernel @fused {
    func.func @body(%array: memref<100xf32>) {
      %x = tospirv.as_tensor %array : memref<100xf32>
      %t = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
          outs(%x : tensor<100xf32>) {
      ^bb0(%a: f32):
        %b = math.exp %a : f32
        linalg.yield %b : f32
      } -> tensor<100xf32>
      %y = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
          outs(%t : tensor<100xf32>) attrs = {tospirv.strategy = #tospirv.strategy<tile = [1] axes = [<loops = [0], invocations = 64>]>} {
      ^bb0(%a: f32):
        %b = arith.negf %a : f32
        linalg.yield %b : f32
      } -> tensor<100xf32>
      bufferization.materialize_in_destination %y in writable %array : (tensor<100xf32>, memref<100xf32>) -> ()
      return
    }
  }

  // Each of 2 invocations sums 4 neighbours at a time, and then the remainder.
  // This target has no shuffles, so they merge through workgroup memory.
  // CHECK-LABEL: tospirv.kernel @sum
  // CHECK: gpu.launch {{.*}} workgroup(%[[PARTS:.*]] : memref<2xi32, #gpu.address_space<workgroup>>)
  // CHECK: scf.for
  // CHECK: vector.load {{.*}} vector<4xf32>
  // CHECK-COUNT-4: arith.addf
  // CHECK: scf.for
  // CHECK: arith.addf
  // CHECK: memref.store %{{.*}}, %[[PARTS]]
  // CHECK-NEXT: gpu.barrier
  // CHECK-COUNT-2: memref.load %[[PARTS]]
  // CHECK-NOT: gpu.barrier
  // CHECK: scf.if
  // CHECK-NEXT: memref.store %{{.*}}, %arg2
  tospirv.kernel @sum {
    func.func @body(%in: memref<?xf32>, %n: index, %out: memref<1xf32>) {
      %row = memref.reinterpret_cast %in to offset: [0], sizes: [%n], strides: [1] : memref<?xf32> to memref<?xf32>
      %cell = memref.reinterpret_cast %out to offset: [0], sizes: [], strides: [] : memref<1xf32> to memref<f32>
      %x = tospirv.as_tensor %row : memref<?xf32>
      %init = tospirv.as_tensor %cell : memref<f32>
      %y = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>], iterator_types = ["reduction"]}
          ins(%x : tensor<?xf32>) outs(%init : tensor<f32>)
          attrs = {tospirv.strategy = #tospirv.strategy<tile = [4] reducers = 2>} {
      ^bb0(%a: f32, %sum: f32):
        %next = arith.addf %sum, %a : f32
        linalg.yield %next : f32
      } -> tensor<f32>
      bufferization.materialize_in_destination %y in writable %cell : (tensor<f32>, memref<f32>) -> ()
      return
    }
  }
}
