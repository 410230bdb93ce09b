// expand-strided-metadata builds each view on a base buffer, whose type claims one element.
// An access through such a view is checked against the memref that the base buffer is of.

// RUN: tospirv-run %s --input=4xf32=1,2,3,4 --input=index=2 | FileCheck %s
// CHECK: 4xf32=3,4,3,4
// RUN: not tospirv-run %s --input=4xf32=1,2,3,4 --input=index=3 2>&1 | FileCheck %s --check-prefix=OUTSIDE
// OUTSIDE: memref.reinterpret_cast: the view reaches outside its memref

!pair = memref<2xf32, strided<[1], offset: ?>>

func.func @main(%data: memref<4xf32>, %first: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%x, %y, %z) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %bytes = memref.alloc() : memref<16xi8>
    %floats = memref.view %bytes[%c0][] : memref<16xi8> to memref<4xf32>
    memref.copy %data, %floats : memref<4xf32> to memref<4xf32>
    %base, %offset, %size, %stride = memref.extract_strided_metadata %floats
        : memref<4xf32> -> memref<f32>, index, index, index
    %pair = memref.reinterpret_cast %base to offset: [%first], sizes: [2], strides: [1]
        : memref<f32> to !pair
    %head = memref.subview %data[%c0] [2] [1] : memref<4xf32> to !pair
    memref.copy %pair, %head : !pair to !pair
    gpu.terminator
  }
  return
}
