// From stock MLIR's transform dialect: a matmul, tiled and vectorized, with its accumulator hoisted.
// REFERENCE: reference
// INPUT: 64x64xf32 uniform -1 1
// INPUT: 64x64xf32 uniform -1 1
// INPUT: 64x64xf32 uniform -1 1
#map = affine_map<()[s0] -> (s0 * 32)>
#map1 = affine_map<()[s0] -> (s0 * 4)>
#map2 = affine_map<()[s0, s1] -> (s0 * 32 + s1 * 4)>
#map3 = affine_map<(d0, d1, d2) -> (d0, d2)>
#map4 = affine_map<(d0, d1, d2) -> (d2, d1)>
#map5 = affine_map<(d0, d1, d2) -> (d0, d1)>
module {
  func.func @main(%arg0: memref<64x64xf32>, %arg1: memref<64x64xf32>, %arg2: memref<64x64xf32>) -> memref<64x64xf32> {
    %0 = ub.poison : f32
    %c4 = arith.constant 4 : index
    %c64 = arith.constant 64 : index
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c8 = arith.constant 8 : index
    %c2 = arith.constant 2 : index
    gpu.launch blocks(%arg3, %arg4, %arg5) in (%arg9 = %c2, %arg10 = %c2, %arg11 = %c1) threads(%arg6, %arg7, %arg8) in (%arg12 = %c8, %arg13 = %c8, %arg14 = %c1) {
      %block_id_x = gpu.block_id  x
      %block_id_y = gpu.block_id  y
      %1 = affine.apply #map()[%block_id_y]
      %2 = affine.apply #map()[%block_id_x]
      %subview = memref.subview %arg2[%1, %2] [32, 32] [1, 1] : memref<64x64xf32> to memref<32x32xf32, strided<[64, 1], offset: ?>>
      %thread_id_x = gpu.thread_id  x
      %thread_id_y = gpu.thread_id  y
      %3 = affine.apply #map1()[%thread_id_y]
      %4 = affine.apply #map1()[%thread_id_x]
      %subview_0 = memref.subview %subview[%3, %4] [4, 4] [1, 1] : memref<32x32xf32, strided<[64, 1], offset: ?>> to memref<4x4xf32, strided<[64, 1], offset: ?>>
      %5 = affine.apply #map2()[%block_id_y, %thread_id_y]
      %6 = affine.apply #map2()[%block_id_x, %thread_id_x]
      %7 = vector.transfer_read %subview_0[%c0, %c0], %0 {in_bounds = [true, true]} : memref<4x4xf32, strided<[64, 1], offset: ?>>, vector<4x4xf32>
      %8 = scf.for %arg15 = %c0 to %c64 step %c4 iter_args(%arg16 = %7) -> (vector<4x4xf32>) {
        %9 = vector.transfer_read %arg0[%5, %arg15], %0 {in_bounds = [true, true]} : memref<64x64xf32>, vector<4x4xf32>
        %10 = vector.transfer_read %arg1[%arg15, %6], %0 {in_bounds = [true, true]} : memref<64x64xf32>, vector<4x4xf32>
        %11 = vector.contract {indexing_maps = [#map3, #map4, #map5], iterator_types = ["parallel", "parallel", "reduction"], kind = #vector.kind<add>} %9, %10, %arg16 : vector<4x4xf32>, vector<4x4xf32> into vector<4x4xf32>
        scf.yield %11 : vector<4x4xf32>
      }
      vector.transfer_write %8, %subview_0[%c0, %c0] {in_bounds = [true, true]} : vector<4x4xf32>, memref<4x4xf32, strided<[64, 1], offset: ?>>
      gpu.barrier
      gpu.terminator
    }
    return %arg2 : memref<64x64xf32>
  }
  func.func private @on_tensors(%a: tensor<64x64xf32>, %b: tensor<64x64xf32>, %c: tensor<64x64xf32>) -> tensor<64x64xf32> {
    %r = linalg.matmul ins(%a, %b : tensor<64x64xf32>, tensor<64x64xf32>) outs(%c : tensor<64x64xf32>) -> tensor<64x64xf32>
    return %r : tensor<64x64xf32>
  }
  func.func private @reference(%m0: memref<64x64xf32>, %m1: memref<64x64xf32>, %m2: memref<64x64xf32>) -> memref<64x64xf32> {
    %t0 = bufferization.to_tensor %m0 restrict : memref<64x64xf32> to tensor<64x64xf32>
    %t1 = bufferization.to_tensor %m1 restrict : memref<64x64xf32> to tensor<64x64xf32>
    %t2 = bufferization.to_tensor %m2 restrict : memref<64x64xf32> to tensor<64x64xf32>
    %r = func.call @on_tensors(%t0, %t1, %t2) : (tensor<64x64xf32>, tensor<64x64xf32>, tensor<64x64xf32>) -> tensor<64x64xf32>
    bufferization.materialize_in_destination %r in writable %m2 : (tensor<64x64xf32>, memref<64x64xf32>) -> ()
    return %m2 : memref<64x64xf32>
  }
}
