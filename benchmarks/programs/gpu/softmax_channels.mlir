// A softmax over the classes of a segmentation map, which are far apart in memory. Five operations
// are counted for each element.
//
// INPUT: 4x150x16384xf32 uniform -3 3
// TOLERANCE: rtol=1e-3
// FLOPS: 49152000
// BYTES: 78643200

func.func @main(%x: tensor<4x150x16384xf32>) -> tensor<4x150x16384xf32> {
  %0 = tensor.empty() : tensor<4x150x16384xf32>
  %1 = linalg.softmax dimension(1)
      ins(%x : tensor<4x150x16384xf32>)
      outs(%0 : tensor<4x150x16384xf32>) -> tensor<4x150x16384xf32>
  return %1 : tensor<4x150x16384xf32>
}
