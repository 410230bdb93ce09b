// From stock MLIR's transform dialect: a matmul with promoted operands, left as Linalg in the kernel.
// REFERENCE: reference
// INPUT: 64x64xf32 uniform -1 1
// INPUT: 64x64xf32 uniform -1 1
// INPUT: 64x64xf32 uniform -1 1
#map = affine_map<()[s0] -> (s0 * 32)>
#map1 = affine_map<()[s0] -> (s0 * 4)>
module {
  func.func @main(%arg0: memref<64x64xf32>, %arg1: memref<64x64xf32>, %arg2: memref<64x64xf32>) {
    %c8 = arith.constant 8 : index
    %c2 = arith.constant 2 : index
    %c1 = arith.constant 1 : index
    %c16 = arith.constant 16 : index
    %c64 = arith.constant 64 : index
    %c0 = arith.constant 0 : index
    %alloc = memref.alloc() : memref<16x32xf32, #gpu.address_space<workgroup>>
    %alloc_0 = memref.alloc() : memref<32x16xf32, #gpu.address_space<workgroup>>
    gpu.launch blocks(%arg3, %arg4, %arg5) in (%arg9 = %c2, %arg10 = %c2, %arg11 = %c1) threads(%arg6, %arg7, %arg8) in (%arg12 = %c8, %arg13 = %c8, %arg14 = %c1) {
      %block_id_x = gpu.block_id  x
      %block_id_y = gpu.block_id  y
      %0 = affine.apply #map()[%block_id_y]
      %1 = affine.apply #map()[%block_id_x]
      %subview = memref.subview %arg0[%0, 0] [32, 64] [1, 1] : memref<64x64xf32> to memref<32x64xf32, strided<[64, 1], offset: ?>>
      %subview_1 = memref.subview %arg1[0, %1] [64, 32] [1, 1] : memref<64x64xf32> to memref<64x32xf32, strided<[64, 1], offset: ?>>
      %subview_2 = memref.subview %arg2[%0, %1] [32, 32] [1, 1] : memref<64x64xf32> to memref<32x32xf32, strided<[64, 1], offset: ?>>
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
        %2 = affine.apply #map1()[%thread_id_y]
        %3 = affine.apply #map1()[%thread_id_x]
        %subview_5 = memref.subview %alloc_0[%2, 0] [4, 16] [1, 1] : memref<32x16xf32, #gpu.address_space<workgroup>> to memref<4x16xf32, strided<[16, 1], offset: ?>, #gpu.address_space<workgroup>>
        %subview_6 = memref.subview %alloc[0, %3] [16, 4] [1, 1] : memref<16x32xf32, #gpu.address_space<workgroup>> to memref<16x4xf32, strided<[32, 1], offset: ?>, #gpu.address_space<workgroup>>
        %subview_7 = memref.subview %subview_2[%2, %3] [4, 4] [1, 1] : memref<32x32xf32, strided<[64, 1], offset: ?>> to memref<4x4xf32, strided<[64, 1], offset: ?>>
        linalg.matmul ins(%subview_5, %subview_6 : memref<4x16xf32, strided<[16, 1], offset: ?>, #gpu.address_space<workgroup>>, memref<16x4xf32, strided<[32, 1], offset: ?>, #gpu.address_space<workgroup>>) outs(%subview_7 : memref<4x4xf32, strided<[64, 1], offset: ?>>)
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
