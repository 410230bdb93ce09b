// Slices with dynamic offsets, sizes and strides, taken and put back.
// CASE strided
// INPUT: 13x17xf32 uniform -1 1
// INPUT: index values 2
// INPUT: index values 4
// INPUT: index values 3
// CASE dense
// INPUT: 9x9xf32 uniform -1 1
// INPUT: index values 0
// INPUT: index values 9
// INPUT: index values 1
// CASE nothing
// INPUT: 4x5xf32 uniform -1 1
// INPUT: index values 1
// INPUT: index values 0
// INPUT: index values 2
func.func @main(%x: tensor<?x?xf32>, %offset: index, %size: index, %stride: index)
    -> (tensor<?x?xf32>, tensor<?xf32>) {
  %part = tensor.extract_slice %x[%offset, 1] [%size, 3] [%stride, 1] : tensor<?x?xf32> to tensor<?x3xf32>
  %twice = arith.addf %part, %part : tensor<?x3xf32>
  %r = tensor.insert_slice %twice into %x[%offset, 0] [%size, 3] [%stride, 2] : tensor<?x3xf32> into tensor<?x?xf32>
  %column = tensor.extract_slice %r[%offset, 2] [%size, 1] [1, 1] : tensor<?x?xf32> to tensor<?xf32>
  return %r, %column : tensor<?x?xf32>, tensor<?xf32>
}
