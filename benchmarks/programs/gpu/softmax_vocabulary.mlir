// A softmax over Llama 3's vocabulary: a few very long rows. Five operations are counted for each
// element.
//
// INPUT: 8x128256xf32 uniform -3 3
// TOLERANCE: rtol=1e-3
// FLOPS: 5130240
// BYTES: 8208384

func.func @main(%x: tensor<8x128256xf32>) -> tensor<8x128256xf32> {
  %0 = tensor.empty() : tensor<8x128256xf32>
  %1 = linalg.softmax dimension(1)
      ins(%x : tensor<8x128256xf32>)
      outs(%0 : tensor<8x128256xf32>) -> tensor<8x128256xf32>
  return %1 : tensor<8x128256xf32>
}
