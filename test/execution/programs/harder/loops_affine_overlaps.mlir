// The indices of these iterations differ, but their elements do not.
//
// INPUT: 260xf32 ints 1 9
// INPUT: 64x4xf32 ints 1 9
// INPUT: 67xf32 ints 1 9
func.func @main(%a: memref<260xf32>, %frames: memref<64x4xf32>, %signal: memref<67xf32>) {
  %one = arith.constant dense<1.0> : vector<4xf32>
  affine.for %i = 0 to 256 {
    %v = affine.vector_load %a[%i] : memref<260xf32>, vector<4xf32>
    %w = arith.addf %v, %one : vector<4xf32>
    affine.vector_store %w, %a[%i] : memref<260xf32>, vector<4xf32>
  }
  %windows = memref.reinterpret_cast %signal to offset: [0], sizes: [64, 4], strides: [1, 1]
      : memref<67xf32> to memref<64x4xf32, strided<[1, 1]>>
  affine.for %i = 0 to 64 {
    affine.for %j = 0 to 4 {
      %v = affine.load %windows[%i, %j] : memref<64x4xf32, strided<[1, 1]>>
      %u = affine.load %frames[%i, %j] : memref<64x4xf32>
      %s = arith.addf %v, %u : f32
      affine.store %s, %windows[%i, %j] : memref<64x4xf32, strided<[1, 1]>>
    }
  }
  return
}
