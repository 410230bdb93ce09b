// From stock MLIR's transform dialect: a matmul, promoted to workgroup memory and vectorized.
// REFERENCE: reference
// INPUT: 64x64xf32 uniform -1 1
// INPUT: 64x64xf32 uniform -1 1
// INPUT: 64x64xf32 uniform -1 1
#map = affine_map<()[s0] -> (s0 * 32)>
#map1 = affine_map<()[s0] -> (s0 * 4)>
#map2 = affine_map<(d0, d1, d2) -> (d0, d2)>
#map3 = affine_map<(d0, d1, d2) -> (d2, d1)>
#map4 = affine_map<(d0, d1, d2) -> (d0, d1)>
module {
  func.func @main(%arg0: memref<64x64xf32>, %arg1: memref<64x64xf32>, %arg2: memref<64x64xf32>) {
    %c8 = arith.constant 8 : index
    %c2 = arith.constant 2 : index
    %c1 = arith.constant 1 : index
    %0 = ub.poison : f32
    %c4 = arith.constant 4 : index
    %c16 = arith.constant 16 : index
    %c64 = arith.constant 64 : index
    %c0 = arith.constant 0 : index
    %alloc = memref.alloc() : memref<16x32xf32, #gpu.address_space<workgroup>>
    %alloc_0 = memref.alloc() : memref<32x16xf32, #gpu.address_space<workgroup>>
    gpu.launch blocks(%arg3, %arg4, %arg5) in (%arg9 = %c2, %arg10 = %c2, %arg11 = %c1) threads(%arg6, %arg7, %arg8) in (%arg12 = %c8, %arg13 = %c8, %arg14 = %c1) {
      %block_id_x = gpu.block_id  x
      %block_id_y = gpu.block_id  y
      %1 = affine.apply #map()[%block_id_y]
      %2 = affine.apply #map()[%block_id_x]
      %subview = memref.subview %arg0[%1, 0] [32, 64] [1, 1] : memref<64x64xf32> to memref<32x64xf32, strided<[64, 1], offset: ?>>
      %subview_1 = memref.subview %arg1[0, %2] [64, 32] [1, 1] : memref<64x64xf32> to memref<64x32xf32, strided<[64, 1], offset: ?>>
      %subview_2 = memref.subview %arg2[%1, %2] [32, 32] [1, 1] : memref<64x64xf32> to memref<32x32xf32, strided<[64, 1], offset: ?>>
      scf.for %arg15 = %c0 to %c64 step %c16 {
        %subview_3 = memref.subview %subview[0, %arg15] [32, 16] [1, 1] : memref<32x64xf32, strided<[64, 1], offset: ?>> to memref<32x16xf32, strided<[64, 1], offset: ?>>
        %subview_4 = memref.subview %subview_1[%arg15, 0] [16, 32] [1, 1] : memref<64x32xf32, strided<[64, 1], offset: ?>> to memref<16x32xf32, strided<[64, 1], offset: ?>>
        gpu.barrier
        memref.copy %subview_3, %alloc_0 : memref<32x16xf32, strided<[64, 1], offset: ?>> to memref<32x16xf32, #gpu.address_space<workgroup>>
        gpu.barrier
        memref.copy %subview_4, %alloc : memref<16x32xf32, strided<[64, 1], offset: ?>> to memref<16x32xf32, #gpu.address_space<workgroup>>
        gpu.barrier
        %thread_id_x = gpu.thread_id  x
        %thread_id_y = gpu.thread_id  y
        %3 = affine.apply #map1()[%thread_id_y]
        %4 = affine.apply #map1()[%thread_id_x]
        %subview_5 = memref.subview %alloc_0[%3, 0] [4, 16] [1, 1] : memref<32x16xf32, #gpu.address_space<workgroup>> to memref<4x16xf32, strided<[16, 1], offset: ?>, #gpu.address_space<workgroup>>
        %subview_6 = memref.subview %alloc[0, %4] [16, 4] [1, 1] : memref<16x32xf32, #gpu.address_space<workgroup>> to memref<16x4xf32, strided<[32, 1], offset: ?>, #gpu.address_space<workgroup>>
        %subview_7 = memref.subview %subview_2[%3, %4] [4, 4] [1, 1] : memref<32x32xf32, strided<[64, 1], offset: ?>> to memref<4x4xf32, strided<[64, 1], offset: ?>>
        scf.for %arg16 = %c0 to %c16 step %c4 {
          %subview_8 = memref.subview %subview_5[0, %arg16] [4, 4] [1, 1] : memref<4x16xf32, strided<[16, 1], offset: ?>, #gpu.address_space<workgroup>> to memref<4x4xf32, strided<[16, 1], offset: ?>, #gpu.address_space<workgroup>>
          %subview_9 = memref.subview %subview_6[%arg16, 0] [4, 4] [1, 1] : memref<16x4xf32, strided<[32, 1], offset: ?>, #gpu.address_space<workgroup>> to memref<4x4xf32, strided<[32, 1], offset: ?>, #gpu.address_space<workgroup>>
          %5 = vector.transfer_read %subview_8[%c0, %c0], %0 {in_bounds = [true, true]} : memref<4x4xf32, strided<[16, 1], offset: ?>, #gpu.address_space<workgroup>>, vector<4x4xf32>
          %6 = vector.transfer_read %subview_9[%c0, %c0], %0 {in_bounds = [true, true]} : memref<4x4xf32, strided<[32, 1], offset: ?>, #gpu.address_space<workgroup>>, vector<4x4xf32>
          %7 = vector.transfer_read %subview_7[%c0, %c0], %0 {in_bounds = [true, true]} : memref<4x4xf32, strided<[64, 1], offset: ?>>, vector<4x4xf32>
          %8 = vector.contract {indexing_maps = [#map2, #map3, #map4], iterator_types = ["parallel", "parallel", "reduction"], kind = #vector.kind<add>} %5, %6, %7 : vector<4x4xf32>, vector<4x4xf32> into vector<4x4xf32>
          vector.transfer_write %8, %subview_7[%c0, %c0] {in_bounds = [true, true]} : vector<4x4xf32>, memref<4x4xf32, strided<[64, 1], offset: ?>>
        }
        gpu.barrier
      }
      gpu.terminator
    }
    return
  }
  func.func private @reference(%a: memref<64x64xf32>, %b: memref<64x64xf32>, %c: memref<64x64xf32>) {
    linalg.matmul ins(%a, %b : memref<64x64xf32>, memref<64x64xf32>) outs(%c : memref<64x64xf32>)
    return
  }
}
