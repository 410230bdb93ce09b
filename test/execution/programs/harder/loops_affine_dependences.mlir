// Affine loops that are parallel only in part: a recurrence along rows, a triangle and an aliased
// shift.
// INPUT: 12x12xf32 uniform -1 1
// INPUT: 100xf32 uniform -1 1
func.func @main(%m: memref<12x12xf32>, %v: memref<100xf32>) {
  affine.for %i = 0 to 12 {
    affine.for %j = 1 to 12 {
      %left = affine.load %m[%i, %j - 1] : memref<12x12xf32>
      %own = affine.load %m[%i, %j] : memref<12x12xf32>
      %sum = arith.addf %left, %own : f32
      affine.store %sum, %m[%i, %j] : memref<12x12xf32>
    }
  }
  affine.for %i = 1 to 12 {
    affine.for %j = 0 to affine_map<(d) -> (d)>(%i) {
      affine.if affine_set<(i, j) : (i + j - 6 >= 0)>(%i, %j) {
        %above = affine.load %m[%i - 1, %j] : memref<12x12xf32>
        affine.store %above, %m[%j, %i] : memref<12x12xf32>
      }
    }
  }
  %later = memref.subview %v[1] [99] [1] : memref<100xf32> to memref<99xf32, strided<[1], offset: 1>>
  affine.for %i = 0 to 99 {
    %p = affine.load %v[%i] : memref<100xf32>
    %q = affine.load %later[%i] : memref<99xf32, strided<[1], offset: 1>>
    %sum = arith.addf %p, %q : f32
    affine.store %sum, %later[%i] : memref<99xf32, strided<[1], offset: 1>>
  }
  return
}
