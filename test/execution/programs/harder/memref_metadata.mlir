// A view is rebuilt from the metadata of another, as expand-strided-metadata leaves it.
// INPUT: 5x7xf32 uniform -1 1
func.func @main(%m: memref<?x?xf32>) {
  %part = memref.subview %m[1, 2] [3, 4] [1, 1] : memref<?x?xf32> to memref<3x4xf32, strided<[?, 1], offset: ?>>
  %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %part : memref<3x4xf32, strided<[?, 1], offset: ?>> -> memref<f32>, index, index, index, index, index
  %step = arith.addi %strides#0, %strides#1 : index
  %diagonal = memref.reinterpret_cast %base to offset: [%offset], sizes: [%sizes#0], strides: [%step] : memref<f32> to memref<?xf32, strided<[?], offset: ?>>
  %copy = memref.alloca(%sizes#0) : memref<?xf32>
  memref.alloca_scope {
    memref.copy %diagonal, %copy : memref<?xf32, strided<[?], offset: ?>> to memref<?xf32>
  }
  linalg.add
      ins(%copy, %copy : memref<?xf32>, memref<?xf32>)
      outs(%diagonal : memref<?xf32, strided<[?], offset: ?>>)
  return
}
