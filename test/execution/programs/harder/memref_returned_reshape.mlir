// A cast hides that the result is a reshape of an argument.
//
// INPUT: 6xf32 ints 1 9
// INPUT: 2xindex values 2 3
func.func @main(%a: memref<6xf32>, %shape: memref<2xindex>) -> memref<?x?xf32> {
  %reshaped = memref.reshape %a(%shape) : (memref<6xf32>, memref<2xindex>) -> memref<2x3xf32>
  %result = memref.cast %reshaped : memref<2x3xf32> to memref<?x?xf32>
  return %result : memref<?x?xf32>
}
