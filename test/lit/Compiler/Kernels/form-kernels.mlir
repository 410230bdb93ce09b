// RUN: tospirv-opt %s --tospirv-form-kernels --split-input-file --verify-diagnostics | FileCheck %s

// A producer, a reduction and a consumer make one kernel, which stores only the last result.
// CHECK-LABEL: tospirv.kernel @reduction_0
// CHECK: func.func @body(%{{.*}}: memref<32xf32>, %{{.*}}: memref<4xf32>, %{{.*}}: memref<4xf32>)
// CHECK: math.exp
// CHECK: arith.addf
// CHECK: math.log
// CHECK: bufferization.materialize_in_destination
// CHECK-NEXT: return
// CHECK-NOT: tospirv.kernel
// CHECK: func.func @log_sum_exp
// CHECK: tospirv.describe "form-kernels.mlir:{{.*}} -> 4xf32"
// CHECK-NEXT: %[[OUT:.*]] = memref.alloc() : memref<4xf32>
// CHECK-NEXT: tospirv.launch @reduction_0(%arg0, %arg1, %[[OUT]])
// CHECK-NEXT: %[[RESULT:.*]] = tospirv.as_tensor %[[OUT]]
// CHECK-NEXT: return %[[RESULT]]
#all = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>
#each = affine_map<(i) -> (i)>
func.func @log_sum_exp(%x: tensor<4x8xf32>, %init: tensor<4xf32>) -> tensor<4xf32> {
  %0 = linalg.generic {indexing_maps = [#all], iterator_types = ["parallel", "parallel"]}
      outs(%x : tensor<4x8xf32>) {
  ^bb0(%v: f32):
    %e = math.exp %v : f32
    linalg.yield %e : f32
  } -> tensor<4x8xf32>
  %1 = linalg.generic {indexing_maps = [#all, #row], iterator_types = ["parallel", "reduction"]}
      ins(%0 : tensor<4x8xf32>) outs(%init : tensor<4xf32>) {
  ^bb0(%v: f32, %sum: f32):
    %s = arith.addf %v, %sum : f32
    linalg.yield %s : f32
  } -> tensor<4xf32>
  %2 = linalg.generic {indexing_maps = [#each], iterator_types = ["parallel"]}
      outs(%1 : tensor<4xf32>) {
  ^bb0(%v: f32):
    %l = math.log %v : f32
    linalg.yield %l : f32
  } -> tensor<4xf32>
  return %2 : tensor<4xf32>
}

// -----

// Identical kernels are kept once.
// CHECK-LABEL: tospirv.kernel @elementwise_0
// CHECK-NOT: tospirv.kernel
// CHECK: tospirv.launch @elementwise_0(%arg0,
// CHECK: tospirv.launch @elementwise_0(%arg1,
func.func @twice(%x: tensor<8xf32>, %y: tensor<8xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  %0 = tensor.extract_slice %x[1] [4] [1] : tensor<8xf32> to tensor<4xf32>
  %1 = tensor.extract_slice %y[1] [4] [1] : tensor<8xf32> to tensor<4xf32>
  return %0, %1 : tensor<4xf32>, tensor<4xf32>
}

// -----

// expected-error @below {{a value of type 'f32' cannot pass from the host to a kernel}}
func.func @float_on_host(%x: tensor<4xf32>, %padding: f32) -> tensor<5xf32> {
  %0 = tensor.pad %x low[1] high[0] {
  ^bb0(%i: index):
    tensor.yield %padding : f32
  } : tensor<4xf32> to tensor<5xf32>
  return %0 : tensor<5xf32>
}

// -----

func.func @tensor_on_device(%x: tensor<4xf32>) -> tensor<5xf32> {
  %0 = tensor.pad %x low[1] high[0] {
  ^bb0(%i: index):
    // expected-error @below {{'tensor.empty' cannot work on a tensor inside a kernel}}
    %t = tensor.empty() : tensor<4xf32>
    %v = tensor.extract %t[%i] : tensor<4xf32>
    tensor.yield %v : f32
  } : tensor<4xf32> to tensor<5xf32>
  return %0 : tensor<5xf32>
}
