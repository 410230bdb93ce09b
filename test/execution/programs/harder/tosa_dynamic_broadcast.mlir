// TOSA broadcasts a dynamic dimension if it turns out to be 1.
// CASE equal
// INPUT: 4x5xf32 uniform -1 1
// INPUT: 4x5xf32 uniform -1 1
// CASE rows
// INPUT: 1x5xf32 uniform -1 1
// INPUT: 4x5xf32 uniform -1 1
// CASE both
// INPUT: 4x1xf32 uniform -1 1
// INPUT: 1x5xf32 uniform -1 1
func.func @main(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>) -> tensor<1x?xf32> {
  %sum = tosa.add %a, %b : (tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
  %s = tosa.sigmoid %sum : (tensor<?x?xf32>) -> tensor<?x?xf32>
  %reversed = tosa.reverse %s {axis = 1 : i32} : (tensor<?x?xf32>) -> tensor<?x?xf32>
  %r = tosa.reduce_sum %reversed {axis = 0 : i32} : (tensor<?x?xf32>) -> tensor<1x?xf32>
  return %r : tensor<1x?xf32>
}
