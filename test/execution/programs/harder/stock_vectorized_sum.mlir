// From stock MLIR's transform dialect: a sum of arrays, vectorized and mapped to a launch.
// REFERENCE: reference
// INPUT: 4x2048xf32 uniform -1 1
// INPUT: 4x2048xf32 uniform -1 1
// INPUT: 4x2048xf32 uniform -1 1
#map = affine_map<()[s0] -> (s0 * 256)>
#map1 = affine_map<()[s0] -> (s0 * 4)>
module {
  func.func @main(%arg0: memref<4x2048xf32>, %arg1: memref<4x2048xf32>, %arg2: memref<4x2048xf32>) {
    %0 = ub.poison : f32
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c64 = arith.constant 64 : index
    %c8 = arith.constant 8 : index
    %c4 = arith.constant 4 : index
    gpu.launch blocks(%arg3, %arg4, %arg5) in (%arg9 = %c8, %arg10 = %c4, %arg11 = %c1) threads(%arg6, %arg7, %arg8) in (%arg12 = %c64, %arg13 = %c1, %arg14 = %c1) {
      %block_id_x = gpu.block_id  x
      %block_id_y = gpu.block_id  y
      %1 = affine.apply #map()[%block_id_x]
      %subview = memref.subview %arg0[%block_id_y, %1] [1, 256] [1, 1] : memref<4x2048xf32> to memref<1x256xf32, strided<[2048, 1], offset: ?>>
      %subview_0 = memref.subview %arg1[%block_id_y, %1] [1, 256] [1, 1] : memref<4x2048xf32> to memref<1x256xf32, strided<[2048, 1], offset: ?>>
      %subview_1 = memref.subview %arg2[%block_id_y, %1] [1, 256] [1, 1] : memref<4x2048xf32> to memref<1x256xf32, strided<[2048, 1], offset: ?>>
      %thread_id_x = gpu.thread_id  x
      %2 = affine.apply #map1()[%thread_id_x]
      %subview_2 = memref.subview %subview[0, %2] [1, 4] [1, 1] : memref<1x256xf32, strided<[2048, 1], offset: ?>> to memref<1x4xf32, strided<[2048, 1], offset: ?>>
      %subview_3 = memref.subview %subview_0[0, %2] [1, 4] [1, 1] : memref<1x256xf32, strided<[2048, 1], offset: ?>> to memref<1x4xf32, strided<[2048, 1], offset: ?>>
      %subview_4 = memref.subview %subview_1[0, %2] [1, 4] [1, 1] : memref<1x256xf32, strided<[2048, 1], offset: ?>> to memref<1x4xf32, strided<[2048, 1], offset: ?>>
      %3 = vector.transfer_read %subview_2[%c0, %c0], %0 {in_bounds = [true, true]} : memref<1x4xf32, strided<[2048, 1], offset: ?>>, vector<1x4xf32>
      %4 = vector.transfer_read %subview_3[%c0, %c0], %0 {in_bounds = [true, true]} : memref<1x4xf32, strided<[2048, 1], offset: ?>>, vector<1x4xf32>
      %5 = arith.addf %3, %4 : vector<1x4xf32>
      vector.transfer_write %5, %subview_4[%c0, %c0] {in_bounds = [true, true]} : vector<1x4xf32>, memref<1x4xf32, strided<[2048, 1], offset: ?>>
      gpu.barrier
      gpu.terminator
    }
    return
  }
  func.func private @reference(%a: memref<4x2048xf32>, %b: memref<4x2048xf32>, %c: memref<4x2048xf32>) {
    linalg.add ins(%a, %b : memref<4x2048xf32>, memref<4x2048xf32>) outs(%c : memref<4x2048xf32>)
    return
  }
}
