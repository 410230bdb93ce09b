// What upstream's passes leave in a launch: a subview as its metadata, and a cast to the global
// memory space.
// INPUT: 8xf32 permutation
// INPUT: 4xf32 values 0
// INPUT: index values 3
// REFERENCE: reference
!global = memref<4xf32, #gpu.address_space<global>>
!window = memref<4xf32, strided<[1], offset: ?>>
func.func @main(%x: memref<8xf32>, %y: memref<4xf32>, %at: index) {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%t, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %base, %offset, %size, %stride = memref.extract_strided_metadata %x : memref<8xf32> -> memref<f32>, index, index, index
    %window = memref.reinterpret_cast %base to offset: [%at], sizes: [4], strides: [1] : memref<f32> to !window
    %global = memref.memory_space_cast %y : memref<4xf32> to !global
    %v = memref.load %window[%t] : !window
    memref.store %v, %global[%t] : !global
    gpu.terminator
  }
  return
}
func.func private @reference(%x: memref<8xf32>, %y: memref<4xf32>, %at: index) {
  %window = memref.subview %x[%at] [4] [1] : memref<8xf32> to !window
  memref.copy %window, %y : !window to memref<4xf32>
  return
}
