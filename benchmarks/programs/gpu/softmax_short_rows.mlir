// ViT-B's attention weights for 32 images: many short rows of an odd length. Five operations are
// counted for each element.
//
// INPUT: 384x197x197xf32 uniform -3 3
// TOLERANCE: rtol=1e-3
// FLOPS: 74513280
// BYTES: 119221248

func.func @main(%x: tensor<384x197x197xf32>) -> tensor<384x197x197xf32> {
  %0 = tensor.empty() : tensor<384x197x197xf32>
  %1 = linalg.softmax dimension(2)
      ins(%x : tensor<384x197x197xf32>)
      outs(%0 : tensor<384x197x197xf32>) -> tensor<384x197x197xf32>
  return %1 : tensor<384x197x197xf32>
}
