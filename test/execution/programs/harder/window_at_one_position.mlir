// A window that has one position, or one element, in an image that is larger than it needs. Once
// the loop of one iteration is dropped, the image's size must not pass for that of the other loop.
// The last op would then write out of bounds, which only the validation layer shows.
//
// INPUT: 4xf32 ints -9 9
// INPUT: 3xf32 ints -9 9
// INPUT: 6xf32 ints -9 9
// INPUT: 3xf32 ints -9 9
// INPUT: 1xf32 ints 2 9
// TOLERANCE: exact
func.func @main(%image: tensor<4xf32>, %window: tensor<3xf32>, %long: tensor<?xf32>,
                %short: tensor<?xf32>, %one: tensor<1xf32>)
    -> (tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<?xf32>) {
  %static = linalg.conv_1d ins(%image, %window : tensor<4xf32>, tensor<3xf32>)
      outs(%one : tensor<1xf32>) -> tensor<1xf32>
  %dynamic = linalg.conv_1d ins(%long, %short : tensor<?xf32>, tensor<?xf32>)
      outs(%one : tensor<1xf32>) -> tensor<1xf32>
  %mixed = linalg.conv_1d ins(%image, %short : tensor<4xf32>, tensor<?xf32>)
      outs(%one : tensor<1xf32>) -> tensor<1xf32>
  %scaled = linalg.conv_1d ins(%long, %one : tensor<?xf32>, tensor<1xf32>)
      outs(%short : tensor<?xf32>) -> tensor<?xf32>
  return %static, %dynamic, %mixed, %scaled
      : tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<?xf32>
}
