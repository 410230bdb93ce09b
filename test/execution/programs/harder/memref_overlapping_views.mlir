// A shift towards the front reads elements before they are overwritten, and two halves of one
// memref meet.
// INPUT: 300xf32 uniform -1 1
// INPUT: 8x8xf32 uniform -1 1
func.func @main(%m: memref<300xf32>, %n: memref<8x8xf32>) {
  %front = memref.subview %m[0] [299] [1] : memref<300xf32> to memref<299xf32, strided<[1]>>
  %back = memref.subview %m[1] [299] [1] : memref<300xf32> to memref<299xf32, strided<[1], offset: 1>>
  linalg.add
      ins(%back, %front : memref<299xf32, strided<[1], offset: 1>>, memref<299xf32, strided<[1]>>)
      outs(%front : memref<299xf32, strided<[1]>>)
  %even = memref.subview %n[0, 0] [8, 4] [1, 2] : memref<8x8xf32> to memref<8x4xf32, strided<[8, 2]>>
  %odd = memref.subview %n[0, 1] [8, 4] [1, 2] : memref<8x8xf32> to memref<8x4xf32, strided<[8, 2], offset: 1>>
  linalg.mul
      ins(%even, %odd : memref<8x4xf32, strided<[8, 2]>>, memref<8x4xf32, strided<[8, 2], offset: 1>>)
      outs(%odd : memref<8x4xf32, strided<[8, 2], offset: 1>>)
  %p = memref.subview %n[0, 0] [4, 4] [1, 1] : memref<8x8xf32> to memref<4x4xf32, strided<[8, 1]>>
  %q = memref.subview %n[4, 4] [4, 4] [1, 1] : memref<8x8xf32> to memref<4x4xf32, strided<[8, 1], offset: 36>>
  linalg.matmul
      ins(%p, %p : memref<4x4xf32, strided<[8, 1]>>, memref<4x4xf32, strided<[8, 1]>>)
      outs(%q : memref<4x4xf32, strided<[8, 1], offset: 36>>)
  return
}
