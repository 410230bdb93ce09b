// Each op and attribute of the dialect survives its custom form, its generic form and bytecode.
// RUN: tospirv-opt %s | tospirv-opt | FileCheck %s
// RUN: tospirv-opt %s --mlir-print-op-generic | tospirv-opt | FileCheck %s
// RUN: tospirv-opt %s --emit-bytecode | tospirv-opt | FileCheck %s

// CHECK: #tospirv.target<{{.*}}storage_buffers = 8{{.*}}name = "small"{{.*}}index_bitwidth = 32, fallbacks, clamps>
module attributes {tospirv.target = #tospirv.target<{name = "small", limits = {storage_buffers = 8}},
                                                    index_bitwidth = 32, fallbacks, clamps>} {

// CHECK: tospirv.kernel @early attributes {choice = #tospirv.choice<key = "k", strategy = #tospirv.strategy<tile = []>>, fallback = @late, unguarded}
tospirv.kernel @early attributes {
    choice = #tospirv.choice<key = "k", strategy = #tospirv.strategy<tile = []>>,
    fallback = @late, unguarded} {
  func.func @body(%x: memref<?xf32>, %n: index) {
    return
  }
}

// CHECK: #tospirv.abi<workgroup_size = [64, 1, 1] bindings = [<read = true, offset = 256, size = 512, movable = true>] push_constants = [index] assertions = ["no"]>
tospirv.kernel @late attributes {abi = #tospirv.abi<workgroup_size = [64, 1, 1]
    bindings = [<read = true, offset = 256, size = 512, movable = true>]
    push_constants = [index] assertions = ["no"]>} {
^bb0:
}

// CHECK: #tospirv.strategy<tile = [4, 2, 8] axes = [<loops = [0, 1], invocations = 16>] reducers = 2 shared_loop = 0 staging = 2 matrix = [16, 16, 8]>
func.func private @strategy() attributes {tospirv.strategy = #tospirv.strategy<tile = [4, 2, 8]
    axes = [<loops = [0, 1], invocations = 16>] reducers = 2 shared_loop = 0 staging = 2
    matrix = [16, 16, 8]>}

// CHECK-LABEL: func.func @host
func.func @host(%m: memref<?xf32>, %n: index, %t: tensor<4xi32>) {
  // CHECK-NEXT: tospirv.launch @early(%arg0, %arg1) : memref<?xf32>, index
  tospirv.launch @early(%m, %n) : memref<?xf32>, index
  // CHECK-NEXT: tospirv.dispatch @late[%arg1, %arg1, %arg1]{{ ?}}(%arg0 : memref<?xf32>) push(%arg1 : index) offsets(%arg1)
  tospirv.dispatch @late[%n, %n, %n](%m : memref<?xf32>) push(%n : index) offsets(%n)
  // CHECK-NEXT: tospirv.as_tensor %arg0 : memref<?xf32>
  %0 = tospirv.as_tensor %m : memref<?xf32>
  // CHECK-NEXT: tospirv.as_memref %arg2 : memref<4xi32>
  %1 = tospirv.as_memref %t : memref<4xi32>
  // CHECK-NEXT: tospirv.reshape %arg2[%arg1, %arg1] : tensor<4xi32> to tensor<?x?xi32>
  %2 = tospirv.reshape %t[%n, %n] : tensor<4xi32> to tensor<?x?xi32>
  // CHECK-NEXT: tospirv.read %arg2[%arg1] : i32 from tensor<4xi32>
  %3 = tospirv.read %t[%n] : i32 from tensor<4xi32>
  // CHECK-NEXT: tospirv.write %arg1 : (index) -> tensor<1xindex>
  %4 = tospirv.write %n : (index) -> tensor<1xindex>
  // CHECK-NEXT: tospirv.copy %arg1 from %arg2[%arg1] to %arg0[%arg1] : tensor<4xi32>, memref<?xf32>
  tospirv.copy %n from %t[%n] to %m[%n] : tensor<4xi32>, memref<?xf32>
  // CHECK-NEXT: tospirv.buffer_range
  %5 = tospirv.buffer_range
  return
}

// CHECK-LABEL: func.func @device
func.func @device(%m: memref<?xf32>, %n: index, %x: f32, %ok: i1) {
  // CHECK-NEXT: tospirv.checked %arg2, %arg3, "no" {on_host} : f32, i1
  %1 = tospirv.checked %x, %ok, "no" {on_host} : f32, i1
  // CHECK-NEXT: tospirv.induction %arg1 of %arg1 to %arg1 step %arg1
  %2 = tospirv.induction %n of %n to %n step %n
  // CHECK-NEXT: tospirv.load_element %arg0[%arg1 + 3] {alignment = 4 : i64} : memref<?xf32>
  %3 = tospirv.load_element %m[%n + 3] {alignment = 4} : memref<?xf32>
  // CHECK-NEXT: tospirv.store_element %arg2, %arg0[{{ ?}}3] {alignment = 1 : i64} : memref<?xf32>
  tospirv.store_element %x, %m[3] {alignment = 1} : memref<?xf32>
  // CHECK-NEXT: tospirv.combine ordered (%arg2), (%arg2) : f32 identity [0.000000e+00 : f32]
  %4 = tospirv.combine ordered (%x), (%x) : f32 identity [0.0 : f32] {
  ^bb0(%a: f32, %b: f32):
    %sum = arith.addf %a, %b : f32
    // CHECK: tospirv.yield %{{.*}} : f32
    tospirv.yield %sum : f32
  }
  return
}

}
