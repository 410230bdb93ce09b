// A transposition through workgroup memory, with a barrier and a grid of two dimensions.
// INPUT: 16x24xf32 uniform -1 1
// INPUT: 24x16xf32 uniform -1 1
// REFERENCE: reference
!tile = memref<8x8xf32, #gpu.address_space<workgroup>>
func.func @main(%from: memref<16x24xf32>, %to: memref<24x16xf32>) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c8 = arith.constant 8 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c3, %gy = %c2, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c8, %sz = %c1) workgroup(%tile : !tile) {
    %x = arith.muli %bx, %sx : index
    %y = arith.muli %by, %sy : index
    %i = arith.addi %y, %ty : index
    %j = arith.addi %x, %tx : index
    %v = memref.load %from[%i, %j] : memref<16x24xf32>
    memref.store %v, %tile[%ty, %tx] : !tile
    gpu.barrier
    %w = memref.load %tile[%tx, %ty] : !tile
    %k = arith.addi %x, %ty : index
    %l = arith.addi %y, %tx : index
    memref.store %w, %to[%k, %l] : memref<24x16xf32>
    gpu.terminator
  }
  return
}

func.func private @reference(%from: memref<16x24xf32>, %to: memref<24x16xf32>) {
  linalg.transpose ins(%from : memref<16x24xf32>) outs(%to : memref<24x16xf32>) permutation = [1, 0]
  return
}
