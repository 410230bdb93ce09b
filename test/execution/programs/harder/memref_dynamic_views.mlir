// Views with dynamic offsets and strides: subviews of subviews, a transposition, reshapes and a
// window.
// CASE small
// INPUT: 8x12xf32 uniform -1 1
// INPUT: index values 1
// INPUT: index values 2
// CASE large
// INPUT: 21x30xf32 uniform -1 1
// INPUT: index values 3
// INPUT: index values 4
func.func @main(%m: memref<?x?xf32>, %offset: index, %stride: index) -> memref<9xf32> {
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %part = memref.subview %m[%offset, %offset] [4, 6] [%c1, %stride] : memref<?x?xf32> to memref<4x6xf32, strided<[?, ?], offset: ?>>
  %turned = memref.transpose %part (i, j) -> (j, i) : memref<4x6xf32, strided<[?, ?], offset: ?>> to memref<6x4xf32, strided<[?, ?], offset: ?>>
  %split = memref.expand_shape %turned [[0, 1], [2]] output_shape [2, 3, 4] : memref<6x4xf32, strided<[?, ?], offset: ?>> into memref<2x3x4xf32, strided<[?, ?, ?], offset: ?>>
  %plane = memref.subview %split[1, 0, 0] [1, 3, 4] [1, 1, 1] : memref<2x3x4xf32, strided<[?, ?, ?], offset: ?>> to memref<3x4xf32, strided<[?, ?], offset: ?>>
  linalg.exp
      ins(%plane : memref<3x4xf32, strided<[?, ?], offset: ?>>)
      outs(%plane : memref<3x4xf32, strided<[?, ?], offset: ?>>)
  %flat = memref.collapse_shape %m [[0, 1]] : memref<?x?xf32> into memref<?xf32>
  %windows = memref.reinterpret_cast %flat to offset: [%offset], sizes: [9, 5], strides: [%stride, 1] : memref<?xf32> to memref<9x5xf32, strided<[?, 1], offset: ?>>
  %sums = memref.alloc() : memref<9xf32>
  linalg.fill ins(%zero : f32) outs(%sums : memref<9xf32>)
  linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%windows : memref<9x5xf32, strided<[?, 1], offset: ?>>) outs(%sums : memref<9xf32>) {
  ^bb0(%v: f32, %o: f32):
    %s = arith.addf %v, %o : f32
    linalg.yield %s : f32
  }
  return %sums : memref<9xf32>
}
