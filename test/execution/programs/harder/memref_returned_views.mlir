// Views as results: a leading part with a dense type, a reshape and a reallocation.
// INPUT: 24xf32 uniform -1 1
// INPUT: 2xindex values 4 6
// REFERENCE: reference
func.func @main(%m: memref<24xf32>, %shape: memref<2xindex>)
    -> (memref<2x3xf32>, memref<?x?xf32>, memref<26xf32>) {
  %c1 = arith.constant 1 : index
  %c24 = arith.constant 24 : index
  %c25 = arith.constant 25 : index
  %one = arith.constant 1.0 : f32
  %half = arith.constant 0.5 : f32
  %head = memref.reinterpret_cast %m to offset: [0], sizes: [2, 3], strides: [3, 1] : memref<24xf32> to memref<2x3xf32>
  %grid = memref.reshape %m(%shape) : (memref<24xf32>, memref<2xindex>) -> memref<?x?xf32>
  memref.store %one, %grid[%c1, %c1] : memref<?x?xf32>
  %copy = bufferization.clone %m : memref<24xf32> to memref<24xf32>
  %longer = memref.realloc %copy : memref<24xf32> to memref<26xf32>
  memref.store %half, %longer[%c24] : memref<26xf32>
  memref.store %half, %longer[%c25] : memref<26xf32>
  return %head, %grid, %longer : memref<2x3xf32>, memref<?x?xf32>, memref<26xf32>
}

func.func private @reference(%m: memref<24xf32>, %shape: memref<2xindex>)
    -> (memref<2x3xf32>, memref<4x6xf32>, memref<26xf32>) {
  %c7 = arith.constant 7 : index
  %one = arith.constant 1.0 : f32
  %half = arith.constant 0.5 : f32
  %head = memref.reinterpret_cast %m to offset: [0], sizes: [2, 3], strides: [3, 1] : memref<24xf32> to memref<2x3xf32>
  memref.store %one, %m[%c7] : memref<24xf32>
  %grid = memref.expand_shape %m [[0, 1]] output_shape [4, 6] : memref<24xf32> into memref<4x6xf32>
  %longer = memref.alloc() : memref<26xf32>
  linalg.fill ins(%half : f32) outs(%longer : memref<26xf32>)
  %front = memref.subview %longer[0] [24] [1] : memref<26xf32> to memref<24xf32, strided<[1]>>
  memref.copy %m, %front : memref<24xf32> to memref<24xf32, strided<[1]>>
  return %head, %grid, %longer : memref<2x3xf32>, memref<4x6xf32>, memref<26xf32>
}
