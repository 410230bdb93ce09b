// From stock MLIR's transform dialect: a matmul, mapped to cooperative matrices that are loaded from views.
// REQUIRES: matrices
// RUN: %check_program %s
// REFERENCE: reference
// INPUT: 64x64xf16 ints -2 2
// INPUT: 64x64xf16 ints -2 2
// INPUT: 64x64xf16 ints -2 2
#map = affine_map<()[s0] -> (s0 * 8)>
module {
  func.func @main(%arg0: memref<64x64xf16>, %arg1: memref<64x64xf16>, %arg2: memref<64x64xf16>) {
    %c8 = arith.constant 8 : index
    %c64 = arith.constant 64 : index
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    gpu.launch blocks(%arg3, %arg4, %arg5) in (%arg9 = %c8, %arg10 = %c8, %arg11 = %c1) threads(%arg6, %arg7, %arg8) in (%arg12 = %c8, %arg13 = %c1, %arg14 = %c1) {
      %block_id_x = gpu.block_id  x
      %block_id_y = gpu.block_id  y
      %0 = affine.apply #map()[%block_id_y]
      %1 = affine.apply #map()[%block_id_x]
      %subview = memref.subview %arg0[%0, 0] [8, 64] [1, 1] : memref<64x64xf16> to memref<8x64xf16, strided<[64, 1], offset: ?>>
      %subview_0 = memref.subview %arg1[0, %1] [64, 8] [1, 1] : memref<64x64xf16> to memref<64x8xf16, strided<[64, 1], offset: ?>>
      %subview_1 = memref.subview %arg2[%0, %1] [8, 8] [1, 1] : memref<64x64xf16> to memref<8x8xf16, strided<[64, 1], offset: ?>>
      scf.for %arg15 = %c0 to %c64 step %c8 {
        %subview_2 = memref.subview %subview[0, %arg15] [8, 8] [1, 1] : memref<8x64xf16, strided<[64, 1], offset: ?>> to memref<8x8xf16, strided<[64, 1], offset: ?>>
        %subview_3 = memref.subview %subview_0[%arg15, 0] [8, 8] [1, 1] : memref<64x8xf16, strided<[64, 1], offset: ?>> to memref<8x8xf16, strided<[64, 1], offset: ?>>
        %2 = gpu.subgroup_mma_load_matrix %subview_2[%c0, %c0] {leadDimension = 64 : index} : memref<8x8xf16, strided<[64, 1], offset: ?>> -> !gpu.mma_matrix<8x8xf16, "AOp">
        %3 = gpu.subgroup_mma_load_matrix %subview_3[%c0, %c0] {leadDimension = 64 : index} : memref<8x8xf16, strided<[64, 1], offset: ?>> -> !gpu.mma_matrix<8x8xf16, "BOp">
        %4 = gpu.subgroup_mma_load_matrix %subview_1[%c0, %c0] {leadDimension = 64 : index} : memref<8x8xf16, strided<[64, 1], offset: ?>> -> !gpu.mma_matrix<8x8xf16, "COp">
        %5 = gpu.subgroup_mma_compute %2, %3, %4 : !gpu.mma_matrix<8x8xf16, "AOp">, !gpu.mma_matrix<8x8xf16, "BOp"> -> !gpu.mma_matrix<8x8xf16, "COp">
        gpu.subgroup_mma_store_matrix %5, %subview_1[%c0, %c0] {leadDimension = 64 : index} : !gpu.mma_matrix<8x8xf16, "COp">, memref<8x8xf16, strided<[64, 1], offset: ?>>
      }
      gpu.terminator
    }
    return
  }
  func.func private @reference(%a: memref<64x64xf16>, %b: memref<64x64xf16>, %c: memref<64x64xf16>) {
    linalg.matmul ins(%a, %b : memref<64x64xf16>, memref<64x64xf16>) outs(%c : memref<64x64xf16>)
    return
  }
}
